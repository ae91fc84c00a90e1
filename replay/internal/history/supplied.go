package history

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/query"
)

// A Supplied is a source of actions that names, in from, who supplies them. Its Query has only a place.
type Supplied struct {
	HumanQuery
	// Subjects has, by the id of each selected case, the values of the columns in about. Null ones are left out.
	Subjects map[string]map[string]string
}

// Add gives a case one of the person's actions.
func (s *Supplied) Add(c *Case, action recorder.Action) {
	if len(c.Human) >= maxActions {
		s.Invalidate(c, "the case passes the limit of 10,000 actions. Narrow the source, or add the case to cases.skip")
		return
	}
	action.Status, action.Source = recorder.Applied, recorder.Observed
	c.Human, c.Queries = append(c.Human, action), append(c.Queries, &s.HumanQuery)
	s.Rows, s.Selected = s.Rows+1, s.Selected+1
}

// Invalidate says, once, why this source cannot tell what the person did on a case.
func (s *Supplied) Invalidate(c *Case, why string) {
	path := s.Query.Place.Path
	if !slices.ContainsFunc(c.Problems, func(p recorder.Problem) bool { return p.Subject == path }) {
		c.Invalidate("", path, path+": "+why+".")
	}
}

// A span is the time for which a case about a subject was open. Its end is zero if it still is.
type span struct {
	Start
	until time.Time
}

func (s span) openAt(at time.Time) bool {
	return s.At.Equal(at) || s.At.Before(at) && (s.until.IsZero() || s.until.After(at))
}

// readSubjects finds what each case is about, and cuts its window at the same subject's next case.
func (h *History) readSubjects(ctx context.Context, conn *pgx.Conn, cases *query.Select, until string, human config.Human) error {
	var key string
	key, human.About = human.Subjects()
	s := &Supplied{HumanQuery{Config: human, Query: &query.Select{Place: human.Query.Place}}, map[string]map[string]string{}}
	h.Supplied = append(h.Supplied, s)
	for _, c := range h.Cases {
		s.Subjects[c.ID] = map[string]string{}
	}
	var starts []Start
	spans := map[string][]span{}
	for _, column := range slices.Sorted(maps.Keys(human.About)) {
		if !cases.Has(column) || slices.Contains([]string{"at", "handled_by", until}, column) {
			return usererr.New("%s names %q, which is not the id or an input of the cases (they have %s)", key, column, strings.Join(cases.Names(), ", ")).
				At(s.Query.Place).Fix("Select it in cases.query, or name another column in %s", key)
		}
		var one span
		var value string
		var end pgtype.Timestamptz
		rows, _ := conn.Query(ctx, subjectsSQL, column) // ForEachRow reports the error
		if _, err := pgx.ForEachRow(rows, []any{&one.Case, &one.At, &end, &value}, func() error {
			one.Subject, one.until = subjectOf(human.About[column], value), end.Time
			starts, spans[one.Subject] = append(starts, one.Start), append(spans[one.Subject], one)
			if selected := s.Subjects[one.Case]; selected != nil {
				selected[column] = value
			}
			return nil
		}); err != nil {
			return err
		}
	}
	h.CutWindows(starts)
	for _, c := range h.Cases {
		if key == "about" { // a customer's next case just ends the window
			s.refuseOverlap(c, spans)
		}
	}
	return nil
}

// subjectOf gives a mail address one spelling.
func subjectOf(what, value string) string {
	if strings.Contains(value, "@") {
		value = strings.ToLower(strings.TrimSpace(value))
	}
	return what + " " + value
}

const subjectsSQL = `
	select * from (select id, at, until, case when $1 = 'id' then id else input ->> $1 end as subject from replaydiff_cases) c
	where subject <> '' order by at, id`

func (s *Supplied) refuseOverlap(c *Case, spans map[string][]span) {
	own := span{Start{At: c.At}, c.Until}
	for _, column := range slices.Sorted(maps.Keys(s.Subjects[c.ID])) {
		subject := subjectOf(s.Config.About[column], s.Subjects[c.ID][column])
		for _, other := range spans[subject] {
			if other.Case != c.ID && (other.openAt(c.At) || own.openAt(other.At)) {
				s.Invalidate(c, fmt.Sprintf("cases %s and %s were open at the same time about %s, so nothing tells which of them a change was for. "+
					"Name a narrower subject in about, or add both to cases.skip", c.ID, other.Case, subject))
			}
		}
	}
}
