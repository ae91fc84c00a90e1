package pgproxy

import (
	"bytes"
	"encoding/binary"
	"strconv"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"
)

// maxRowBytes is the size of the largest row that is looked into.
const maxRowBytes = 1 << 20

// A column is one of a result's, as Postgres described it.
type column struct {
	name   string
	oid    uint32
	origin Origin
	binary bool
}

// A result gathers the rows of the statement that Postgres is answering.
type result struct {
	columns []column
	// first holds the start of the first rows, with nil for NULL, and count counts them all.
	first [][]*string
	count int
}

// decodeColumns returns none for a RowDescription that was cut short.
func decodeColumns(body []byte) (columns []column) {
	var m pgproto3.RowDescription
	if m.Decode(body) != nil {
		return nil
	}
	for _, f := range m.Fields {
		columns = append(columns, column{
			name: string(f.Name), oid: f.DataTypeOID, binary: f.Format == pgproto3.BinaryFormat,
			origin: Origin{Table: f.TableOID, Column: f.TableAttributeNumber},
		})
	}
	return columns
}

// describe keeps the columns with the statement, since a driver asks for them only the first time that it runs one.
func (t *tracker) describe(r request, columns []column) {
	switch {
	case r.kind == msgQuery:
		t.result = &result{columns: columns}
	case r.ofPortal:
		t.portal(r.portal).statement.columns = columns
	default:
		t.statement(r.statement).columns = columns
	}
}

// observeRow takes the body of a DataRow, or nil for one that is too large.
func (t *tracker) observeRow(body []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	r := t.head()
	if r.at.statements == nil {
		return
	}
	if t.result == nil {
		t.result = t.portal(r.portal).newResult()
	}
	t.result.add(body, r.at.statements)
}

// newResult gives the statement's columns the formats that the portal's Bind asked for: none for all text, one for all, or one each.
func (p *portal) newResult() *result {
	r := &result{}
	for i, c := range p.statement.columns {
		if formats := p.arguments.resultFormats; len(formats) > 0 {
			c.binary = formats[min(i, len(formats)-1)] == pgproto3.BinaryFormat
		} else {
			c.binary = false
		}
		r.columns = append(r.columns, c)
	}
	return r
}

func (r *result) add(body []byte, log *statementLog) {
	r.count++
	shown := r.count <= maxRows && len(r.first) == r.count-1
	if !shown && !log.takesValues() {
		return
	}
	var row pgproto3.DataRow
	if row.Decode(body) != nil || len(row.Values) != len(r.columns) { // too large, or the driver never asked for the columns
		log.missValues()
		return
	}
	texts := make([]*string, len(row.Values))
	for i, value := range row.Values {
		if value != nil {
			texts[i] = new(r.columns[i].text(value))
		}
	}
	log.addRow(r.columns, texts)
	if shown {
		r.first = append(r.first, shorten(texts))
	}
}

// text is a value as Postgres would have written it.
func (c column) text(value []byte) string {
	switch {
	case !c.binary, c.oid == pgtype.TextOID, c.oid == pgtype.VarcharOID:
		return string(value)
	case c.oid == pgtype.Int4OID && len(value) == 4:
		return strconv.Itoa(int(int32(binary.BigEndian.Uint32(value))))
	case c.oid == pgtype.Int8OID && len(value) == 8:
		return strconv.FormatInt(int64(binary.BigEndian.Uint64(value)), 10)
	}
	return argument{value: bytes.Clone(value), binary: true, size: len(value)}.text(c.oid)
}

// relayRow passes a DataRow on.
func (s *session) relayRow(p pipe, size int) error {
	if size > maxRowBytes {
		s.tracker.observeRow(nil)
		return p.forward(size)
	}
	message, err := p.take(size)
	if err != nil {
		return err
	}
	s.tracker.observeRow(message[headerSize:])
	_, err = p.out.Write(message)
	return err
}
