package snapshot

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/sqltext"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

// A filter is what source.where says about one table.
type filter struct {
	key, condition string
	// alias is the name by which the condition knows the table, which a partition does not have.
	alias string
}

func (f *filter) from(table *sourceTable) string {
	return fmt.Sprintf("from only %s as %s where %s", table.SQL, quote(f.alias), f.condition)
}

// conditionTime is what a condition gets on an empty table. It gets a second more for each 2 MB.
var conditionTime = time.Minute

func (s *sourceTable) timeout() time.Duration {
	const most = 24 * time.Hour
	return min(conditionTime+time.Duration(s.size/2e6)*time.Second, most)
}

func (f *filter) explain(table *sourceTable, err error) error {
	place := "source.where." + f.key
	if serverError(err).Code == queryCanceled {
		return usererr.New("the condition was stopped; it has %s for %s: %w", table.timeout(), table, err).At(place).
			Fix("Write a simpler one, or one that an index serves")
	}
	return usererr.New("%w", err).At(place).Fix("Write what would follow WHERE in a query on %s. It may only read", table)
}

// assignFilters gives each condition to its table and those beneath it, in the database that will apply them.
func (t *target) assignFilters(ctx context.Context, conn *pgx.Conn, tables []*sourceTable) error {
	keys := slices.Sorted(maps.Keys(t.where))
	for _, key := range keys {
		name := strings.ReplaceAll(key, `"`, "")
		covered, err := Excluded(ctx, conn, []string{name})
		if err != nil {
			return err
		}
		found := false
		for _, table := range tables {
			if slices.Contains(covered, table.OID) {
				found = true
				table.addCondition(key, name[strings.LastIndex(name, ".")+1:], t.where[key])
			}
		}
		if !found {
			return usererr.New("the source has no table %q", key).At("source.where").
				Fix("Name one that is no view and no extension's; one outside public is written schema.table")
		}
	}
	for _, table := range tables {
		if table.filter != nil {
			t.partial = append(t.partial, table.String())
		}
	}
	if t.where = nil; len(keys) > 0 {
		t.warn("source.where: these tables are partial, for the agent and for the config's queries: %s", strings.Join(keys, ", "))
	}
	return nil
}

func (s *sourceTable) addCondition(key, alias, condition string) {
	condition = "(\n" + sqltext.TrimStatement(condition) + "\n)"
	switch {
	case s.filter != nil:
		s.filter.condition += " and " + condition
	case strings.Contains(alias, "*"):
		s.filter = &filter{key: key, condition: condition, alias: s.Name}
	default:
		s.filter = &filter{key: key, condition: condition, alias: alias}
	}
}

// beforeCondition readies a transaction for a table's condition, and has the server confirm that it holds no second statement.
func (t *target) beforeCondition(ctx context.Context, conn *pgx.Conn, table *sourceTable) error {
	if _, err := conn.Exec(ctx, query("before_condition"), strconv.FormatInt(table.timeout().Milliseconds(), 10), t.timezone); err != nil {
		return err
	}
	_, err := conn.PgConn().Prepare(ctx, "", "select "+table.filter.from(table), nil)
	return err
}

// trim applies the conditions that the source has not, as for a dump. All see the rows as they were before any was deleted.
func (t *target) trim(ctx context.Context, at time.Time) error {
	if len(t.where) == 0 {
		return nil
	}
	conn, err := t.cluster.server.Connect(ctx, t.database) // anew, to have the source's settings
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, "set search_path = pg_catalog"); err != nil {
		return err
	}
	tables, err := listTables(ctx, conn)
	if err != nil {
		return err
	}
	if err := t.assignFilters(ctx, conn, tables); err != nil {
		return err
	}
	tables = slices.DeleteFunc(tables, func(table *sourceTable) bool { return table.filter == nil || !table.HoldsRows })
	if err := measure(ctx, conn, tables); err != nil {
		return err
	}
	return AsOwner(ctx, conn, func() error {
		if err := t.learnLeftOut(ctx, conn, tables); err != nil {
			return err
		}
		if err := t.findKept(ctx, conn, tables, at); err != nil {
			return err
		}
		return deleteOthers(ctx, conn, tables)
	})
}

func (t *target) findKept(ctx context.Context, conn *pgx.Conn, tables []*sourceTable, at time.Time) error {
	if _, err := conn.Exec(ctx, "create temporary table replaydiff_kept (relation oid, place tid)"); err != nil {
		return err
	}
	return pgx.BeginTxFunc(ctx, conn, pgx.TxOptions{AccessMode: pgx.ReadOnly}, func(pgx.Tx) error {
		for _, table := range tables {
			table.filter.condition = asOf(table.filter.condition, at)
			err := t.beforeCondition(ctx, conn, table)
			if err == nil {
				_, err = conn.Exec(ctx, "insert into pg_temp.replaydiff_kept select tableoid, ctid "+table.filter.from(table))
			}
			if err != nil {
				return table.explain(err)
			}
		}
		return nil
	})
}

// deleteOthers also rewrites the tables, or their files would keep the rows, unmasked, for every worker to clone.
func deleteOthers(ctx context.Context, conn *pgx.Conn, tables []*sourceTable) error {
	const remove = "delete from only %s t where not exists (select from pg_temp.replaydiff_kept k where k.relation = t.tableoid and k.place = t.ctid)"
	for _, table := range tables {
		for _, sql := range []string{remove, "vacuum full %s"} {
			if _, err := conn.Exec(ctx, fmt.Sprintf(sql, table.SQL)); err != nil {
				return fmt.Errorf("source.where: leave out rows of %s: %w", table, err)
			}
		}
	}
	return nil
}

var clockCall = regexp.MustCompile(`(?i)(?:\bpg_catalog\.|\b)(now|(?:transaction|statement|clock)_timestamp|"current_timestamp"|` +
	`"current_date"|"localtimestamp")\s*\(\d?\)`)

// asOf has a condition read the copy's moment off the clock, so that a dump gives the same rows on any day.
func asOf(condition string, at time.Time) string {
	return clockCall.ReplaceAllStringFunc(sqltext.RewriteClock(condition), func(call string) string {
		cast := map[string]string{`"current_date"`: "::date", `"localtimestamp"`: "::timestamp"}[clockCall.FindStringSubmatch(call)[1]]
		return fmt.Sprintf("('%s'::timestamptz%s)", at.UTC().Format(time.RFC3339Nano), cast)
	})
}
