package pull

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"
	"golang.org/x/time/rate"
)

// token is in every product's credentials.
const token = "MadeUpForTheTests0123456789"

var credentials = map[string]string{
	"STRIPE_READ_KEY": "rk_live_" + token, "INTERCOM_TOKEN": token,
	"ZENDESK_SUBDOMAIN": "acme", "ZENDESK_EMAIL": "admin@acme.example", "ZENDESK_API_TOKEN": token,
}

// today is the stand-ins' present, until a test moves it.
var today = time.Date(2026, 6, 30, 12, 0, 0, 0, time.UTC)

func daysAgo(n int) time.Time { return today.AddDate(0, 0, -n) }

type object = map[string]any

// A standIn plays one product on loopback, with pages of two objects.
type standIn struct {
	t       *testing.T
	product string
	origin  *url.URL
	env     map[string]string

	mu       sync.Mutex
	now      time.Time
	lists    map[string][]object
	answer   func(*standIn, *http.Request) (status int, reply any)
	requests []string
	waits    []time.Duration
	// before sees each request first, with its number, and reports whether it has dealt with it.
	before func(n int, w http.ResponseWriter, r *http.Request) bool
}

func newStandIn(t *testing.T, product string) *standIn {
	s := &standIn{t: t, product: product, now: today, lists: map[string][]object{}, env: map[string]string{}}
	map[string]func(*standIn){"stripe": playStripe, "zendesk": playZendesk, "intercom": playIntercom}[product](s)
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.origin = must(url.Parse(server.URL))
	return s
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.Method != http.MethodGet && s.product+r.Method+r.URL.Path != "intercomPOST/conversations/search" {
		s.t.Errorf("the stand-in saw %s %s", r.Method, r.URL)
	}
	s.requests = append(s.requests, r.URL.RequestURI())
	if s.before != nil && s.before(len(s.requests), w, r) {
		return
	}
	status, reply := s.answer(s, r)
	w.WriteHeader(status)
	_, _ = w.Write(must(json.MarshalIndent(reply, "", "  ")))
}

// misbehave lets one request in three through, and fails the others in each way that a network or a busy API does.
func misbehave() func(int, http.ResponseWriter, *http.Request) bool {
	tries, failures := map[string]int{}, 0
	return func(_ int, w http.ResponseWriter, r *http.Request) bool {
		if tries[r.URL.String()]++; tries[r.URL.String()]%3 == 0 {
			return false
		}
		switch failures++; failures % 5 {
		case 0:
			w.WriteHeader(http.StatusTooManyRequests)
		case 1:
			panic(http.ErrAbortHandler)
		case 2:
			w.Header().Set("Content-Length", "1000")
			_, _ = io.WriteString(w, `{"data": []}`)
		case 3:
			_, _ = io.WriteString(w, `{"data": [{"id": "cut`)
		default:
			http.Error(w, "<html>Bad gateway</html>", http.StatusBadGateway)
		}
		return true
	}
}

// refuse answers the requests whose address holds a text.
func refuse(text string, status int, body string) func(int, http.ResponseWriter, *http.Request) bool {
	return func(_ int, w http.ResponseWriter, r *http.Request) bool {
		if strings.Contains(r.URL.String(), text) {
			http.Error(w, body, status)
			return true
		}
		return false
	}
}

func (s *standIn) with(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (s *standIn) intercept(before func(int, http.ResponseWriter, *http.Request) bool) {
	s.with(func() { s.before, s.requests = before, nil })
}

func (s *standIn) asked(text string) (count int) {
	s.with(func() {
		count = len(slices.DeleteFunc(slices.Clone(s.requests), func(r string) bool { return !strings.Contains(r, text) }))
	})
	return count
}

func (s *standIn) getenv(name string) string {
	if value, set := s.env[name]; set {
		return value
	}
	return credentials[name]
}

// connect aims the product at the stand-in, and takes the waiting out.
func (s *standIn) connect() product {
	from := must(products[s.product](s.getenv))
	c := from.client()
	c.origin, c.base.Proxy, c.limiter = *s.origin, nil, rate.NewLimiter(rate.Inf, 1)
	c.sleep = func(ctx context.Context, wait time.Duration) error {
		s.with(func() { s.waits = append(s.waits, wait) })
		return ctx.Err()
	}
	if z, ok := from.(*zendesk); ok {
		z.exports = c.limiter
	}
	return from
}

// try pulls, and checks that the credentials are in nothing that it leaves or says.
func (s *standIn) try(ctx context.Context, dir string, since time.Time) (Summary, error) {
	s.t.Helper()
	var log, progress bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})))
	options := Options{Product: s.product, Dir: dir, Since: since, Progress: func(line string) { progress.WriteString(line) }}
	from := s.connect()
	summary, err := (&puller{Options: options, from: from, now: func() time.Time { return s.now }}).run(ctx)
	all := fmt.Sprint(summary, err, &log, &progress, contents(dir, true))
	for _, secret := range slices.Concat(from.client().secrets, []string{token[len(token)-6:]}) {
		if strings.Contains(all, secret) {
			s.t.Errorf("the credential shows in: %s", all)
		}
	}
	return summary, err
}

func (s *standIn) pull(dir string, since time.Time) Summary {
	s.t.Helper()
	summary, err := s.try(s.t.Context(), dir, since)
	if err != nil {
		s.t.Fatal(err)
	}
	return summary
}

// pageOf gives two objects from an offset, and the next offset or nothing.
func pageOf(all []object, offset string) (items []object, next string) {
	from, _ := strconv.Atoi(offset)
	if from+2 < len(all) {
		return all[from : from+2], strconv.Itoa(from + 2)
	}
	return append([]object{}, all[min(from, len(all)):]...), ""
}

func where(all []object, keep func(object) bool) []object {
	return slices.DeleteFunc(slices.Clone(all), func(o object) bool { return !keep(o) })
}

func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

// contents gives a folder's files by name, each with its lines sorted.
func contents(dir string, hiddenToo bool) map[string][]string {
	all := map[string][]string{}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if name := must(filepath.Rel(dir, path)); err == nil && !entry.IsDir() && (hiddenToo || name[0] != '.') {
			all[name] = slices.Sorted(strings.Lines(string(must(os.ReadFile(path)))))
		}
		return nil
	})
	return all
}

// stored gives one field of each object in a file, sorted.
func stored(dir, file, field string) string {
	var values []string
	for _, line := range contents(dir, false)[file+extension] {
		values = append(values, gjson.Get(line, field).String())
	}
	return strings.Join(slices.Sorted(slices.Values(values)), " ")
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func mentions(t *testing.T, value any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(value), part) {
			t.Errorf("%q is not in: %v", part, value)
		}
	}
}
