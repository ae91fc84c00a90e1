package audit

import (
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
)

// maxStatements bounds the SQL that is kept of one start, beside as many statements again that are blamed.
const maxStatements = 15

// A Statement is SQL that changed rows during a drill, or failed to.
type Statement struct {
	Millis float64 `json:"ms"`
	// Kind is that of its row changes, where the statement plainly names its table.
	Kind string `json:"kind,omitempty"`
	// SQL may hold customer data.
	SQL    string `json:"sql"`
	Failed bool   `json:"failed,omitempty"`
	// Repeat marks one of the blamed kind that came after as many as the clean replay needed.
	Repeat bool `json:"repeat,omitempty"`
}

var (
	writesTable = text.LazyRegexp(`(?i)\b(insert)\s+into\s+([\w."]+)|\b(update)\s+(?:only\s+)?([\w."]+)\s+(?:as\s+)?(?:\w+\s+)?set\b` +
		`|\b(delete)\s+from\s+([\w."]+)`)
	changedRows = text.LazyRegexp(`^(INSERT \d+|UPDATE|DELETE|MERGE|COPY) [1-9]`)
)

// blaming names the kind of action that a failure is about.
func (f finding) blaming(kind string) finding {
	f.kind = kind
	return f
}

// explained returns the starts with their SQL, and with all marked that was done more often than in the clean replay.
func (e DrillEvidence) explained(blamed string) []Start {
	starts, due, done := slices.Clone(e.Starts), payments(e.Clean), map[payment]int{}
	for i, start := range starts {
		for n, send := range start.Sends {
			p := paymentOf(send)
			if kinds.Of(send.Kind).Net { // one action may take several calls, so only the same call is a repeat
				p.kind += send.Digest
			}
			if send.Applied {
				if done[p]++; done[p] > max(due[p], 1) {
					starts[i].Repeats = append(starts[i].Repeats, n)
				}
			}
		}
	}
	isBlamed := func(s Statement) bool { return s.Kind == blamed && blamed != "" && !s.Failed }
	usual, seen := len(slices.DeleteFunc(statementsOf(e.Clean), func(s Statement) bool { return !isBlamed(s) })), 0
	for _, s := range statementsOf(e.Faulted) {
		room := maxStatements
		if isBlamed(s) {
			seen++
			room, s.Repeat = 2*maxStatements, seen > max(usual, 1)
		}
		i := len(starts) - 1
		for i > 0 && starts[i].Millis > s.Millis {
			i--
		}
		if i >= 0 && len(starts[i].Statements) < room {
			starts[i].Statements = append(starts[i].Statements, s)
		}
	}
	return starts
}

func statementsOf(recording recorder.Recording) (statements []Statement) {
	for _, event := range recording.Events {
		if event.Wire != recorder.WireSQL {
			continue
		}
		kind := writtenKind(event.Summary)
		// A write inside WITH ends with the tag of its SELECT.
		if changedRows().MatchString(event.Outcome) || kind != "" && (event.Failed || strings.HasPrefix(event.Outcome, "SELECT")) {
			statements = append(statements, Statement{Millis: event.Millis, Kind: kind, SQL: text.Clip(event.Summary, maxQuote), Failed: event.Failed})
		}
	}
	return statements
}

// writtenKind looks only before the first quoted text, which may be the customer's.
func writtenKind(sql string) string {
	code, _, _ := strings.Cut(sql, "'")
	parts := slices.DeleteFunc(writesTable().FindStringSubmatch(code), func(part string) bool { return part == "" })
	if len(parts) == 0 {
		return ""
	}
	return kinds.Row(plainTable(parts[2]), strings.ToLower(parts[1]))
}

// plainTable spells a table as kinds do.
func plainTable(name string) string {
	return strings.TrimPrefix(strings.ReplaceAll(name, `"`, ""), "public.")
}
