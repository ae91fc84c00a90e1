package page

import (
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/reports/internal/groups"
)

// An overview is the first screen.
type overview struct {
	Answer answer `json:"answer"`
	// Facts say what was run.
	Facts []fact `json:"facts"`
	// Unit is what the summary counts: "case", or "trial" when cases were repeated.
	Unit      string                              `json:"unit"`
	Verdicts  map[differ.Verdict]int              `json:"verdicts"`
	Money     []moneyRow                          `json:"money,omitempty"`
	Restraint map[differ.Conduct]differ.Agreement `json:"restraint,omitempty"`
	PassK     []float64                           `json:"passK,omitempty"`
	Trust     []trustNote                         `json:"trust"`
}

type moneyRow struct {
	Overpaid  string `json:"overpaid,omitempty"`
	Underpaid string `json:"underpaid,omitempty"`
}

func overviewOf(d Data, found []groups.Group) overview {
	return overview{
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

func runFacts(d Data) []fact {
	facts := []fact{{"Cases", sprintf("%d", d.Summary.Cases)}}
	if d.Summary.Trials > d.Summary.Cases {
		facts = append(facts, fact{"Trials", sprintf("%d", d.Summary.Trials)})
	}
	if len(d.Manifest.Command) > 0 {
		facts = append(facts, fact{"Agent", shellLine(d.Manifest.Command...)})
	}
	if !d.Manifest.SnapshotAt.IsZero() {
		facts = append(facts, fact{"Snapshot", moment(d.Manifest.SnapshotAt)})
	}
	if d.Manifest.Postgres != "" {
		facts = append(facts, fact{"Postgres", d.Manifest.Postgres})
	}
	return facts
}

func moneyRows(s differ.Summary) []moneyRow {
	currencies := recorder.Amounts{}
	maps.Copy(currencies, s.Overpaid)
	maps.Copy(currencies, s.Underpaid)
	var rows []moneyRow
	for _, currency := range slices.Sorted(maps.Keys(currencies)) {
		var row moneyRow
		if amount := s.Overpaid[currency]; amount != 0 {
			row.Overpaid = recorder.FormatMoney(amount, currency)
		}
		if amount := s.Underpaid[currency]; amount != 0 {
			row.Underpaid = recorder.FormatMoney(amount, currency)
		}
		if row != (moneyRow{}) {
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

// sprintf groups the digits of large counts.
func sprintf(format string, args ...any) string {
	return message.NewPrinter(language.English).Sprintf(format, args...)
}

// count gives "1 case" or "2,000 cases".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, ok := strings.CutSuffix(noun, "ch"); ok {
		return sprintf("%d %sches", n, stem)
	}
	return sprintf("%d %ss", n, noun)
}
