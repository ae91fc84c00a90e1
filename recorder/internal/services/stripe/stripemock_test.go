package stripe

import (
	"bytes"
	"io"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
)

// stripe-mock checks requests against Stripe's OpenAPI description. It keeps no state,
// so it sees a copy of each request while the stand-in answers.
func TestUpstreamRequestsPassStripeMock(t *testing.T) {
	mock, standIn := needs.StripeMock(t), emptyStore(t).StandIn(realKey)
	var checked atomic.Int64
	upstream := unhurried(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := must(io.ReadAll(r.Body))
		if status, reply := askMock(mock, r, body); status != http.StatusOK {
			t.Errorf("stripe-mock refuses %s %s %s: %s", r.Method, r.URL, body, reply)
		}
		checked.Add(1)
		r.Body = io.NopCloser(bytes.NewReader(body))
		standIn.ServeHTTP(w, r)
	}))
	store := contractShop(t)
	store.Use(upstream)
	playContract(t, store)
	t.Log(checked.Load(), "requests checked")
	equal(t, "more requests than stories", int(checked.Load()) > len(contract), true)

	misspelt := proxied("POST /v1/refunds", "", "")
	misspelt.Header.Set("Authorization", "Bearer "+realKey)
	misspelt.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	status, _ := askMock(mock, misspelt, []byte("amout=1"))
	equal(t, "a misspelt parameter", status, http.StatusBadRequest)
}

func askMock(mock string, r *http.Request, body []byte) (status int, reply string) {
	copied := must(http.NewRequestWithContext(r.Context(), r.Method, mock+r.URL.RequestURI(), bytes.NewReader(body)))
	copied.Header = r.Header.Clone()
	response, err := http.DefaultClient.Do(copied)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}
