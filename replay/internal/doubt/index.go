package doubt

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/history"
	"github.com/replaydiff/replaydiff/replay/internal/past"
)

// Past is the rewind's plan.
type Past interface {
	Changes(after, until time.Time) iter.Seq2[past.Change, error]
	Source(*catalog.Table) past.Source
	// Scripted reports whether rewind.sql writes a table.
	Scripted(*catalog.Table) bool
}

// NewIndex reads the changes, and the tables that have none. The database must be rewound to the newest case.
func NewIndex(ctx context.Context, conn *pgx.Conn, p Project) (*Index, error) {
	x := &Index{Project: p, byValue: map[keyValue][]*suspect{}, byTable: map[*catalog.Table][]*suspect{}, domainsOf: map[string][]domain{}}
	readable, fromCopies := p.Tables.Beneath(p.Readable...), false
	for _, table := range readable {
		source := p.Past.Source(table)
		fromCopies = fromCopies || source != "" && source != past.Audit
		if source == "" && table.HoldsRows() && table.Root == table.OID && !table.Own && table.Key() != nil {
			if err := x.addLaterRows(ctx, conn, table); err != nil {
				return nil, fmt.Errorf("look for rows of %s that are newer than the cases: %w", table.Name(), err)
			}
		}
	}
	if !fromCopies {
		return x, nil
	}
	return x, x.addChanges(ctx, conn, readable)
}

func (x *Index) addChanges(ctx context.Context, conn *pgx.Conn, readable []*catalog.Table) error {
	updated := map[*catalog.Table]bool{}
	for c, err := range x.Past.Changes(x.Oldest, time.Time{}) {
		if err != nil {
			return err
		}
		table, _ := x.Tables.Find(c.Table)
		updated[table] = updated[table] || c.Op == past.Update && !isSupposed(c)
		if !c.Since.IsZero() && slices.Contains(readable, table) {
			x.add(&suspect{Change: c, table: table})
		}
	}
	for table := range x.byTable {
		if updated[table] {
			continue
		}
		if err := x.trustIfAppendOnly(ctx, conn, table); err != nil {
			return fmt.Errorf("count the old rows of %s: %w", table.Name(), err)
		}
	}
	return nil
}

// add keeps no more of a row than it takes to find it.
func (x *Index) add(row *suspect) {
	for _, values := range []recorder.Fields{row.Key, row.Old, row.New} {
		for _, name := range x.keyColumns(row.table) {
			if values[name] == nil {
				continue
			}
			found := reference{name, keyValue{x.domainOf(row.table, name), fmt.Sprint(values[name])}}
			if x.byValue[found.keyValue] == nil {
				x.domainsOf[found.text] = append(x.domainsOf[found.text], found.domain)
			}
			if !slices.Contains(row.references, found) {
				row.references, x.byValue[found.keyValue] = append(row.references, found), append(x.byValue[found.keyValue], row)
			}
		}
		if row.table == x.OwnTable && values[x.OwnColumn] != nil {
			row.ownCase = fmt.Sprint(values[x.OwnColumn])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(row.Old)) {
		if row.Op == past.Update && !kinds.Touched(x.Touch, name, row.Old[name]) {
			row.columns = append(row.columns, name)
		}
	}
	row.Old, row.New = nil, nil
	x.byTable[row.table] = append(x.byTable[row.table], row)
}

// stamps are the columns for a row's times of creation and of its last change, by the config or by the usual names. Either may be nil.
func (x *Index) stamps(table *catalog.Table) (created, touched *catalog.Column) {
	find := func(named *catalog.Column, usual []string) *catalog.Column {
		for _, name := range usual {
			if column := table.Column(name); named == nil && column != nil && column.IsTimestamp() {
				named = column
			}
		}
		return named
	}
	stamps := x.Stamps(table)
	return find(stamps.Created, kinds.CreatedNames), find(stamps.Touched, kinds.TouchNames)
}

// stampSQL reads them from the row t.
func (x *Index) stampSQL(table *catalog.Table) (created, touched string) {
	instant := func(column *catalog.Column) string {
		if column == nil {
			return "null::timestamptz"
		}
		return column.Instant("t." + catalog.Quote(column.Name))
	}
	made, changed := x.stamps(table)
	return instant(made), instant(changed)
}

func (x *Index) addLaterRows(ctx context.Context, conn *pgx.Conn, table *catalog.Table) error {
	if made, changed := x.stamps(table); (made == nil || made.Before(x.Oldest)) && (changed == nil || changed.Before(x.Oldest)) {
		return nil
	}
	created, touched := x.stampSQL(table)
	columns := x.keyColumns(table)
	if table == x.OwnTable && !slices.Contains(columns, x.OwnColumn) {
		columns = append(columns, x.OwnColumn)
	}
	sql := fmt.Sprintf("select %s, greatest(%[1]s, %s), jsonb_build_object(%s) from %s t where greatest(%[1]s, %[2]s) between $1 and '9999-01-01'",
		created, touched, pairs(columns), table.SQL())
	rows, _ := conn.Query(ctx, sql, x.Oldest) // Err reports the error
	defer rows.Close()
	for rows.Next() {
		row := &suspect{table: table, asToday: true, hiddenIfNew: x.Stamps(table).Created != nil}
		var made pgtype.Timestamptz
		if err := rows.Scan(&made, &row.At, &row.New); err != nil {
			return err
		}
		row.created, row.Key = made.Time, recorder.Fields{}
		for _, name := range table.Key() {
			row.Key[name] = row.New[name]
		}
		x.add(row)
	}
	return rows.Err()
}

// pairs are the arguments of jsonb_build_object for columns of the row t.
func pairs(columns []string) string {
	parts := make([]string, len(columns))
	for i, name := range columns {
		parts[i] = "E'" + strings.NewReplacer(`\`, `\\`, "'", "''").Replace(name) + "', t." + catalog.Quote(name)
	}
	return strings.Join(parts, ", ")
}

// Rewind runs the part of the rewind that is done for one case, and notes which later rows that leaves alone.
func (x *Index) Rewind(ctx context.Context, conn *pgx.Conn, c *history.Case, rewind func() error) (*Rewound, error) {
	s := &Rewound{Index: x, c: c, untouched: map[*catalog.Table]map[string]bool{}}
	scripted := slices.DeleteFunc(slices.Collect(maps.Keys(x.byTable)), func(t *catalog.Table) bool {
		return !x.Past.Scripted(t) || x.Past.Source(t) != ""
	})
	var before string
	if len(scripted) > 0 {
		if err := conn.QueryRow(ctx, "select (txid_current() % 4294967296)::text").Scan(&before); err != nil {
			return s, err
		}
	}
	if err := rewind(); err != nil {
		return s, err
	}
	for _, table := range scripted {
		created, touched := x.stampSQL(table)
		rows, _ := conn.Query(ctx, fmt.Sprintf("select jsonb_build_object(%s) from %s t where greatest(%s, %s) > $1 and age(t.xmin) > age($2::text::xid)",
			pairs(table.Key()), table.SQL(), created, touched), c.At, before)
		keys, err := pgx.CollectRows(rows, pgx.RowTo[recorder.Fields])
		if err != nil {
			return s, fmt.Errorf("look for rows of %s that rewind.sql left alone: %w", table.Name(), err)
		}
		s.untouched[table] = map[string]bool{}
		for _, key := range keys {
			s.untouched[table][rowName(key)] = true
		}
	}
	return s, nil
}
