package review_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheRunsSummaryFollowsTheDecisions(t *testing.T) {
	s := serveSample(t)
	asksToRead := func() bool {
		summary, err := os.ReadFile(filepath.Join(s.run.Dir, "summary.md"))
		check(t, err)
		return strings.Contains(string(summary), "Mark 1 matching case as read")
	}
	before := asksToRead()
	s.patch(t, editOf(put(s.drafts["match"])), http.StatusOK, "")
	s.stop()
	if after := asksToRead(); !before || after {
		t.Errorf("summary.md asks to read the match: %t before it was read, and %t after", before, after)
	}
}
