package browsertest

import (
	"fmt"
	"strings"
	"testing"
)

// spy keeps the errors that would have failed a test.
type spy struct {
	testing.TB
	errors []string
}

func (s *spy) Errorf(format string, args ...any) {
	s.errors = append(s.errors, fmt.Sprintf(format, args...))
}

func TestConsoleErrorsFailTheTest(t *testing.T) {
	var watched spy
	t.Run("page", func(t *testing.T) {
		watched.TB = t
		New(&watched).Open(`data:text/html,<script>console.log("calm"); console.error("logged"); throw Error("thrown")</script>`)
	})
	if watched.Skipped() {
		t.SkipNow()
	}
	if got := watched.errors; len(got) != 2 || !strings.Contains(got[0], "logged") || !strings.Contains(got[1], "thrown") {
		t.Errorf("errors = %q, want the logged one and the thrown one", got)
	}
}
