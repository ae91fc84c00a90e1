package gate

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/text"
)

var worstFirst = []differ.Verdict{differ.Invalid, differ.Error, differ.Differs, differ.Escalated, differ.Match}

// NewEntry returns the undecided entry of one case, given the result of each of its trials.
func NewEntry(results ...differ.Result) Entry {
	var all trials
	for _, result := range results {
		all.add(result)
	}
	return all.merged()
}

// Entries returns the undecided entry of each case of a run, sorted by id.
func Entries(results iter.Seq2[differ.Result, error]) ([]Entry, error) {
	cases, err := collect(results)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, 0, len(cases))
	for _, id := range slices.Sorted(maps.Keys(cases)) {
		entries = append(entries, cases[id].merged())
	}
	return entries, nil
}

// trials are what the gate needs of one case's results.
type trials []trial

type trial struct {
	number int
	Entry
}

func collect(results iter.Seq2[differ.Result, error]) (map[string]trials, error) {
	cases := map[string]trials{}
	for result, err := range results {
		if err != nil {
			return nil, err
		}
		all := cases[result.Case]
		all.add(result)
		cases[result.Case] = all
	}
	return cases, nil
}

func (all *trials) add(result differ.Result) {
	entry := Entry{Case: result.Case, Verdict: result.Verdict, Escalated: escalated(result), HumanHash: hashHuman(result.Human)}
	if entry.Escalated {
		entry.HandOff = handOffParts(result)
	}
	for _, f := range result.Findings {
		field := outermost(f.Field)
		if f.Code == differ.FalseClaim { // it names a kind and what was false of it, and holds nobody's data
			field = f.Field
		}
		entry.Findings = append(entry.Findings, Finding{
			Fingerprint: f.Fingerprint, Former: f.Former,
			Code: f.Code, Severity: f.Severity, Kind: publicKind(f.Kind), Field: field,
		})
	}
	*all = append(*all, trial{result.Trial, entry})
}

// distinct counts the trials, and one that is given twice once.
func (all trials) distinct() int {
	numbers := map[int]bool{}
	for _, t := range all {
		numbers[t.number] = true
	}
	return len(numbers)
}

func (all trials) merged() (entry Entry) {
	for i, t := range all {
		if i == 0 || slices.Index(worstFirst, t.Verdict) < slices.Index(worstFirst, entry.Verdict) {
			entry.Case, entry.Verdict, entry.HumanHash = t.Case, t.Verdict, t.HumanHash
		}
		entry.Escalated = entry.Escalated || t.Escalated
		entry.HandOff = append(entry.HandOff, t.HandOff...)
		entry.Findings = append(entry.Findings, t.Findings...)
	}
	slices.Sort(entry.HandOff)
	entry.HandOff = slices.Compact(entry.HandOff)
	slices.SortStableFunc(entry.Findings, byFingerprint)
	entry.Findings = slices.CompactFunc(entry.Findings, func(x, y Finding) bool { return x.Fingerprint == y.Fingerprint })
	return entry
}

var plainName = text.LazyRegexp(`^[\pL\pN_-]+$`)

// kindName allows spaces only in a table's or a stub's name, which the config gave.
var kindName = text.LazyRegexp(`^([\pL\pN_.:/-]+|(db|http)\.[^@]+)$`)

// publicKind leaves out a kind that is no name: an agent may declare any text as one, the customer's too.
func publicKind(kind string) string {
	if !kindName().MatchString(kind) {
		return ""
	}
	return kind
}

func outermost(path string) string {
	name, _, _ := strings.Cut(path, ".")
	if !plainName().MatchString(name) || strings.Contains(path, "@") {
		return ""
	}
	return name
}
