package main

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/text"
)

// progress is a bar on a terminal, and a plain line for each tenth of the work elsewhere.
type progress struct {
	out                  io.Writer
	bar                  *progressbar.ProgressBar
	total, done, matches int
}

func newProgress(out io.Writer) *progress { return &progress{out: out} }

func (p *progress) step(line string) { fmt.Fprintln(p.out, text.PrintableLine(line)) }

func (p *progress) start(total int) {
	p.total = total
	if file, ok := p.out.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		p.bar = progressbar.NewOptions(total,
			progressbar.OptionSetWriter(p.out),
			progressbar.OptionSetDescription("Replaying"),
			progressbar.OptionSetWidth(24),
			progressbar.OptionShowCount(),
			progressbar.OptionThrottle(80*time.Millisecond),
			progressbar.OptionSetRenderBlankState(true),
		)
	}
}

func (p *progress) add(verdict differ.Verdict) {
	p.done++
	if verdict == differ.Match {
		p.matches++
	}
	if p.bar != nil {
		p.bar.Describe(fmt.Sprintf("Replaying, %d to read", p.done-p.matches))
		_ = p.bar.Add(1) // a bar that cannot be drawn is no reason to stop
	} else if p.done*10/p.total > (p.done-1)*10/p.total {
		fmt.Fprintf(p.out, "Replayed %d of %d, %d to read\n", p.done, p.total, p.done-p.matches)
	}
}

func (p *progress) end() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
