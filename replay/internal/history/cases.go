// Package history reads the cases, and what people did on them, from the copy.
// Its functions need a transaction, for the temporary tables that they share.
package history

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/query"
)

const (
	maxCases      = 100_000
	maxInputBytes = 1 << 20
	maxActions    = 10_000
)

var errTooMany = usererr.New("a run is limited to 100,000 cases").Fix("Ask for fewer")

// A Selection is the union of three ways to pick cases.
type Selection struct {
	// Last takes that many of the newest.
	Last int
	// Named cases must exist, and are replayed even when the config skips them.
	Named []string
	// Wanted cases are replayed if they exist and are not skipped.
	Wanted []string
}

// A Case is a case with what is known about the soundness of its history.
type Case struct {
	recorder.Case
	// Problems make the case invalid.
	Problems []recorder.Problem
	// Doubts are about what the person did, and hold whatever the agent reads.
	Doubts []recorder.Doubt
	// Queries holds, for each of the human's actions, the query that gave it.
	Queries []*HumanQuery
}

// A History is the selected cases and where their actions came from.
type History struct {
	// Cases are newest first. There is at least one.
	Cases   []*Case
	Queries []*HumanQuery
	// Supplied are the sources that have from in place of a query. Their suppliers add the actions.
	Supplied []*Supplied
	// Total counts all that the cases query returns.
	Total    int
	Skipped  map[string]string
	Warnings []string
}

// Read runs the cases query and the human queries.
func Read(ctx context.Context, conn *pgx.Conn, cfg *config.Config, tables *catalog.Catalog, selection Selection) (*History, error) {
	times := []string{"at"}
	if cfg.Cases.Until != "" {
		times = append(times, cfg.Cases.Until)
	}
	cases, err := describeCases(ctx, conn, cfg.Cases, append([]string{"id"}, times...))
	if err != nil {
		return nil, err
	}
	h := &History{}
	for _, column := range times {
		if err := h.checkTextTimes(ctx, conn, cfg, cases, column); err != nil {
			return nil, err
		}
	}
	if err := h.collect(ctx, conn, cases, cfg.Cases.Until); err != nil {
		return nil, err
	}
	if err := h.noteSkipped(ctx, conn, cfg); err != nil {
		return nil, err
	}
	if err := h.choose(ctx, conn, selection); err != nil {
		return nil, fmt.Errorf("%s: %w", cases.Place, err)
	}
	h.closeWindows(cfg.Cases.Grace)
	if !cfg.Cases.ByDefault { // a chat has no subject, and the user has no query to mend
		h.warnOfEmptyInputs()
	}
	for _, human := range cfg.Human {
		if human.From != "" {
			err = h.readSubjects(ctx, conn, cases, cfg.Cases.Until, human)
		} else {
			err = h.readHuman(ctx, conn, tables, human)
		}
		if err != nil {
			return nil, err
		}
	}
	return h, nil
}

// collect keeps the rows of the cases query in a temporary table, and checks their ids and times.
func (h *History) collect(ctx context.Context, conn *pgx.Conn, cases *query.Select, until string) error {
	handledBy := "null"
	if cases.Has("handled_by") {
		handledBy = "q.handled_by"
	}
	input := slices.DeleteFunc(cases.Names(), func(name string) bool { return slices.Contains([]string{"id", "at", "handled_by", until}, name) })
	tag, err := conn.Exec(ctx, fmt.Sprintf(`create temporary table replaydiff_cases as
		select q.id::text as id, %s as at, %s as until, %s::text as handled_by, (select to_jsonb(i.*) from (select %s) i) as input from %s`,
		cases.Moment("at"), untilSQL(cases, until), handledBy, catalog.Each(input, "q.%s", ", "), cases.From()))
	if err != nil {
		return cases.Failed(err)
	}
	if h.Total = int(tag.RowsAffected()); h.Total == 0 {
		return usererr.New("the query returns no cases").At(cases.Place).Fix("Check its conditions, and that source.exclude spares its tables")
	}
	var id *string
	var count int
	err = conn.QueryRow(ctx, `select id, count(*) from replaydiff_cases group by id
		having count(*) > 1 or coalesce(id, '') = '' or not bool_and(coalesce(isfinite(at), false)) order by id limit 1`).Scan(&id, &count)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return nil
	case err != nil:
		return err
	case id == nil || *id == "":
		return usererr.New("a case has no id").At(cases.Place).Fix("Leave such rows out with a where clause")
	case count > 1:
		return usererr.New("case %q comes back %d times", *id, count).At(cases.Place).Fix("Return one row for each case; a join may be repeating it")
	}
	return usererr.New("case %q has no time in at", *id).At(cases.Place).Fix("Give it one, or leave such rows out with a where clause")
}

func (h *History) noteSkipped(ctx context.Context, conn *pgx.Conn, cfg *config.Config) error {
	ids := slices.Sorted(maps.Keys(cfg.Cases.Skip))
	rows, _ := conn.Query(ctx, "select id from replaydiff_cases where id = any($1)", ids) // CollectRows reports the error
	found, err := pgx.CollectRows(rows, pgx.RowTo[string])
	h.Skipped = map[string]string{}
	for _, id := range ids {
		if slices.Contains(found, id) {
			h.Skipped[id] = cfg.Cases.Skip[id]
		} else {
			h.Warnings = append(h.Warnings, fmt.Sprintf("cases.skip names %q, which the cases query does not return.", id))
		}
	}
	return err
}

// Among cases of one moment, a longer id is the later one, as with numbers.
const chooseSQL = `
	with open as (select * from replaydiff_cases where id <> all($1))
	select id, at, until, coalesce(handled_by, ''), case when octet_length(input::text) <= $5 then input end
	from replaydiff_cases
	where id = any($2)
	   or id in (select id from open where id = any($3))
	   or id in (select id from open order by at desc, length(id) desc, id collate "C" desc limit $4)
	order by at desc, length(id) desc, id collate "C" desc`

func (h *History) choose(ctx context.Context, conn *pgx.Conn, selection Selection) (err error) {
	if min(selection.Last, h.Total) > maxCases || len(selection.Named)+len(selection.Wanted) > maxCases {
		return errTooMany
	}
	skipped := slices.AppendSeq([]string{}, maps.Keys(h.Skipped))
	rows, _ := conn.Query(ctx, chooseSQL, skipped, selection.Named, selection.Wanted, selection.Last, maxInputBytes)
	if h.Cases, err = pgx.CollectRows(rows, scanCase); err != nil {
		return err
	}
	if len(h.Cases) > maxCases {
		return errTooMany
	}
	found := make(map[string]bool, len(h.Cases))
	for _, c := range h.Cases {
		found[c.ID] = true
	}
	var missing []string
	for _, id := range selection.Named {
		delete(h.Skipped, id)
		if !found[id] {
			missing = append(missing, fmt.Sprintf("%q", id))
		}
	}
	if len(missing) > 0 {
		return usererr.New("the query returns no case %s", strings.Join(missing, ", ")).Fix("Check the id, and the query's conditions")
	}
	if len(h.Cases) == 0 {
		return usererr.New("none of its %d cases is left to replay", h.Total).Fix("Check cases.skip, and the baseline if you gave one")
	}
	return nil
}

func scanCase(row pgx.CollectableRow) (*Case, error) {
	c := &Case{}
	var input []byte
	var until pgtype.Timestamptz
	if err := row.Scan(&c.ID, &c.At, &until, &c.HandledBy, &input); err != nil {
		return nil, err
	}
	if input == nil {
		return nil, usererr.New("case %q has more than 1 MiB of input, the limit", c.ID).Fix("Select less of it, or add it to cases.skip")
	}
	if text.TooDeep(input) {
		return nil, usererr.New("case %q has input past the limit of JSON nested 200 deep", c.ID).Fix("Select less of it, or add it to cases.skip")
	}
	c.At, c.Until = c.At.UTC(), until.Time.UTC()
	return c, c.Input.UnmarshalJSON(input)
}

// Invalidate marks the case as one whose history does not allow a faithful replay.
func (c *Case) Invalidate(kind, subject, message string) {
	c.Problems = append(c.Problems, recorder.Problem{Code: recorder.BadHistory, Kind: kind, Subject: subject, Message: message})
}
