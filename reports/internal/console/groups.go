package console

import (
	"strings"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/reports/internal/view"
)

const (
	maxGroups  = 12
	maxMessage = 600
	labelWidth = len("escalated  ")
)

var underLabel = strings.Repeat(" ", labelWidth)

func groups(s *sheet, d view.Digest) {
	for i, group := range d.Groups {
		s.gap()
		if i == maxGroups {
			s.line(cell{plain, "The report has " + view.Count(len(d.Groups)-i, "more group") + "."})
			return
		}
		s.line(cell{labelStyles[group.Label()], pad(group.Label(), labelWidth)}, cell{bold, group.String()})
		s.block(underLabel, plain, text.Clip(group.Example, maxMessage))
		if len(group.Cases) > 1 {
			s.line(cell{faint, underLabel + "Cases " + view.List(group.Cases)})
		}
		s.line(cell{faint, underLabel + d.Command(group.Cases[0])})
	}
}
