package initconfig

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
)

// A schema is the source's tables, without views and partitions.
type schema struct {
	tables []*table
	// keywords cannot be names in SQL without quotes.
	keywords []string
	// hasAuthUID says that there is a function auth.uid(), as on Supabase.
	hasAuthUID bool
}

// A link says that a column holds the key of another table's row.
type link struct {
	column string
	to     *table
	key    string
}

func readSchema(ctx context.Context, conn *pgx.Conn) (*schema, error) {
	s := &schema{}
	err := readOnly(ctx, conn, func() error {
		if err := s.readTables(ctx, conn); err != nil {
			return err
		}
		if err := s.readLinks(ctx, conn); err != nil {
			return err
		}
		if err := s.readRowSecurity(ctx, conn); err != nil {
			return err
		}
		return conn.QueryRow(ctx, "select array(select word from pg_get_keywords() where catcode in ('R', 'T'))").Scan(&s.keywords)
	})
	if err != nil {
		return nil, fmt.Errorf("--source: %w", err)
	}
	if len(s.tables) == 0 {
		return nil, usererr.New("the database has no tables").At("--source").Fix("Check the database's name in the URL")
	}
	s.guessLinks()
	return s, nil
}

func (s *schema) readTables(ctx context.Context, conn *pgx.Conn) error {
	all, err := catalog.Load(ctx, conn)
	if err != nil {
		return err
	}
	var extensions []uint32 // their tables, which the login need not be able to read
	const ofExtensions = "select array(select objid from pg_depend where classid = 'pg_class'::regclass and deptype = 'e')"
	if err := conn.QueryRow(ctx, ofExtensions).Scan(&extensions); err != nil {
		return err
	}
	for _, t := range all.Tables {
		if t.Root != t.OID && all.ByOID(t.Root) != nil {
			all.ByOID(t.Root).Rows = max(all.ByOID(t.Root).Rows, t.Rows)
		} else if t.HoldsRows() {
			s.tables = append(s.tables, &table{Table: t, schema: s, ofExtension: slices.Contains(extensions, t.OID)})
		}
	}
	return nil
}

func (s *schema) readLinks(ctx context.Context, conn *pgx.Conn) error {
	sql, err := files.ReadFile("sql/keys.sql")
	if err != nil {
		return err
	}
	byOID := map[uint32]*table{}
	for _, t := range s.tables {
		byOID[t.OID] = t
	}
	var from, to uint32
	var column, key string
	rows, _ := conn.Query(ctx, string(sql)) // ForEachRow reports the error
	_, err = pgx.ForEachRow(rows, []any{&from, &column, &to, &key}, func() error {
		if t := byOID[from]; t != nil && byOID[to] != nil {
			t.links = append(t.links, link{column, byOID[to], key})
		}
		return nil
	})
	return err
}

func (s *schema) readRowSecurity(ctx context.Context, conn *pgx.Conn) error {
	sql, err := files.ReadFile("sql/row_security.sql")
	if err != nil {
		return err
	}
	var oid uint32
	var roles []string
	rows, _ := conn.Query(ctx, string(sql)) // ForEachRow reports the error
	_, err = pgx.ForEachRow(rows, []any{&oid, &roles}, func() error {
		if i := slices.IndexFunc(s.tables, func(t *table) bool { return t.OID == oid }); i >= 0 {
			s.tables[i].rowSecurity, s.tables[i].policyRoles = true, slices.Clone(roles)
		}
		return nil
	})
	if err != nil {
		return err
	}
	const authUID = "select exists (select from pg_proc p join pg_namespace n on n.oid = pronamespace where nspname = 'auth' and proname = 'uid')"
	return conn.QueryRow(ctx, authUID).Scan(&s.hasAuthUID)
}

// guessLinks takes order_id to point at orders where no foreign key says so.
func (s *schema) guessLinks() {
	byColumn := map[string]*table{}
	for _, t := range slices.Backward(s.tables) { // so that public wins
		if t.key() != "" {
			byColumn[t.Schema+"."+text.Singular(t.Relation)+"_id"] = t
		}
	}
	for _, t := range s.tables {
		for _, column := range t.Columns {
			to := byColumn[t.Schema+"."+text.Snake(column.Name)]
			known := slices.ContainsFunc(t.links, func(l link) bool { return l.column == column.Name })
			if to != nil && to != t && !known && to.Column(to.key()).Category == column.Category {
				t.links = append(t.links, link{column.Name, to, to.key()})
			}
		}
	}
}

// own lists the tables of the application's own data.
func (d *draft) own() []*table {
	return slices.DeleteFunc(slices.Clone(d.tables), func(t *table) bool {
		return t.ofExtension || slices.Contains(d.trails, t) || slices.Contains(d.copies, t) || slices.Contains(d.platform, t) ||
			slices.Contains(d.bookkeeping, t)
	})
}

// called finds the table whose name ends in the earliest of the nouns, and that fits. A shorter name wins.
func (d *draft) called(fits func(*table) bool, nouns ...string) *table {
	for _, noun := range nouns {
		found := slices.DeleteFunc(d.own(), func(t *table) bool { return !t.is(noun) || !fits(t) })
		if len(found) > 0 {
			return slices.MinFunc(found, func(a, b *table) int { return len(a.Name()) - len(b.Name()) })
		}
	}
	return nil
}
