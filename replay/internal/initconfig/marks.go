package initconfig

import (
	"fmt"
	"os"
	"strings"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

const mark = "# FILL IN:"

func markLine(todo string) string { return mark + " " + text.PrintableLine(todo) }

// Marked lists the marked lines of a config, each as "file:line: what to do".
func Marked(file, text string) []string {
	var marked []string
	for i, line := range strings.Split(text, "\n") {
		if task, ok := strings.CutPrefix(strings.TrimSpace(line), mark); ok {
			marked = append(marked, fmt.Sprintf("%s:%d: %s", file, i+1, strings.TrimSpace(task)))
		}
	}
	return marked
}

// RefuseMarked fails for a config that still has a marked line.
func RefuseMarked(file string) error {
	text, _ := os.ReadFile(file) // whoever loads the config explains why it cannot be read
	marked := Marked(file, string(text))
	if len(marked) == 0 {
		return nil
	}
	return usererr.New("the config still has lines marked FILL IN").At(file).
		Fix("  %s\nSettle each, and delete its line", strings.Join(marked, "\n  "))
}
