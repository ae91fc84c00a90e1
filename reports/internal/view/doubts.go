package view

import (
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

// A Doubt is something that the agent read, and that may not be as it was.
type Doubt struct {
	// Row names the table and the key.
	Row string `json:"row"`
	Why string `json:"why"`
	// Finding is the fingerprint of the finding that it stands beside, if there is one.
	Finding string `json:"finding,omitempty"`
}

func describeDoubts(result differ.Result) (doubts []Doubt) {
	if !result.Doubtful() {
		return nil
	}
	for _, d := range result.Doubts {
		doubts = append(doubts, Doubt{Row: rowName(d), Why: d.Why, Finding: explained(result.Findings, d)})
	}
	return doubts
}

// explained picks the worst finding about the doubt's own table, or else the worst of all: what was read can have led to anything.
func explained(findings []differ.Finding, d recorder.Doubt) string {
	if len(findings) == 0 {
		return ""
	}
	onTable := slices.IndexFunc(findings, func(f differ.Finding) bool { return strings.HasPrefix(f.Kind, "db."+d.Table+".") })
	return findings[max(onTable, 0)].Fingerprint
}

func rowName(d recorder.Doubt) string {
	var key []string
	for _, fact := range factsOf(d.Key) {
		key = append(key, fact.Name+" "+fact.Value)
	}
	if len(key) == 0 {
		return d.Table
	}
	return d.Table + ", " + strings.Join(key, ", ")
}
