package pgproxy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/replaydiff/replaydiff/internal/sqltext"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/journal"
)

// maxSummary is how many characters of a statement or an error are kept.
const maxSummary = 2000

// A stamp is a moment in a trial. A request keeps the one at which it arrived,
// so a late reply cannot land in the next trial. Between trials it records nothing.
type stamp struct {
	journal    *journal.Journal
	statements *statementLog
	millis     float64
}

// An execution is a statement with the values that it was given.
type execution struct {
	sql       string
	types     []uint32
	arguments arguments
	result    *result // once it has succeeded
}

// values are those in the statement's text, then those that were bound to it.
func (x execution) values() (values []string) {
	for _, v := range sqltext.Values(cut(x.sql, maxSummary)) {
		values = append(values, v.Text)
	}
	for _, argument := range x.arguments.readable(x.types) {
		if text, ok := argument.(string); ok {
			values = append(values, text)
		}
	}
	return values
}

func (s stamp) completed(x execution, tag string) {
	// Postgres answers the COMMIT of a failed transaction with this tag, and no error.
	failed := tag == "ROLLBACK" && slices.ContainsFunc(sqltext.Words(x.sql, 1), func(word string) bool {
		return word == "COMMIT" || word == "END" || word == "PREPARE"
	})
	s.statements.add(x)
	s.event(x, recorder.Event{Outcome: tag, Failed: failed, Rows: s.statements.show(x.result)})
}

func (s stamp) failed(x execution, e *pgproto3.ErrorResponse) {
	if !strings.HasPrefix(e.Code, "42") { // a statement that Postgres could not read, or did not allow, used nothing
		s.statements.add(x)
	}
	s.event(x, recorder.Event{Outcome: cut(e.Message, maxSummary), Failed: true, Detail: recorder.Fields{"sqlstate": e.Code}})
	if e.Code == insufficientPrivilege {
		denied := denial(cut(x.sql, maxSummary), e)
		denied.Detail = sqltext.Shape(cut(x.sql, maxSummary))
		denied.Targets = journal.Targets(x.values())
		s.denied(denied)
	}
	if machineFailed(e) {
		s.fail(usererr.New("the throwaway server failed the agent: %s", cut(e.Message, maxSummary)).
			Fix("Check the free disk where it runs, or use fewer --workers"))
	}
}

// machineFailed reports a full disk, an I/O error or damaged data, unless the application only raised that code.
func machineFailed(e *pgproto3.ErrorResponse) bool {
	return slices.Contains([]string{"53100", "58030", "XX001", "XX002"}, e.Code) && e.Routine != "exec_stmt_raise"
}

func (s stamp) unanswered(x execution) {
	s.statements.add(x)
	s.event(x, recorder.Event{Outcome: "the connection ended before Postgres answered", Failed: true})
}

func (s stamp) event(x execution, e recorder.Event) {
	if s.journal == nil {
		return
	}
	e.Millis, e.Wire, e.Summary = s.millis, recorder.WireSQL, cut(strings.TrimSpace(x.sql), maxSummary)
	if params := x.arguments.readable(x.types); params != nil {
		if e.Detail == nil {
			e.Detail = recorder.Fields{}
		}
		e.Detail["params"] = params
	}
	s.journal.Event(e)
}

// denied keeps a denial of the application apart from one of the agent, whose role is no remedy for it.
func (s stamp) denied(p recorder.Problem) {
	if s.journal != nil && s.journal.ByApp() {
		key := "app." + s.journal.Actor()
		p.Message = fmt.Sprintf("Postgres denied it %s. If it should have that, see to %s.role, which by default allows every table.", p.Subject, key)
		p.Subject = key + ": " + p.Subject
	}
	s.problem(p)
}

func (s stamp) problem(p recorder.Problem) {
	if s.journal != nil {
		s.journal.Problem(p)
	}
}

func (s stamp) fail(err error) {
	if s.journal != nil {
		s.journal.Fail(err)
	}
}

// cut returns valid UTF-8 of at most limit characters and a mark. It is a copy,
// so that it does not keep a large request in memory.
func cut(text string, limit int) string {
	for at := range text {
		if limit == 0 {
			return strings.ToValidUTF8(text[:at], "\ufffd") + "…"
		}
		limit--
	}
	return strings.Clone(strings.ToValidUTF8(text, "\ufffd"))
}
