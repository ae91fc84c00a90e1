package snapshot

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// A table is one that source.exclude covers.
type table struct {
	OID          uint32
	Schema, Name string
	// Patterns are the positions, from 1, of those that cover it.
	Patterns []int32
}

func (t table) String() string { return strings.TrimPrefix(t.Schema+"."+t.Name, "public.") }

func findExcluded(ctx context.Context, conn *pgx.Conn, patterns []string) ([]table, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	var schemas, names []string
	for _, pattern := range patterns {
		schema, name, qualified := strings.Cut(pattern, ".")
		if !qualified {
			schema, name = "public", pattern
		}
		schemas, names = append(schemas, wildcard(schema)), append(names, wildcard(name))
	}
	return collect(ctx, conn, pgx.RowToStructByPos[table], query("excluded"), schemas, names)
}

// Excluded returns the OIDs of the tables that the patterns of source.exclude cover.
func Excluded(ctx context.Context, conn *pgx.Conn, patterns []string) ([]uint32, error) {
	tables, err := findExcluded(ctx, conn, patterns)
	return (&live{excluded: tables}).excludedOIDs(), err
}

// wildcard makes a LIKE pattern in which only * is special.
var wildcard = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`, `*`, `%`).Replace

// An exclusion tells which of the copy's tables go without rows, while the schema grows.
type exclusion struct {
	patterns []string
	found    []table
	fresh    bool
}

func (e *exclusion) tables(ctx context.Context, conn *pgx.Conn) (_ []table, err error) {
	if !e.fresh {
		e.found, err = findExcluded(ctx, conn, e.patterns)
		e.fresh = err == nil
	}
	return e.found, err
}

var (
	copyTarget       = regexp.MustCompile(`^COPY (` + qualifiedName + `)`)
	foreignKeyTarget = regexp.MustCompile(`(?s)^ALTER TABLE .* ADD CONSTRAINT .* FOREIGN KEY .*\) REFERENCES (` + qualifiedName + `)\(`)
)

// skipsForExclusion tells whether a statement of pg_dump's fills an excluded table, or needs its rows.
func (t *target) skipsForExclusion(ctx context.Context, conn *pgx.Conn, sql string) (bool, error) {
	if len(t.exclusion.patterns) == 0 {
		return false, nil
	}
	rows, key := copyTarget.FindStringSubmatch(sql), foreignKeyTarget.FindStringSubmatch(sql)
	if rows == nil && key == nil {
		return false, nil
	}
	excluded, err := t.exclusion.tables(ctx, conn)
	if err != nil {
		return false, err
	}
	var oid uint32
	var partitions []uint32
	const tree = "select coalesce(to_regclass($1)::oid, 0), array(select relid::oid from pg_partition_tree(to_regclass($1)))"
	if err := conn.QueryRow(ctx, tree, slices.Concat(rows, key)[1]).Scan(&oid, &partitions); err != nil {
		return false, err
	}
	skips := slices.ContainsFunc(excluded, func(e table) bool {
		return e.OID == oid || key != nil && slices.Contains(partitions, e.OID)
	})
	if skips && key != nil {
		t.omitted.add(pointsAtExcluded, "foreign key "+constraintName.FindStringSubmatch(sql)[1])
	}
	return skips, nil
}

var constraintName = regexp.MustCompile(`ADD CONSTRAINT (\S*)`)

// emptyExcluded removes the rows that came in by other ways than pg_dump's COPY. Foreign keys
// that point at them go too, or they would refuse writes that production takes.
func (t *target) emptyExcluded(ctx context.Context) (names []string, err error) {
	excluded, err := findExcluded(ctx, t.admin, t.exclusion.patterns)
	if err != nil {
		return nil, err
	}
	var oids []uint32
	var quoted []string
	for _, table := range excluded {
		oids, names = append(oids, table.OID), append(names, table.String())
		quoted = append(quoted, "only "+quote(table.Schema, table.Name))
	}
	for i, pattern := range t.exclusion.patterns {
		if !slices.ContainsFunc(excluded, func(e table) bool { return slices.Contains(e.Patterns, int32(i+1)) }) {
			t.warn("source.exclude: %q matches no table; one outside public is written schema.table", pattern)
		}
	}
	if len(excluded) == 0 {
		return nil, nil
	}
	if err := t.dropAll(ctx, pointsAtExcluded, query("keys_to_excluded"), oids); err != nil {
		return nil, err
	}
	// As a replica, so that the application's triggers do not record the deletions.
	sql := "set local session_replication_role = replica; delete from " + strings.Join(quoted, "; delete from ")
	if _, err := t.admin.Exec(ctx, sql); err != nil {
		return nil, fmt.Errorf("empty the tables of source.exclude: %w", err)
	}
	return names, nil
}
