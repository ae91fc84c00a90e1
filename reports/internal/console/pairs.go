package console

import (
	"cmp"
	"strings"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/reports/internal/view"
)

// maxColumn is the widest value that stands beside the other side's. Wider ones go under each other, whole.
const maxColumn = 36

func pairs(s *sheet, t view.Trial) {
	s.heading(bold, "Human against agent")
	if len(t.Pairs) == 0 {
		s.line(cell{plain, "  Neither took any action."})
	}
	for _, pair := range t.Pairs {
		s.line(cell{bold, "  " + pair.Kind}, cell{plain, "  " + strings.Join(remarks(pair), "; ")})
		if pair.Unjudged != "" && len(pair.Findings) == 0 {
			inBrief(s, pair)
			continue
		}
		fields(s, pair)
		for _, column := range pair.Change {
			if column.Changed && column.Before != "" && column.After != "" {
				s.line(cell{faint, "      " + column.Name + " went from " + column.Before + " to " + column.After})
			}
		}
	}
}

// inBrief keeps what was not judged, such as audit rows, from burying what was.
func inBrief(s *sheet, pair view.Pair) {
	var values []string
	for _, field := range pair.Fields {
		human, agent := sides(field)
		values = append(values, field.Name+"="+text.Clip(text.PrintableLine(cmp.Or(agent, human)), maxColumn))
	}
	s.block("      ", faint, text.Clip(strings.Join(values, " "), maxLine))
}

func remarks(pair view.Pair) []string {
	var all []string
	switch {
	case pair.Human == nil:
		all = append(all, "only the agent")
	case pair.Agent == nil:
		all = append(all, "only the human")
	}
	if pair.Agent != nil {
		all = append(all, pair.Agent.Remarks...)
	}
	if pair.Unjudged != "" {
		all = append(all, "not judged: "+pair.Unjudged)
	}
	return all
}

// fields marks with ! each field that a finding is about.
func fields(s *sheet, pair view.Pair) {
	nameWidth, humanWidth, besideAny := 0, len("human"), false
	for _, field := range pair.Fields {
		nameWidth = max(nameWidth, widthOf(field.Name))
		if human, agent := sides(field); fits(human) && fits(agent) {
			humanWidth, besideAny = max(humanWidth, widthOf(human)), true
		}
	}
	margin := pad("", len("    ! ")+nameWidth+2)
	if besideAny {
		s.line(cell{faint, margin + pad("human", humanWidth+2) + "agent"})
	}
	for _, field := range pair.Fields {
		mark, look := "      ", plain
		if field.Differs {
			mark, look = "    ! ", red
		}
		name := mark + pad(field.Name, nameWidth+2)
		human, agent := sides(field)
		if fits(human) && fits(agent) {
			s.line(cell{look, name + pad(cmp.Or(human, "-"), humanWidth+2) + cmp.Or(agent, "-")})
			continue
		}
		s.line(cell{look, name})
		s.block("        human | ", look, human)
		s.block("        agent | ", look, agent)
	}
}

// sides puts the two texts of a word diff together again.
func sides(field view.Field) (human, agent string) {
	var left, right strings.Builder
	for _, span := range field.Words {
		if span.Only != "agent" {
			left.WriteString(span.Text)
		}
		if span.Only != "human" {
			right.WriteString(span.Text)
		}
	}
	return field.Human + left.String(), field.Agent + right.String()
}

func fits(text string) bool { return !strings.ContainsAny(text, "\n\t") && widthOf(text) <= maxColumn }
