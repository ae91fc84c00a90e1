package pgproxy

import (
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/internal/sqltext"
	"github.com/replaydiff/replaydiff/recorder"
)

// notifications are those that the open transaction will send. In production they wake
// another program, yet they change no row, so only the statement tells of them.
type notifications []success

// note follows a statement that has succeeded. A rollback to a savepoint forgets none: one too many is at least seen.
func (n *notifications) note(s success) {
	switch {
	case s.tag == "COMMIT":
		n.end(true)
	case s.tag == "ROLLBACK" && !slices.Contains(sqltext.Words(s.execution.sql, 3), "TO"):
		n.end(false)
	case s.tag == "NOTIFY", callsNotify(s):
		*n = append(*n, s)
	}
}

func callsNotify(s success) bool {
	sql := s.execution.sql
	verb, _, _ := strings.Cut(s.tag, " ")
	if !strings.Contains(sql, "pg_notify") && !strings.Contains(sql, "PG_NOTIFY") ||
		strings.HasSuffix(s.tag, " 0") || verb == "CREATE" || verb == "PREPARE" {
		return false
	}
	words := sqltext.Words(sql, len(sql))
	return slices.Contains(words, "PG_NOTIFY") || slices.Contains(words, `"pg_notify"`)
}

func (n *notifications) end(committed bool) {
	for _, s := range *n {
		if committed && s.at.journal != nil {
			fields := recorder.Fields{"statement": cut(strings.TrimSpace(s.execution.sql), maxSummary)}
			if params := s.execution.arguments.readable(s.execution.types); params != nil {
				fields["params"] = params
			}
			s.at.journal.Action(recorder.Action{Kind: kinds.Notify, Fields: fields, Status: recorder.Applied, Source: recorder.Observed})
		}
	}
	*n = nil
}
