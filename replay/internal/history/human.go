package history

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/query"
)

// A HumanQuery is one of the config's human queries.
type HumanQuery struct {
	Config config.Human
	Query  *query.Select
	// Rows counts its rows for all cases, and Selected those for the selected ones.
	Rows, Selected int
}

// Dates reports whether the query's column "at" says when an action of some kind took effect.
// It does so only where it cannot be one of the action's fields.
func (q *HumanQuery) Dates(tables *catalog.Catalog, kind string) bool {
	if !q.hasTime() {
		return false
	}
	if table, _, _ := RowKind(tables, kind); table != nil { // describeRow reports the error
		return table.Column("at") == nil
	}
	fields := kinds.Of(kind).Fields
	return fields != nil && !slices.Contains(fields, "at")
}

func (q *HumanQuery) hasTime() bool {
	return q.Query.Has("at") && slices.Contains([]uint32{pgtype.TimestampOID, pgtype.TimestamptzOID}, q.Query.Type("at"))
}

func (q *HumanQuery) timeSQL() string {
	if !q.hasTime() {
		return "null::timestamptz"
	}
	return q.Query.Moment("at")
}

func (h *History) readHuman(ctx context.Context, conn *pgx.Conn, tables *catalog.Catalog, human config.Human) error {
	q, err := describeHuman(ctx, conn, tables, human)
	if err != nil {
		return err
	}
	h.Queries = append(h.Queries, q)
	selected := map[string]*Case{}
	for _, c := range h.Cases {
		selected[c.ID] = c
	}
	// Rows of cases that are not selected are only counted.
	rows, _ := conn.Query(ctx, `select q.case_id::text, case when q.case_id::text in (select unnest($1::text[])) then to_jsonb(q.*) end,
		`+q.timeSQL()+` from `+q.Query.From()+` where q.case_id::text in (select id from replaydiff_cases)`, slices.Collect(maps.Keys(selected)))
	var id string
	var row []byte
	var at pgtype.Timestamptz
	var pastLimit error
	_, err = pgx.ForEachRow(rows, []any{&id, &row, &at}, func() error {
		q.Rows++
		if row != nil {
			q.Selected++
			pastLimit = selected[id].addRow(q, tables, row, at.Time.UTC())
		}
		return pastLimit
	})
	if pastLimit != nil {
		return usererr.New("%w", pastLimit).At(q.Query.Place).Fix("Select less, or add the case to cases.skip")
	}
	if err != nil {
		return q.Query.Failed(err)
	}
	if q.Rows == 0 && !human.Optional {
		return usererr.New("the query returns no row for any of the %d cases, so it would seem that people never did this", h.Total).
			At(q.Query.Place).Fix("Check that case_id holds the ids of the cases query. If people really never did, add optional: true")
	}
	return h.warnOfNearMiss(ctx, conn, q.Query)
}

// looseID is SQL for an id without what typing and spreadsheets add: case, spaces, a # or zeros before it, and .0 after it.
func looseID(id string) string {
	return `regexp_replace(lower(` + id + ` collate "C"), '^[\s#0]+|(\.0+)?\s*$', '', 'g')`
}

// warnOfNearMiss finds a row that is lost to its spelling, so that the person seems to have done nothing and an idle agent matches.
func (h *History) warnOfNearMiss(ctx context.Context, conn *pgx.Conn, q *query.Select) error {
	var given, meant *string
	var count int
	err := conn.QueryRow(ctx, `select (array_agg(q.case_id::text))[1], (array_agg(c.id))[1], count(*)
		from `+q.From()+` join replaydiff_cases c on `+looseID("c.id")+` = `+looseID("q.case_id::text")+`
		where not exists (select from replaydiff_cases e where e.id = q.case_id::text)`).Scan(&given, &meant, &count)
	if err != nil {
		return q.Failed(err)
	}
	if count > 0 {
		h.Warnings = append(h.Warnings, fmt.Sprintf("%s: a row is left out because its case_id is %q, not %q (%d in all). Spell the ids alike.",
			q.Place.Path, *given, *meant, count))
	}
	return nil
}

func describeHuman(ctx context.Context, conn *pgx.Conn, tables *catalog.Catalog, human config.Human) (*HumanQuery, error) {
	required := []string{"case_id"}
	if human.Kind == "" {
		required = append(required, "kind")
	}
	described, err := query.Describe(ctx, conn, human.Query, required...)
	if err != nil {
		return nil, err
	}
	for _, name := range human.Cleared {
		if !described.Has(name) && !described.Has("fields") {
			return nil, usererr.New("cleared names %q, and the query returns no such column (it has %s)", name, strings.Join(described.Names(), ", ")).
				At(described.Place).Fix("Return it, as in: select null as %q, …", name)
		}
	}
	if _, _, err := RowKind(tables, human.Kind); err != nil {
		return nil, fmt.Errorf("%s: %w", described.Place, err)
	}
	return &HumanQuery{Config: human, Query: described}, nil
}

var rowKind = regexp.MustCompile(`^db\.(.+)\.(insert|update|delete)$`)

// RowKind returns the table and the verb of a kind such as db.orders.update. The table is nil for other kinds.
func RowKind(tables *catalog.Catalog, kind string) (table *catalog.Table, verb string, err error) {
	match := rowKind.FindStringSubmatch(kind)
	if match == nil {
		return nil, "", nil
	}
	if table, err = tables.Find(match[1]); err != nil {
		return nil, "", fmt.Errorf("%w\nWrite the kind as db.<table>.%s, with schema.table outside public", err, match[2])
	}
	if !table.HoldsRows() {
		return nil, "", usererr.New("%s is a view, and changes are recorded on tables", table.Name()).Fix("Name the table beneath it")
	}
	if root := tables.ByOID(table.Root); root.Name() != match[1] {
		return nil, "", usererr.New("the agent's changes to %s are recorded under another name", match[1]).
			Fix("Write the kind as db.%s.%s", root.Name(), match[2])
	}
	return table, match[2], nil
}

func (c *Case) addRow(q *HumanQuery, tables *catalog.Catalog, raw []byte, at time.Time) error {
	if len(c.Human) == maxActions {
		return fmt.Errorf("case %q passes the limit of 10,000 actions", c.ID)
	}
	if text.TooDeep(raw) {
		return fmt.Errorf("case %q has a row past the limit of JSON nested 200 deep", c.ID)
	}
	var row recorder.Fields
	if err := row.UnmarshalJSON(raw); err != nil {
		return err
	}
	c.add(q, tables, row, at)
	return nil
}

func (c *Case) add(q *HumanQuery, tables *catalog.Catalog, row recorder.Fields, at time.Time) {
	action, err := toAction(q.Config.Kind, row)
	if q.Dates(tables, action.Kind) {
		action.At = at
		delete(action.Fields, "at")
	}
	for _, name := range q.Config.Cleared {
		value, given := action.Fields[name]
		if _, isObject := value.(map[string]any); given && value == nil || isObject {
			action.Cleared = append(action.Cleared, name)
		}
	}
	if err == nil {
		err = describeRow(tables, &action)
	}
	if err != nil {
		c.Invalidate(action.Kind, q.Query.Place.Path, fmt.Sprintf("%s: %v.", q.Query.Place.Path, err))
	}
	c.Human = append(c.Human, action)
	c.Queries = append(c.Queries, q)
}

// toAction lets the row's own kind and fields win.
func toAction(kind string, row recorder.Fields) (recorder.Action, error) {
	action := recorder.Action{Kind: kind, Fields: row, Status: recorder.Applied, Source: recorder.Observed}
	if own, _ := row["kind"].(string); own != "" {
		action.Kind = own
	}
	more := row["fields"]
	for _, reserved := range []string{"case_id", "kind", "fields"} {
		delete(row, reserved)
	}
	if raw, ok := more.(string); ok {
		if text.TooDeep([]byte(raw)) {
			return action, errors.New("a row's fields column passes the limit of JSON nested 200 deep")
		}
		var fields recorder.Fields
		if json.Unmarshal([]byte(raw), &fields) == nil {
			more = map[string]any(fields)
		}
	}
	fields, ok := more.(map[string]any)
	if !ok && more != nil {
		return action, errors.New("a row's fields column does not hold a JSON object")
	}
	maps.Copy(row, fields)
	if action.Kind == "" {
		return action, errors.New("a row has no kind")
	}
	return action, nil
}

// describeRow tells the differ the key of a db.* action's table.
func describeRow(tables *catalog.Catalog, action *recorder.Action) error {
	table, _, err := RowKind(tables, action.Kind)
	if table == nil {
		return err
	}
	action.Row = &recorder.Row{Key: table.PrimaryKey()}
	for _, name := range slices.Sorted(maps.Keys(action.Fields)) {
		if table.Column(name) == nil {
			return table.NoColumn(name)
		}
	}
	return nil
}
