package pull

import (
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

func TestTheTransportSendsNoWrite(t *testing.T) {
	eachProduct(t, func(t *testing.T, s *standIn, _ string) {
		transport := s.connect().client()
		for _, method := range []string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
			for _, path := range []string{"", "/v1/refunds", "/conversations/1/reply", "/conversations/search/../1/reply"} {
				response, err := transport.RoundTrip(must(http.NewRequestWithContext(t.Context(), method, s.origin.String()+path, nil)))
				if err == nil {
					_ = response.Body.Close()
					t.Errorf("%s %s was sent", method, path)
				}
			}
		}
		equal(t, "requests", s.asked(""), 0)
	})
}

func TestARedirectToAnotherHostIsNotFollowed(t *testing.T) {
	eachProduct(t, func(t *testing.T, s *standIn, dir string) {
		other := newStandIn(t, s.product)
		s.intercept(func(_ int, w http.ResponseWriter, r *http.Request) bool {
			http.Redirect(w, r, other.origin.String()+r.URL.Path, http.StatusTemporaryRedirect)
			return true
		})
		_, err := s.try(t.Context(), dir, time.Time{})
		mentions(t, err, other.origin.Host)
		equal(t, "requests", []int{s.asked(""), other.asked("")}, []int{1, 0})
	})
}

func TestARateLimitIsWaitedOutAsAsked(t *testing.T) {
	later := today.Add(42 * time.Second)
	for _, header := range [][2]string{
		{"Retry-After", "42"}, {"Retry-After", later.Format(http.TimeFormat)},
		{"Ratelimit-Reset", "42"}, {"X-RateLimit-Reset", strconv.FormatInt(later.Unix(), 10)},
	} {
		s := newStandIn(t, "intercom")
		s.intercept(func(n int, w http.ResponseWriter, _ *http.Request) bool {
			if n == 2 {
				w.Header().Set("Date", today.Format(http.TimeFormat))
				w.Header().Set(header[0], header[1])
				w.WriteHeader(http.StatusTooManyRequests)
			}
			return n == 2
		})
		s.pull(t.TempDir(), time.Time{})
		equal(t, header[0], s.waits, []time.Duration{42 * time.Second})
	}
}

func TestAnOutageEndsThePull(t *testing.T) {
	for status, tries := range map[int]int{http.StatusBadGateway: 7, http.StatusTooManyRequests: 30, http.StatusConflict: 1} {
		s := newStandIn(t, "stripe")
		s.intercept(refuse("charges", status, `{"error": {"message": "you sent rk_live_`+token+`"}}`))
		if _, err := s.try(t.Context(), t.TempDir(), time.Time{}); !hasStatus(err, status) || usererr.Remedy(err) == "" {
			t.Errorf("%d: got %v", status, err)
		}
		equal(t, "tries", s.asked("charges"), tries)
	}
}

func TestACredentialPastedIntoTheDataIsNotStored(t *testing.T) {
	s, dir := newStandIn(t, "zendesk"), t.TempDir()
	s.with(func() { s.lists["tickets"][0]["subject"] = "Use " + token })
	s.pull(dir, time.Time{})
	mentions(t, stored(dir, "tickets", "subject"), "Use "+hidden)
}

func FuzzAskedWait(f *testing.F) {
	for _, seed := range []string{"1", "-1", "NaN", "1e300", "0.5", "Tue, 30 Jun 2026 12:00:00 GMT"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		if wait := askedWait(&http.Response{Header: http.Header{"Retry-After": {value}}}, today); wait < 0 {
			t.Errorf("%q gives %s", value, wait)
		}
	})
}
