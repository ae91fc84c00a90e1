package stripe

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	sdk "github.com/stripe/stripe-go/v76"
	"github.com/stripe/stripe-go/v76/client"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/journal"
)

const apiKey = "sk_test_madeup"

// day is noon on a day of March 2026. Most tests play on the 10th.
func day(n int) time.Time { return time.Date(2026, 3, n, 12, 0, 0, 0, time.UTC) }

// shopHistory shows today's state, as users' tables do.
var shopHistory = [][2]string{
	{"charges", `
		{"id": "ch_1", "amount": 4700, "currency": "EUR", "customer": "cus_ann", "created": "2026-03-01T13:00:00+01:00",
		 "payment_intent": "pi_1", "invoice": "in_1", "metadata": {"order": 88}, "note": "refunded by Joe",
		 "status": "refunded", "refunded": true, "amount_refunded": 4700}
		{"id": "ch_2", "amount": 9000.00, "currency": "eur", "customer": "cus_ann", "created": "2026-03-02T12:00:00+00:00"}
		{"id": "ch_3", "amount": 1200, "currency": "jpy", "customer": "cus_bo", "created": "2026-03-03T12:00:00Z", "disputed": true}
		{"id": "ch_4", "amount": 500, "currency": "eur", "customer": "cus_cy", "created": "2026-03-10T12:00:00.000001Z"}
		{"id": null, "amount": null, "currency": null, "created": null}`},
	{"refunds", `
		{"id": "re_1", "payment_intent": "pi_1", "amount": 4700, "created": "2026-03-10T12:00:00.25Z"}
		{"id": null, "charge": "ch_2", "amount": 500, "created": "2026-03-04T12:00:00Z"}
		{"id": null, "charge": "ch_2", "amount": 500, "created": "2026-03-04T12:00:00Z"}
		{"id": "re_failed", "charge": "ch_2", "amount": 8000, "created": "2026-03-05T12:00:00Z", "status": "failed"}`},
	{"disputes", `
		{"id": "dp_1", "charge": "ch_3", "reason": "fraudulent", "status": "won", "evidence": {"uncategorized_text": "signed for"},
		 "created": "2026-03-08T12:00:00Z", "responded": "2026-03-12T12:00:00Z", "closed": "2026-03-20T12:00:00Z"}`},
	{"customers", `{"id": "cus_ann", "email": "Ann@example.com", "name": "Ann", "balance": -500, "created": "2026-03-15T12:00:00Z"}`},
	{"subscriptions", `
		{"id": "sub_1", "customer": "cus_ann", "created": 1767225600, "status": "canceled", "cancel_at_period_end": false,
		 "canceled_at": "2026-03-11T12:00:00Z", "current_period_end": "2026-04-01T00:00:00Z"}`},
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func rows(text string) iter.Seq2[recorder.Fields, error] {
	return func(yield func(recorder.Fields, error) bool) {
		for decoder := json.NewDecoder(strings.NewReader(text)); decoder.More(); {
			var row recorder.Fields
			if err := decoder.Decode(&row); !yield(row, err) {
				return
			}
		}
	}
}

func fields(text string) recorder.Fields {
	var f recorder.Fields
	err := f.UnmarshalJSON([]byte(text))
	return must(f, err)
}

func emptyStore(t testing.TB) *Store {
	db := pgtest.New(t)
	store := must(NewStore(t.Context(), must(db.Server.Config(db.Name))))
	t.Cleanup(store.Close)
	return store
}

func shop(t testing.TB) *Store {
	store := emptyStore(t)
	for _, resource := range shopHistory {
		must(store.Load(t.Context(), resource[0], rows(resource[1])))
	}
	return store
}

// A trial is the real client, pointed at an account.
type trial struct {
	*client.API
	t       testing.TB
	account *Account
	url     string
}

func open(t testing.TB, store *Store, at time.Time) trial {
	account := store.Account(journal.New(at), apiKey)
	server := httptest.NewServer(account)
	t.Cleanup(server.Close)
	backends := sdk.NewBackendsWithConfig(&sdk.BackendConfig{
		URL: &server.URL, HTTPClient: server.Client(),
		MaxNetworkRetries: sdk.Int64(0), LeveledLogger: &sdk.LeveledLogger{Level: sdk.LevelNull},
	})
	return trial{API: client.New(apiKey, backends), t: t, account: account, url: server.URL}
}

// call sends a hand-written request, such as "POST /v1/refunds", with pairs of headers.
func (tr trial) call(line, body string, headers ...string) (int, object) {
	method, path, _ := strings.Cut(line, " ")
	r := must(http.NewRequestWithContext(tr.t.Context(), method, tr.url+path, strings.NewReader(body)))
	r.SetBasicAuth(apiKey, "")
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		panic(err)
	}
	defer response.Body.Close()
	return response.StatusCode, object(fields(string(must(io.ReadAll(response.Body)))))
}

func (tr trial) recording() recorder.Recording { return must(tr.account.journal.Recording()) }

// did checks the actions, each written as its status, its kind and its fields in JSON.
func (tr trial) did(want ...string) {
	tr.t.Helper()
	var got []string
	for _, a := range tr.recording().Actions {
		got = append(got, fmt.Sprintf("%s %s %s", a.Status, a.Kind, must(json.Marshal(a.Fields))))
	}
	equal(tr.t, "actions", got, want)
}

// refusal writes the client's error as "status code param".
func refusal[T any](_ T, err error) string {
	e, ok := errors.AsType[*sdk.Error](err)
	if !ok {
		return fmt.Sprint("no refusal: ", err)
	}
	return strings.Join(strings.Fields(fmt.Sprintf("%d %s %s", e.HTTPStatusCode, e.Code, e.Param)), " ")
}

func ids(list object) string {
	var found []string
	for _, item := range list["data"].([]any) {
		found = append(found, object(item.(map[string]any)).id())
	}
	return strings.Join(found, " ")
}

// manyCharges has four charges for each customer, ten seconds apart from the start of 2025.
func manyCharges(count int) iter.Seq2[recorder.Fields, error] {
	return func(yield func(recorder.Fields, error) bool) {
		for i := range int64(count) {
			if !yield(recorder.Fields{
				"id": fmt.Sprint("ch_", i), "amount": number(1000 + i%5000), "currency": "eur",
				"customer": fmt.Sprint("cus_", i/4), "created": number(1735689600 + i*10),
			}, nil) {
				return
			}
		}
	}
}

// BenchmarkCase shows that a case's cost does not follow the history's size.
func BenchmarkCase(b *testing.B) {
	for _, size := range []int{1_000, 100_000, 1_000_000} {
		b.Run(fmt.Sprint(size, " charges"), func(b *testing.B) {
			store, started := emptyStore(b), time.Now()
			must(store.Load(b.Context(), "charges", manyCharges(size)))
			loading := time.Since(started)
			tr := open(b, store, day(10))
			for b.Loop() {
				tr.account.written = overlay{}
				must(tr.Charges.Get("ch_40", nil))
				equal(b, "charges", len(tr.Charges.List(&sdk.ChargeListParams{Customer: new("cus_10")}).ChargeList().Data), 4)
				must(tr.Refunds.New(&sdk.RefundParams{Charge: new("ch_40")}))
			}
			b.ReportMetric(loading.Seconds(), "s/load")
		})
	}
}
