package page

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/reports/internal/groups"
	"github.com/replaydiff/replaydiff/reports/internal/launch"
	"github.com/replaydiff/replaydiff/reports/internal/view"
)

// The index holds this many characters of a case's message, and of its other input.
const (
	gistLength   = 400
	searchLength = 200
)

// An index is all that the first screen and the list need.
type index struct {
	Overview  view.Overview   `json:"overview"`
	Groups    []listGroup     `json:"groups"`
	Cases     []*listCase     `json:"cases"`
	Review    review          `json:"review"`
	Drills    *view.Drills    `json:"drills,omitempty"`
	Checklist *view.Checklist `json:"checklist,omitempty"`
}

type listGroup struct {
	Key      string          `json:"key"`
	Title    string          `json:"title"`
	Also     []string        `json:"also,omitempty"`
	Severity differ.Severity `json:"severity,omitempty"`
	Verdict  differ.Verdict  `json:"verdict"`
	Money    string          `json:"money,omitempty"`
	Cases    []string        `json:"cases"`
}

type listCase struct {
	ID   string `json:"id"`
	Gist string `json:"gist"`
	// Ticket is set on a help desk's turn.
	Ticket string `json:"ticket,omitempty"`
	// Terms, the rest of the input, and Words are what else a search finds the case by.
	Terms  string      `json:"terms"`
	Words  string      `json:"words,omitempty"`
	Money  string      `json:"money,omitempty"`
	Trials []listTrial `json:"trials"`
	// Findings are those of all trials, each once, worst first.
	Findings []*point `json:"findings,omitempty"`
	// Draft is the case's baseline entry, with nothing decided.
	Draft gate.Entry `json:"draft"`
	// These are as in a [launch.Case].
	Doubtful bool     `json:"doubtful,omitempty"`
	Critical []string `json:"critical,omitempty"`
	Unstable bool     `json:"unstable,omitempty"`
}

type listTrial struct {
	place
	Number  int            `json:"number"`
	Verdict differ.Verdict `json:"verdict"`
	Group   string         `json:"group,omitempty"`

	stake    recorder.Amounts
	match    matchKind
	findings []point
}

// A matchKind sorts the cases that matched, those most worth a look first.
type matchKind int

const (
	noMatch matchKind = iota
	matchDoubtful
	matchWithNotes
	matchDeclared
	matchMoney
	matchOther
	matchNothing
)

var matchGroups = []listGroup{
	matchDoubtful:  {Key: "match-doubtful", Title: "Matched, on a past that is unsure"},
	matchWithNotes: {Key: "match-notes", Title: "Matched, after a refused attempt or a change taken back"},
	matchDeclared:  {Key: "match-declared", Title: "Matched on the agent's own word"},
	matchMoney:     {Key: "match-money", Title: "Moved the same money as the human"},
	matchOther:     {Key: "match-other", Title: "Acted as the human did, and moved no money"},
	matchNothing:   {Key: "match-nothing", Title: "Took no action, like the human"},
}

func matchKindOf(result differ.Result) matchKind {
	switch {
	case result.Verdict != differ.Match:
		return noMatch
	case result.Doubtful():
		return matchDoubtful
	case len(result.Findings) > 0:
		return matchWithNotes
	case result.DeclaredOnly:
		return matchDeclared
	case result.HumanDid == differ.MovedMoney:
		return matchMoney
	case result.HumanDid == differ.DidOther:
		return matchOther
	}
	return matchNothing
}

// A catalog gathers the index while the results go by.
type catalog struct {
	byID   map[string]*listCase
	groups groups.Collector
}

func (c *catalog) add(result differ.Result, at place) {
	if c.byID == nil {
		c.byID = map[string]*listCase{}
	}
	entry := c.byID[result.Case]
	if entry == nil {
		entry = listCaseOf(result)
		c.byID[result.Case] = entry
	}
	entry.Trials = append(entry.Trials, listTrial{
		place:    at,
		Number:   result.Trial,
		Verdict:  result.Verdict,
		Group:    groups.Key(result),
		stake:    groups.Stake(result),
		match:    matchKindOf(result),
		findings: pointsOf(result),
	})
	c.groups.Add(result)
}

func listCaseOf(result differ.Result) *listCase {
	message, facts := view.SplitInput(result.Input)
	terms := []string{result.HandledBy}
	for _, fact := range facts {
		terms = append(terms, fact.Value)
	}
	return &listCase{
		ID: result.Case, Ticket: view.TicketOf(result), Gist: oneLine(message, gistLength), Terms: oneLine(strings.Join(terms, " "), searchLength),
	}
}

func (c *catalog) index(d Data, cases []launch.Case) index {
	for _, summed := range cases {
		entry := c.byID[summed.Entry.Case]
		entry.Draft, entry.Doubtful, entry.Critical, entry.Unstable = summed.Entry, summed.Doubtful, summed.Critical, summed.Unstable
	}
	found := c.groups.Groups()
	all := index{Overview: view.OverviewOf(d, cases, found), Groups: []listGroup{}, Cases: []*listCase{}}
	for _, g := range found {
		all.Groups = append(all.Groups, listGroup{
			Key: g.Key, Title: g.Title, Also: g.Also, Severity: g.Severity, Verdict: g.Verdict, Money: g.Money.String(), Cases: g.Cases,
		})
	}
	matches := slices.Clone(matchGroups)
	for _, id := range slices.SortedFunc(maps.Keys(c.byID), groups.CompareIDs) {
		entry := c.byID[id]
		all.Cases = append(all.Cases, entry)
		if kind := entry.finish(); kind != noMatch {
			matches[kind].Cases = append(matches[kind].Cases, id)
		}
	}
	for _, group := range matches {
		if group.Verdict = differ.Match; len(group.Cases) > 0 {
			all.Groups = append(all.Groups, group)
		}
	}
	return all
}

// finish sums up the trials. A case is a match only if all of them are.
func (c *listCase) finish() matchKind {
	slices.SortFunc(c.Trials, func(a, b listTrial) int { return cmp.Compare(a.Number, b.Number) })
	kind, stake := matchNothing, recorder.Amounts{}
	for _, t := range c.Trials {
		kind = min(kind, t.match)
		for currency, amount := range t.stake {
			stake[currency] = max(stake[currency], amount)
		}
	}
	c.Money, c.Findings = stake.String(), mergePoints(c.Trials)
	return kind
}

func oneLine(text string, limit int) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > limit {
		return string(runes[:limit]) + "…"
	}
	return string(runes)
}
