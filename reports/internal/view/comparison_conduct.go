package view

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
)

// Conduct is what one side did and wrote.
type Conduct struct {
	Deeds []Deed
	// More counts the actions that there was no room for.
	More int
	// Unjudged names the kinds of those that were not judged, such as an agent's own bookkeeping.
	Unjudged []string
	Reply    []Paragraph

	prose string
}

// A Deed is an action, without the prose of a reply.
type Deed struct {
	Kind    string
	Remarks []string
	Fields  []Fact
}

// A Paragraph is one line of a text.
type Paragraph struct {
	// Direction is a value of HTML's dir.
	Direction string
	Spans     []Span
}

// The bounds of what is shown of one trial.
const (
	shownDeeds = 12
	shownField = 200
	shownProse = 4000
)

// Show reads both runs' results again, for the messages, actions and replies of the cases that are shown.
func (c Comparison) Show(before, after iter.Seq2[differ.Result, error]) error {
	var shown []*ComparedCase
	for _, section := range c.Sections {
		for _, topic := range section.Topics {
			shown = append(shown, slices.DeleteFunc(slices.Clone(topic.Cases), func(c *ComparedCase) bool { return !c.Shown })...)
		}
	}
	if err := showSide(shown, before, func(c *ComparedCase) *ComparedSide { return c.Before }); err != nil {
		return err
	}
	if err := showSide(shown, after, func(c *ComparedCase) *ComparedSide { return c.After }); err != nil {
		return err
	}
	for _, each := range shown {
		if each.Before != nil && each.After != nil && each.Before.prose != "" && each.After.prose != "" {
			spans := wordDiff(each.Before.prose, each.After.prose)
			each.Before.Reply, each.After.Reply = paragraphs(without(spans, "agent")...), paragraphs(without(spans, "human")...)
		}
	}
	return nil
}

func without(spans []Span, writer string) []Span {
	return slices.DeleteFunc(slices.Clone(spans), func(s Span) bool { return s.Only == writer })
}

func showSide(cases []*ComparedCase, results iter.Seq2[differ.Result, error], pick func(*ComparedCase) *ComparedSide) error {
	byLine := map[int]*ComparedCase{}
	for _, c := range cases {
		if side := pick(c); side != nil {
			byLine[side.line] = c
		}
	}
	line := 0
	for result, err := range results {
		if err != nil {
			return err
		}
		if c := byLine[line]; c != nil {
			message, _ := SplitInput(result.Input)
			c.Message, c.Human = paragraphs(Span{Text: text.Clip(message, shownProse)}), conductOf(result.Human)
			side := pick(c)
			judged, unjudged := splitUnjudged(result)
			side.Conduct = conductOf(judged)
			if side.Unjudged = unjudged; side.trials > 1 {
				side.Facts = append(side.Facts, Fact{"Shown", Sprintf("trial %d", result.Trial)})
			}
		}
		line++
	}
	return nil
}

// splitUnjudged keeps replies and hand-offs, which a reader wants to see even if they were not judged.
func splitUnjudged(result differ.Result) (shown []recorder.Action, unjudged []string) {
	for i, action := range result.Agent {
		aside := slices.ContainsFunc(result.Pairs, func(p differ.Pair) bool {
			return p.Agent == i && p.Unjudged != "" && p.Unjudged != differ.UnjudgedHandoff
		})
		if !aside || kinds.Of(action.Kind).Reply {
			shown = append(shown, action)
		} else if kind := text.Clip(action.Kind, shownField); !slices.Contains(unjudged, kind) {
			unjudged = append(unjudged, kind)
		}
	}
	return shown, unjudged
}

func conductOf(actions []recorder.Action) (c Conduct) {
	actions = slices.Clone(actions)
	slices.SortStableFunc(actions, func(a, b recorder.Action) int { return kinds.ReadingOrder(a.Kind) - kinds.ReadingOrder(b.Kind) })
	var replies []string
	for _, action := range actions {
		values := texts(action)
		if kind := kinds.Of(action.Kind); kind.Reply && action.Status != recorder.Refused {
			var prose []string
			for _, field := range slices.Backward(kind.Prose) { // the subject before the body
				if written, _ := action.Fields[field].(string); written != "" {
					prose = append(prose, written)
				}
				delete(values, field)
			}
			replies = append(replies, strings.Join(prose, "\n\n"))
		}
		deed := Deed{Kind: text.Clip(action.Kind, shownField), Remarks: sideOf(action).Remarks}
		for _, name := range namesOf(values, nil) {
			deed.Fields = append(deed.Fields, Fact{text.Clip(name, shownField), text.Clip(values[name], shownField)})
		}
		c.Deeds = append(c.Deeds, deed)
	}
	c.More = max(0, len(c.Deeds)-shownDeeds)
	c.Deeds = slices.Clone(c.Deeds[:len(c.Deeds)-c.More])
	c.prose = text.Clip(strings.TrimSpace(strings.Join(replies, "\n\n⁂\n\n")), shownProse)
	c.Reply = paragraphs(Span{Text: c.prose})
	return c
}

// paragraphs splits a text at its line ends, which may lie within a span.
func paragraphs(spans ...Span) (all []Paragraph) {
	ended := true
	for _, span := range spans {
		for line := range strings.Lines(span.Text) {
			if ended {
				all = append(all, Paragraph{})
			}
			last := &all[len(all)-1]
			if words := strings.TrimRight(line, "\r\n"); words != "" {
				last.Spans = append(last.Spans, Span{words, span.Only})
			}
			ended = strings.HasSuffix(line, "\n")
		}
	}
	for i := range all {
		all[i].Direction = directionOf(all[i].Spans)
	}
	return all
}

// directionOf goes by most words, as a sentence in Arabic may well begin with a brand's name.
func directionOf(spans []Span) string {
	lead := 0
	for _, span := range spans {
		for word := range strings.FieldsSeq(span.Text) {
			if strings.ContainsFunc(word, rightToLeft) {
				lead++
			} else if strings.ContainsFunc(word, unicode.IsLetter) {
				lead--
			}
		}
	}
	switch {
	case lead > 0:
		return "rtl"
	case lead < 0:
		return "ltr"
	}
	return "auto"
}

func rightToLeft(r rune) bool {
	return unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana, unicode.Nko)
}
