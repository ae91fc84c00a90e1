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
	"github.com/replaydiff/replaydiff/reports/internal/launch"
)

// An Overview is the first screen.
type Overview struct {
	Answer Answer `json:"answer"`
	// Facts say what was run.
	Facts []Fact `json:"facts"`
	// Proof says what the sample can prove.
	Proof []string `json:"proof,omitempty"`
	// Unit is what Conduct counts: "case", or "trial" when cases were repeated.
	Unit string `json:"unit"`
	// Verdicts counts cases, as the list does.
	Verdicts map[differ.Verdict]int `json:"verdicts"`
	// Unstable are the cases whose trials disagree. Repeats says how often trials match.
	Unstable []string                            `json:"unstable,omitempty"`
	Repeats  string                              `json:"repeats,omitempty"`
	Money    []MoneyRow                          `json:"money,omitempty"`
	Conduct  map[differ.Conduct]differ.Agreement `json:"conduct,omitempty"`
	Trust    []TrustNote                         `json:"trust"`
}

// A MoneyRow is what the agent over- and underpaid in one currency.
type MoneyRow struct {
	Overpaid  string `json:"overpaid,omitempty"`
	Underpaid string `json:"underpaid,omitempty"`
}

// OverviewOf sums up a run, with its cases and the groups found in it.
func OverviewOf(d Data, cases []launch.Case, found []groups.Group) Overview {
	d.Launch.Manifest, d.Launch.Complete, d.Launch.Cases = d.Manifest, d.Complete, cases
	o := Overview{
		Answer:   answerOf(d, found),
		Facts:    runFacts(d),
		Proof:    proofOf(cases),
		Unit:     unitOf(d.Summary),
		Verdicts: caseCounts(cases),
		Repeats:  repeatability(d.Summary.PassK),
		Money:    moneyRows(d.Summary),
		Conduct:  d.Summary.ByHuman,
		Trust:    trustNotes(d),
	}
	for _, c := range cases {
		if c.Unstable {
			o.Unstable = append(o.Unstable, c.Entry.Case)
		}
	}
	slices.SortFunc(o.Unstable, groups.CompareIDs)
	return o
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
		facts = append(facts, Fact{"Snapshot", snapshotName(d.Manifest)})
	}
	if d.Manifest.Postgres != "" {
		facts = append(facts, Fact{"Postgres", d.Manifest.Postgres})
	}
	return facts
}

func snapshotName(m recorder.Manifest) string {
	if m.Snapshot == "" {
		return moment(m.SnapshotAt)
	}
	return Sprintf("%s (%.12s)", moment(m.SnapshotAt), m.Snapshot)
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
