package view

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/recorder"
)

// A Pair is an action of the human's next to the agent's. Either may be absent.
type Pair struct {
	Kind     string   `json:"kind"`
	Human    *Side    `json:"human,omitempty"`
	Agent    *Side    `json:"agent,omitempty"`
	Findings []int    `json:"findings,omitempty"`
	Unjudged string   `json:"unjudged,omitempty"`
	Fields   []Field  `json:"fields,omitempty"`
	Change   []Column `json:"change,omitempty"`
	// Order is the kind's [kinds.ReadingOrder].
	Order int `json:"order,omitempty"`
}

// A Side says how an action went, where that is not simply "observed and applied".
type Side struct {
	Remarks []string `json:"remarks,omitempty"`
}

// A Field has an empty text on a side that lacks it.
type Field struct {
	Name    string `json:"name"`
	Human   string `json:"human,omitempty"`
	Agent   string `json:"agent,omitempty"`
	Differs bool   `json:"differs,omitempty"`
	// Words stands in for both texts when two mails are compared.
	Words []Span `json:"words,omitempty"`
}

// A Column is one value of a row that the agent changed.
type Column struct {
	Name    string `json:"name"`
	Before  string `json:"before,omitempty"`
	After   string `json:"after,omitempty"`
	Changed bool   `json:"changed,omitempty"`
	Derived bool   `json:"derived,omitempty"`
}

// leadingFields come first, in this order. The rest follow by name.
var leadingFields = []string{"id", "amount", "currency", "customer", "charge", "dispute", "to", "language", "subject", "body"}

// describePairs puts the pairs with the worst findings first, and those that were not judged last.
func describePairs(result differ.Result) []Pair {
	var pairs []Pair
	for _, p := range result.Pairs {
		pairs = append(pairs, describePair(result, p))
	}
	weight := func(p Pair) int {
		switch {
		case len(p.Findings) > 0:
			return slices.Min(p.Findings)
		case p.Unjudged == "":
			return len(result.Findings)
		}
		return len(result.Findings) + 1
	}
	slices.SortStableFunc(pairs, func(a, b Pair) int { return cmp.Compare(weight(a), weight(b)) })
	return pairs
}

func describePair(result differ.Result, p differ.Pair) Pair {
	described := Pair{Findings: p.Findings, Unjudged: p.Unjudged}
	var human, agent recorder.Action
	if p.Human >= 0 && p.Human < len(result.Human) {
		human = result.Human[p.Human]
		described.Human = sideOf(human)
	}
	if p.Agent >= 0 && p.Agent < len(result.Agent) {
		agent = result.Agent[p.Agent]
		described.Agent = sideOf(agent)
		described.Change = rowChange(agent.Row)
	}
	described.Kind = cmp.Or(human.Kind, agent.Kind)
	described.Order = kinds.ReadingOrder(described.Kind)
	described.Fields = fieldsOf(human, agent)
	for i, finding := range result.Findings {
		if slices.Contains(p.Findings, i) {
			described.Fields = withLanguages(described.Fields, finding)
			mark(described.Fields, finding)
		}
	}
	return described
}

func sideOf(action recorder.Action) *Side {
	var remarks []string
	if action.Status == recorder.Refused {
		remarks = append(remarks, strings.TrimSuffix("Refused: "+action.Refusal, ": "))
	}
	if action.Source == recorder.Declared {
		remarks = append(remarks, "Declared, not observed")
	}
	if action.Row != nil && action.Row.Reverted {
		remarks = append(remarks, "Changed, then changed back")
	}
	return &Side{Remarks: remarks}
}

func fieldsOf(human, agent recorder.Action) []Field {
	left, right := texts(human), texts(agent)
	if agent.Row != nil {
		// An update is compared with the row as the agent left it.
		for name, value := range flatten(agent.Row.After) {
			if left[name] != "" && right[name] == "" {
				right[name] = display(value)
			}
		}
	}
	var fields []Field
	for _, name := range namesOf(left, right) {
		f := Field{Name: name, Human: left[name], Agent: right[name]}
		if slices.Contains(kinds.Of(human.Kind).Prose, name) && f.Human != "" && f.Agent != "" {
			f = Field{Name: name, Words: wordDiff(f.Human, f.Agent)}
		}
		fields = append(fields, f)
	}
	return fields
}

// texts writes out an action's fields.
func texts(action recorder.Action) map[string]string {
	all := map[string]string{}
	for name, value := range flatten(action.Fields) {
		all[name] = display(value)
	}
	if to, ok := action.Fields["to"].([]any); ok && kinds.Of(action.Kind).Addressed && len(to) > 0 {
		addresses := make([]string, len(to))
		for i, address := range to {
			addresses[i] = display(address)
		}
		all["to"] = strings.Join(addresses, ", ")
	}
	if kinds.Of(action.Kind).MinorUnits {
		if minor, err := strconv.ParseInt(all["amount"], 10, 64); err == nil {
			currency, _ := action.Fields["currency"].(string)
			all["amount"] = recorder.FormatMoney(minor, currency)
		}
	}
	return all
}

func namesOf[V any](left, right map[string]V) []string {
	position := func(name string) int {
		if i := slices.Index(leadingFields, name); i >= 0 {
			return i
		}
		return len(leadingFields)
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(left)), maps.Keys(right))
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(cmp.Compare(position(a), position(b)), cmp.Compare(a, b)) })
	return slices.Compact(names)
}

// withLanguages shows the languages that a finding rests on. They may have been detected rather than given.
func withLanguages(fields []Field, finding differ.Finding) []Field {
	if finding.Code != differ.WrongLanguage {
		return fields
	}
	fields = slices.DeleteFunc(fields, func(f Field) bool { return f.Name == finding.Field })
	return slices.Insert(fields, 0, Field{Name: finding.Field, Human: display(finding.Human), Agent: display(finding.Agent)})
}

// mark flags the fields that a finding is about.
func mark(fields []Field, finding differ.Finding) {
	if finding.Field == "" {
		return
	}
	for i, f := range fields {
		// A wrong customer has a wrong charge too, but the finding names only the first.
		alsoAimed := finding.Code == differ.WrongTarget && f.Name == "charge" && f.Human != f.Agent
		if alsoAimed || within(f.Name, finding.Field) || within(finding.Field, f.Name) {
			fields[i].Differs = true
		}
	}
}

func within(path, parent string) bool {
	rest, ok := strings.CutPrefix(path, parent)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

func rowChange(row *recorder.Row) []Column {
	if row == nil {
		return nil
	}
	var columns []Column
	for _, name := range namesOf(row.Before, row.After) {
		c := Column{Name: name, Derived: slices.Contains(row.Derived, name)}
		if value, ok := row.Before[name]; ok {
			c.Before = display(value)
		}
		if value, ok := row.After[name]; ok {
			c.After = display(value)
		}
		c.Changed = c.Before != c.After
		columns = append(columns, c)
	}
	return columns
}
