// Package stripetest stands in for Stripe's test mode in this project's own tests.
package stripetest

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/recorder/internal/services/stripe"
)

// Key is the only key that a stand-in accepts.
const Key = "sk_test_standin"

// A StandIn is an empty test account on loopback. It keeps objects and idempotency keys until the test ends.
type StandIn struct {
	// URL is the value for stripe.url.
	URL string

	mu       sync.Mutex
	requests []string
}

// Start skips the test where PostgreSQL is not installed.
func Start(t testing.TB) *StandIn {
	t.Helper()
	db := pgtest.New(t)
	config, err := db.Server.Config(db.Name)
	if err != nil {
		t.Fatal(err)
	}
	store, err := stripe.NewStore(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(store.Close)

	s, account := &StandIn{}, store.StandIn(Key)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r.Method+" "+r.URL.Path)
		s.mu.Unlock()
		account.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Requests lists what has arrived so far, each as in "POST /v1/refunds".
func (s *StandIn) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}
