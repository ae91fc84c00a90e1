package app

import (
	"fmt"
	"strings"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
)

// How much of a process's output, and how many of the things that it was refused, a message shows.
const (
	maxLines     = 20
	maxLineBytes = 300
	maxRefused   = 5
)

// A failure is a process that does not work, with what may tell why.
type failure struct {
	cause   usererr.Error
	output  string
	refused []recorder.Problem
}

func (in *Instance) fail(p process, remedy, format string, args ...any) error {
	return failure{cause: usererr.New(format, args...).At(in.cfg.Place(p.Key())).Fix("%s", remedy), output: p.run.Output()}
}

func (f failure) Unwrap() error { return f.cause }

func (f failure) Error() string {
	var message strings.Builder
	message.WriteString(f.cause.Error() + ".\n")
	for _, problem := range f.refused[:min(len(f.refused), maxRefused)] {
		message.WriteString(text.Printable(problem.Message) + "\n")
	}
	lines := strings.FieldsFunc(f.output, func(r rune) bool { return r == '\n' || r == '\r' })
	if len(lines) == 0 {
		return message.String() + "It printed nothing"
	}
	message.WriteString("Its last output:")
	for _, line := range lines[max(len(lines)-maxLines, 0):] {
		fmt.Fprintf(&message, "\n  %.*s", maxLineBytes, text.Printable(line))
	}
	return message.String()
}
