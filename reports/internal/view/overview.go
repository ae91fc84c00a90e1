package view

import (
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/reports/internal/groups"
)

// An Overview is the first screen.
type Overview struct {
	Answer Answer `json:"answer"`
	// Facts say what was run.
	Facts []Fact `json:"facts"`
	// Unit is what the summary counts: "case", or "trial" when cases were repeated.
	Unit      string                              `json:"unit"`
	Verdicts  map[differ.Verdict]int              `json:"verdicts"`
	Money     []MoneyRow                          `json:"money,omitempty"`
	Restraint map[differ.Conduct]differ.Agreement `json:"restraint,omitempty"`
	PassK     []float64                           `json:"passK,omitempty"`
	Trust     []TrustNote                         `json:"trust"`
}

// A MoneyRow is what the agent over- and underpaid in one currency.
type MoneyRow struct {
	Overpaid  string `json:"overpaid,omitempty"`
	Underpaid string `json:"underpaid,omitempty"`
}

// OverviewOf sums up a run and the groups found in it.
func OverviewOf(d Data, found []groups.Group) Overview {
	return Overview{
		Answer:    answerOf(d, found),
		Facts:     runFacts(d),
		Unit:      unitOf(d.Summary),
		Verdicts:  d.Summary.Verdicts,
		Money:     moneyRows(d.Summary),
		Restraint: d.Summary.ByHuman,
		PassK:     d.Summary.PassK,
		Trust:     trustNotes(d),
	}
}

func runFacts(d Data) []Fact {
	facts := []Fact{{"Cases", Sprintf("%d", d.Summary.Cases)}}
	if d.Summary.Trials > d.Summary.Cases {
		facts = append(facts, Fact{"Trials", Sprintf("%d", d.Summary.Trials)})
	}
	if used := tokens(d.Summary); used != "" {
		facts = append(facts, Fact{"Tokens", used})
	}
	if len(d.Manifest.Command) > 0 {
		command := slices.Clone(d.Manifest.Command)
		command[0] = strings.Replace(command[0], "${REPLAYDIFF_BIN}", "replaydiff", 1) // the demo's agent is built in
		facts = append(facts, Fact{"Agent", text.ShellLine(command...)})
	}
	if !d.Manifest.SnapshotAt.IsZero() {
		facts = append(facts, Fact{"Snapshot", moment(d.Manifest.SnapshotAt)})
	}
	if d.Manifest.Postgres != "" {
		facts = append(facts, Fact{"Postgres", d.Manifest.Postgres})
	}
	return facts
}

func moneyRows(s differ.Summary) []MoneyRow {
	currencies := recorder.Amounts{}
	maps.Copy(currencies, s.Overpaid)
	maps.Copy(currencies, s.Underpaid)
	var rows []MoneyRow
	for _, currency := range slices.Sorted(maps.Keys(currencies)) {
		var row MoneyRow
		if amount := s.Overpaid[currency]; amount != 0 {
			row.Overpaid = recorder.FormatMoney(amount, currency)
		}
		if amount := s.Underpaid[currency]; amount != 0 {
			row.Underpaid = recorder.FormatMoney(amount, currency)
		}
		if row != (MoneyRow{}) {
			rows = append(rows, row)
		}
	}
	return rows
}

func unitOf(s differ.Summary) string {
	if s.Trials > s.Cases {
		return "trial"
	}
	return "case"
}

// Sprintf groups the digits of large counts.
func Sprintf(format string, args ...any) string {
	return message.NewPrinter(language.English).Sprintf(format, args...)
}

// Count gives "1 case" or "2,000 cases".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, ok := strings.CutSuffix(noun, "ch"); ok {
		return Sprintf("%d %sches", n, stem)
	}
	return Sprintf("%d %ss", n, noun)
}
