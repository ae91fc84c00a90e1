// Package console lays a run out for a terminal.
package console

import (
	"io"
	"os"
	"strings"

	"github.com/rivo/uniseg"
	"golang.org/x/term"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/reports/internal/view"
)

// A style is an SGR parameter. It only ever stresses what the words already say.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "1;31"
	green  style = "1;32"
	yellow style = "1;33"
)

var toneStyles = map[view.Tone]style{view.Stop: red, view.Unknown: yellow, view.Review: yellow, view.Clear: green}

// labelStyles is by verdict or severity.
var labelStyles = map[string]style{"critical": red, "error": red, "differs": red, "major": yellow, "invalid": yellow, "match": green}

// A cell is a stretch of one line.
type cell struct {
	style style
	text  string
}

// A sheet gathers lines. All text goes through line, which keeps it from acting on the terminal.
type sheet struct {
	out    io.Writer
	colour bool
	text   strings.Builder
}

func newSheet(out io.Writer) *sheet {
	file, isFile := out.(*os.File)
	wanted := os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return &sheet{out: out, colour: wanted && isFile && term.IsTerminal(int(file.Fd()))}
}

func (s *sheet) flush() error {
	_, err := io.WriteString(s.out, s.text.String())
	return err
}

func (s *sheet) line(cells ...cell) {
	var line strings.Builder
	for _, c := range cells {
		text := strings.ReplaceAll(text.Printable(c.text), "\n", `\n`)
		if s.colour && c.style != plain {
			text = "\x1b[" + string(c.style) + "m" + text + "\x1b[0m"
		}
		line.WriteString(text)
	}
	s.text.WriteString(strings.TrimRight(line.String(), " ") + "\n")
}

// gap leaves a blank line between sections.
func (s *sheet) gap() {
	if s.text.Len() > 0 {
		s.line()
	}
}

func (s *sheet) heading(look style, text string) {
	s.gap()
	s.line(cell{look, text})
}

// block keeps a text's lines, each behind the margin so that none can pass for ours.
func (s *sheet) block(margin string, look style, text string) {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		s.line(cell{plain, margin}, cell{look, strings.TrimRight(line, "\r\n")})
	}
}

// facts lines values up behind their names.
func (s *sheet) facts(margin string, facts []view.Fact) {
	width := 0
	for _, fact := range facts {
		width = max(width, widthOf(fact.Name))
	}
	for _, fact := range facts {
		s.line(cell{plain, margin}, cell{faint, pad(fact.Name, width+2)}, cell{plain, text.PrintableLine(fact.Value)})
	}
}

func widthOf(line string) int { return uniseg.StringWidth(text.Printable(line)) }

func pad(text string, width int) string {
	return text + strings.Repeat(" ", max(0, width-widthOf(text)))
}
