package model

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/replaydiff/replaydiff/recorder"
)

// counting answers each call with its number.
func counting() http.HandlerFunc {
	var calls atomic.Int64
	return func(w http.ResponseWriter, _ *http.Request) { complete(w, fmt.Sprint(calls.Add(1))) }
}

func (r rig) ask(text string) string {
	return gjson.Get(r.say(text).Body.String(), "choices.0.message.content").String()
}

func in(mode Mode, options Options) Options {
	options.Mode = mode
	return options
}

func TestRepliesAreKeptApartByCaseTrialAndOccurrence(t *testing.T) {
	options := behind(t, counting())
	trials := []Trial{{Case: "a", Number: 1}, {Case: "a", Number: 2}, {Case: "A", Number: 1}, {Case: "../a", Number: 1}}
	for _, step := range []struct {
		mode Mode
		want string
	}{{Record, "1 2 3 4 5 6 7 8"}, {Live, "9 10 11 12 13 14 15 16"}, {Replay, "1 2 3 4 5 6 7 8"}, {Record, "1 2 3 4 5 6 7 8"}} {
		var got []string
		for _, trial := range trials {
			r := begin(t, in(step.mode, options), trial)
			got = append(got, r.ask("Hello"), r.ask("Hello"))
		}
		if strings.Join(got, " ") != step.want {
			t.Errorf("%s: got %q, want %s", step.mode, got, step.want)
		}
	}
	files, _ := filepath.Glob(filepath.Join(options.Cache, "*", "trial-*", "*"))
	if len(files) != 8 {
		t.Fatalf("the cache holds %q, want 8 files", files)
	}
	info, err := os.Stat(files[0])
	check(t, err)
	if text, _ := os.ReadFile(files[0]); info.Mode().Perm() != 0o600 || strings.Contains(string(text), realKey) {
		t.Errorf("mode %v:\n%s", info.Mode(), text)
	}
}

func TestOnlyARestartMayAskMoreOftenThanWasRecorded(t *testing.T) {
	options := behind(t, counting())
	begin(t, options, Trial{}).ask("Hello")
	for restarts, want := range map[bool]string{true: "11", false: "1"} {
		r := begin(t, in(Replay, options), Trial{Restarts: restarts})
		if got := r.ask("Hello") + r.ask("Hello"); got != want {
			t.Errorf("restarts %t: got %q, want %q", restarts, got, want)
		}
	}
}

func TestFailuresAreNotCached(t *testing.T) {
	var calls atomic.Int64
	options := behind(t, func(w http.ResponseWriter, _ *http.Request) {
		switch calls.Add(1) {
		case 1:
			w.WriteHeader(http.StatusTooManyRequests)
		case 2:
			w.Header().Set("Content-Type", "text/event-stream")
			_, _ = io.WriteString(w, `data: {"choices": [{"delta": {"content": "Half of"}}]}`)
		default:
			complete(w, "at last")
		}
	})
	r := begin(t, options, Trial{})
	for range 3 {
		r.ask("Hello")
	}
	if got, problems := begin(t, in(Replay, options), Trial{}).ask("Hello"), r.end().Problems; got != "at last" || len(problems) > 0 {
		t.Errorf("got %q and %v", got, problems)
	}
}

func TestWhatHitsAndWhatMisses(t *testing.T) {
	unix := func(d time.Duration) string { return fmt.Sprint(caseMoment.Add(d).Unix()) }
	for _, test := range []struct{ reason, recorded, replayed, miss string }{
		{"the database's clock ticks", "2024-05-01 11:00:00.4+02", "2024-05-01 11:00:03.91+02", ""},
		{"also in a zone that is not named", "2024-05-01T11:00:01", "2024-05-01T11:00:02", ""},
		{"Stripe's clock ticks", `{"created":` + unix(0) + "}", `{"created":` + unix(2*time.Second) + "}", ""},
		{"ports and keys are made up", "one at 127.0.0.1:1", "two at 127.0.0.1:2", ""},
		{"folders are temporary", "/tmp/replaydiff-case-12/state", "/tmp/replaydiff-case-345/state", ""},
		{"requests to Stripe are numbered", "[req_00000000000003] No such charge", "[req_00000000000004] No such charge", ""},
		{"an earlier time is data", "2024-05-01T08:59:58Z", "2024-05-01T08:59:59Z", `it was "2024-05-01T08:59:58Z" and is now "2024-05-01T08:59:59Z"`},
		{"so is a later one", unix(time.Hour), unix(2 * time.Hour), "first differs at messages[0].content"},
		{"the place is quoted", strings.Repeat("a", 99) + "b", strings.Repeat("a", 99) + "c", `is now "…` + strings.Repeat("a", 30) + `c"`},
	} {
		t.Run(test.reason, func(t *testing.T) {
			options := behind(t, counting())
			made := func(key, address string) Trial {
				return Trial{Secrets: map[string]string{"key": key}, Addresses: map[string]string{"gateway": address}}
			}
			begin(t, options, made("one", "127.0.0.1:1")).ask(test.recorded)
			r := begin(t, in(Replay, options), made("two", "127.0.0.1:2"))
			if got := r.ask(test.replayed); test.miss != "" {
				wantProblem(t, r.end(), recorder.AgentError, test.miss)
			} else if got != "1" {
				t.Errorf("it missed: %v", r.end().Problems)
			}
		})
	}
}

func TestARecordedReplyMayQuoteTheRealClock(t *testing.T) {
	options, lastWeek := behind(t, counting()), time.Now().AddDate(0, 0, -7)
	then, now := lastWeek.Add(time.Second).Format(time.RFC3339), time.Now().Add(-time.Hour)
	r := begin(t, options, Trial{})
	r.stabilizer.clock.started = lastWeek
	r.ask("It is " + then)
	r.ask("You said " + then)

	r = begin(t, in(Replay, options), Trial{})
	r.stabilizer.clock.started = now
	if got := r.ask("It is "+now.Format(time.RFC3339)) + r.ask("You said "+then); got != "12" {
		t.Errorf("got %q and %v", got, r.end().Problems)
	}
}

func TestAnUnreadableFileStopsTheRun(t *testing.T) {
	for content, want := range map[string]string{`{"format": 2}`: "Upgrade replaydiff", "<<<<<<< HEAD": "Delete the file"} {
		options := behind(t, counting())
		begin(t, options, Trial{}).ask("Hello")
		files, _ := filepath.Glob(filepath.Join(options.Cache, "7", "trial-1", "*"))
		check(t, os.WriteFile(files[0], []byte(content), 0o600))
		r := begin(t, options, Trial{})
		r.ask("Hello")
		if _, err := r.trial.Journal.Recording(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", content, err, want)
		}
	}
}
