package review

import (
	"bytes"
	"context"
	"log/slog"
	"net/http"
	"os"
	"reflect"
	"time"

	"github.com/replaydiff/replaydiff/reports"
)

// summaryDelay is how long the run folder's reports may lag behind a decision.
const summaryDelay = 2 * time.Second

// currentPage reads the run folder anew, as a drill or an audit may have ended since the last time.
func (s *Server) currentPage() ([]byte, error) {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	run, err := reports.Open(s.run.Dir)
	if err != nil {
		return nil, err
	}
	if !reflect.DeepEqual(run.Rules, s.run.Rules) || !reflect.DeepEqual(run.Summary, s.run.Summary) { // judged again, or resumed
		file, err := openFile(s.file.path, run)
		if err != nil {
			return nil, err
		}
		s.run, s.file = run, file
	}
	var page bytes.Buffer
	err = run.WritePage(&page, true)
	return page.Bytes(), err
}

// onOneRun keeps the run from being read anew during a request.
func (s *Server) onOneRun(handle http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.reloading.RLock()
		defer s.reloading.RUnlock()
		handle(w, r)
	}
}

// keepReportsCurrent renders the run folder again whenever the baseline has changed, and a last time when ctx ends.
func keepReportsCurrent(ctx context.Context, dir, baseline string, rendered []byte) {
	for ended := false; !ended; {
		select {
		case <-ctx.Done():
			ended = true
		case <-time.After(summaryDelay):
		}
		now, _ := os.ReadFile(baseline) // one that cannot be read decides nothing
		if bytes.Equal(now, rendered) {
			continue
		}
		rendered = now
		run, err := reports.Open(dir)
		if err == nil {
			err = run.UseBaseline(baseline)
		}
		if err != nil {
			slog.WarnContext(ctx, "the run's reports do not show the latest decisions", "error", err)
		}
	}
}
