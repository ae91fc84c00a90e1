package stripe

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	sdk "github.com/stripe/stripe-go/v76"
	"golang.org/x/time/rate"
)

const realKey = "sk_test_real"

// unhurried is an upstream on loopback that neither paces requests nor sleeps between retries.
func unhurried(t *testing.T, handler http.Handler) *Upstream {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	upstream := must(NewUpstream(realKey, server.URL))
	upstream.transport.limiter.SetLimit(rate.Inf)
	upstream.backend.(*sdk.BackendImplementation).SetNetworkRetriesSleep(false)
	return upstream
}

func TestOnlyTestKeysAreAccepted(t *testing.T) {
	const nowhere = "http://127.0.0.1:0"
	for key, want := range map[string]string{
		"sk_live_s3cret": "a live key", "rk_live_s3cret": "a live key", "sk_org_s3cret": "an organisation key",
		"sk_org_test_s3cret": "an organisation key", "pk_test_s3cret": "not a secret test key", "sk_test_": "not a secret test key",
		"sk_test_s3cret\n": "not a secret test key", " sk_test_s3cret": "not a secret test key", "": "not a secret test key",
	} {
		if _, err := NewUpstream(key, nowhere); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%q: got %v, want %q and no key", key, err, want)
		}
	}
	must(NewUpstream("rk_test_s3cret", nowhere))
	if _, err := NewUpstream(realKey, "localhost:12111"); err == nil || !strings.HasPrefix(err.Error(), "stripe.url") {
		t.Errorf("an address without a scheme: got %v", err)
	}
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// On a simulated clock, and with no socket.
func TestWorkersShareTheRateLimitAndBackOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var (
			mu    sync.Mutex
			sent  []time.Time
			tries = map[string][]time.Time{}
		)
		upstream := must(NewUpstream(realKey, "http://127.0.0.1:0"))
		upstream.transport.next = roundTripFunc(func(r *http.Request) (*http.Response, error) {
			mu.Lock()
			defer mu.Unlock()
			key, w := r.Header.Get("Idempotency-Key"), httptest.NewRecorder()
			sent, tries[key] = append(sent, time.Now()), append(tries[key], time.Now())
			if len(tries[key]) < 4 {
				WriteError(w, http.StatusTooManyRequests, "Slow down.")
			} else {
				reply{result: object{"id": "cus_1"}}.write(w)
			}
			return w.Result(), nil
		})
		var workers sync.WaitGroup
		for range 30 {
			workers.Go(func() { must(upstream.api.Customers.New(&sdk.CustomerParams{})) })
		}
		workers.Wait()
		equal(t, "keys and sends", []int{len(tries), len(sent)}, []int{30, 120})
		for i := 25; i < len(sent); i++ {
			equal(t, "26 requests take over a second", sent[i].Sub(sent[i-25]) > time.Second, true)
		}
		for _, at := range tries {
			equal(t, "the third pause has grown", at[3].Sub(at[2]) > 1500*time.Millisecond, true)
		}
	})
}

// refundThrough refunds ch_1 in test mode. The upstream is the stand-in, but for refunds.
func refundThrough(t *testing.T, store *Store, standIn http.Handler, refunds http.HandlerFunc) (trial, int, object) {
	mux := http.NewServeMux()
	mux.Handle("/", standIn)
	mux.Handle("POST /v1/refunds", refunds)
	store.Use(unhurried(t, mux))
	tr := open(t, store, day(10))
	status, reply := tr.call("POST /v1/refunds", "charge=ch_1")
	return tr, status, reply
}

func TestLostReplyIsRetriedUnderItsKey(t *testing.T) {
	standIn, sends := emptyStore(t).StandIn(realKey), make(chan bool, 2*maxRetries)
	tr, status, _ := refundThrough(t, shop(t), standIn, func(w http.ResponseWriter, r *http.Request) {
		if sends <- true; len(sends) < 4 {
			standIn.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		standIn.ServeHTTP(w, r)
	})
	equal(t, "status and sends", []int{status, len(sends)}, []int{200, 4})
	tr.did("applied " + fullRefund)
}

func TestUpstreamTroubleIsAFaultAndShowsNoKey(t *testing.T) {
	store, standIn := shop(t), emptyStore(t).StandIn(realKey)
	for status, want := range map[int]string{401: "stripe.key is valid", 429: "Try again later", 500: "Try again later", 302: "no refund"} {
		tr, got, reply := refundThrough(t, store, standIn, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/v1/customers")
			WriteError(w, status, "No luck with "+realKey)
		})
		recording, err := tr.account.journal.Recording()
		if got != 500 || err == nil || !strings.Contains(err.Error(), want) || len(recording.Actions) > 0 {
			t.Fatalf("upstream %d: got %d, %v, %v; want 500, %q and no action", status, got, err, recording.Actions, want)
		}
		if seen := string(must(json.Marshal([]any{reply, recording, err.Error()}))); strings.Contains(seen, realKey) {
			t.Errorf("the key is in %s", seen)
		}
	}
}
