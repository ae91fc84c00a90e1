package pgproxy

import (
	"testing"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
)

func TestBinaryArgumentsReadAsTheyWereWritten(t *testing.T) {
	r := newRig(t, "create type mood as enum ('glad')")
	conn := r.connect("")
	for _, c := range []struct{ name, text string }{
		{"int8", "-9007199254740993"}, {"numeric", "47.10"}, {"float8", "1.5"}, {"bool", "t"}, {"text", "Việt"}, {"bytea", `\x00ff`},
		{"uuid", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"}, {"date", "2001-02-03"}, {"timestamptz", "2001-02-03 04:05:06Z"},
		{"jsonb", `{"n": 9007199254740993}`}, {"int4[]", "{1,NULL}"}, {"text[]", "{a,b}"}, {"mood", "glad"},
	} {
		encoded := conn.PgConn().ExecParams(t.Context(), "select $1::"+c.name, [][]byte{[]byte(c.text)}, nil, nil, []int16{1}).Read()
		r.must(encoded.Err)
		r.newTrial()
		oid := pgtest.Value[uint32](t, r.db.Conn, "select $1::text::regtype::oid", c.name)
		r.must(conn.PgConn().ExecParams(t.Context(), "select $1", encoded.Rows[0], []uint32{oid}, []int16{1}, nil).Read().Err)
		r.wantEvents("select $1 [" + c.text + "] -> SELECT 1")
	}
}

func FuzzAnyArgumentIsShownShort(f *testing.F) {
	f.Add(uint16(pgtype.Int4ArrayOID), []byte("\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\x17\x7f\xff\xff\xff\x00\x00\x00\x01"))
	f.Add(uint16(pgtype.Int4ArrayOID), []byte("\x7f\xff\xff\xff\x00\x00\x00\x00\x00\x00\x00\x17"))
	f.Add(uint16(pgtype.Int4multirangeOID), []byte("\x7f\xff\xff\xff"))
	f.Add(uint16(pgtype.NumericOID), []byte{0, 9})
	f.Fuzz(func(t *testing.T, oid uint16, value []byte) {
		a := arguments{kept: []argument{{value: append([]byte{}, value...), binary: true, size: len(value)}}}
		if text := a.readable([]uint32{uint32(oid)})[0].(string); len([]rune(text)) > maxArgumentText+1 {
			t.Errorf("got %q", text)
		}
	})
}
