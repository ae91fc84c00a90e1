package stripe

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/recorder"
)

func TestBadRequests(t *testing.T) {
	tr := open(t, shop(t), day(10))
	for _, c := range []struct {
		line, body  string
		status      int
		code, param string
	}{
		{"POST /v1/refunds", "charge=ch_1&amout=1", 400, "parameter_unknown", "amout"},
		{"POST /v1/refunds", "charge=ch_1&amount=47.00", 400, "parameter_invalid_integer", "amount"},
		{"POST /v1/refunds", "charge=ch_1&amount=", 400, "parameter_invalid_empty", "amount"},
		{"POST /v1/refunds", "charge=ch_1&amount[x]=1", 400, "", "amount"},
		{"POST /v1/refunds", "charge=ch_1&metadata[a]=" + strings.Repeat("x", 501), 400, "", "metadata"},
		{"POST /v1/refunds", "charge=ch_1&expand[5000]=charge", 400, "", "expand"},
		{"POST /v1/refunds", "charge=ch_1&x=" + strings.Repeat("x", maxRequestBytes), 413, "", ""},
		{"POST /v1/disputes/dp_1", "evidence[plea]=x", 400, "parameter_unknown", "evidence[plea]"},
		{"POST /v1/customers/cus_ann/balance_transactions", "amount=-1", 400, "parameter_missing", "currency"},
		{"GET /v1/refunds?customer=cus_ann", "", 400, "parameter_unknown", "customer"},
		{"GET /v1/charges?starting_after=ch_4", "", 400, "resource_missing", "starting_after"},
		{"GET /v1/charges?expand[]=customer", "", 400, "", ""},
		{"GET /v1/charges?expand[]=data.refunds.data.charge.customer", "", 400, "property_expansion_max_depth", ""},
		{"GET /v1/charges/search?query=email:'a'", "", 400, "", "query"},
		{"GET /v1/charges/%00%ff", "", 404, "resource_missing", "id"},
		{"GET /v1/charges/ch_1/refunds/re_failed", "", 404, "resource_missing", "id"},
	} {
		status, body := tr.call(c.line, c.body)
		e := body.child("error")
		equal(t, c.line, []any{status, e.text("code"), e.text("param")}, []any{c.status, c.code, c.param})
	}
	equal(t, "refunded", must(tr.Charges.Get("ch_1", nil)).AmountRefunded, 0)
	equal(t, "problems", len(tr.recording().Problems), 0)
}

func TestWrongKey(t *testing.T) {
	tr := open(t, shop(t), day(10))
	status, _ := tr.call("POST /v1/refunds", "charge=ch_1", "Authorization", "Bearer sk_test_other")
	equal(t, "status", status, 401)
	tr.did("refused " + fullRefund)
}

func TestADeleteIsMarkedAsIgnoringItsKey(t *testing.T) {
	tr := open(t, shop(t), day(10))
	tr.call("DELETE /v1/customers/cus_ann", "")
	equal(t, "code", tr.recording().Events[0].Code, recorder.KeyIgnored)
}

func TestEventsHoldNoAPIKey(t *testing.T) {
	tr := open(t, shop(t), day(10))
	_, refund := tr.call("POST /v1/refunds", "charge=ch_1&amount=5&metadata[by]="+apiKey, "Idempotency-Key", "op-1")
	event := tr.recording().Events[0]
	equal(t, "event", event, recorder.Event{
		Millis: event.Millis, Wire: recorder.WireStripe, Summary: "POST /v1/refunds", Outcome: "200",
		Detail: fields(`{"id": "` + refund.id() + `", "idempotency_key": "op-1", "write": true, "kind": "refund",
			"status": 200, "replayed": false, "digest": "` + object(event.Detail).text("digest") + `",
			"parameters": {"charge": "ch_1", "amount": 5, "metadata": {"by": "[API key]"}}}`),
	})
	if text := string(must(json.Marshal(tr.recording()))); strings.Contains(text, apiKey) {
		t.Errorf("the key is in %s", text)
	}
}

func TestUnservedEndpointsAreBlocked(t *testing.T) {
	tr := open(t, emptyStore(t), day(10))
	equal(t, "reply", refusal(tr.Invoices.Pay("in_1", nil)), "404")
	for _, line := range []string{"POST /v1/invoices/in_abc/pay", "GET /v1/checkout/sessions/cs_A1", "GET /v1/invoices/search?query=a"} {
		tr.call(line, "")
	}
	var got []string
	for _, problem := range tr.recording().Problems {
		got = append(got, string(problem.Code)+" "+problem.Subject)
	}
	equal(t, "problems", got, []string{
		"blocked POST /v1/invoices/{id}/pay", "blocked GET /v1/checkout/sessions/{id}", "blocked GET /v1/invoices/search",
	})
}

func TestUnreadableHistoryIsAFault(t *testing.T) {
	store := shop(t)
	tr := open(t, store, day(10))
	store.Close()
	status, _ := tr.call("POST /v1/refunds", "charge=ch_1")
	if recording, err := tr.account.journal.Recording(); status != 500 || err == nil || len(recording.Actions) > 0 {
		t.Errorf("got %d, %v, %v; want 500, a fault and no action", status, err, recording.Actions)
	}
}

// No write may pass unrecorded, whatever is wrong with it.
func TestEveryWriteIsAnAction(t *testing.T) {
	tr := open(t, shop(t), day(10))
	for _, route := range routes {
		for _, id := range []string{"ch_1", "pi_1", "cus_ann", "dp_1", "sub_1", "re_failed", "nothing"} {
			before := len(tr.recording().Actions)
			line := strings.ReplaceAll(route.pattern, "{id}", id)
			tr.call(line, "")
			onlyReads := strings.HasPrefix(line, "GET") || line == "POST /v1/invoices/create_preview"
			equal(t, line+" is an action", len(tr.recording().Actions) > before, !onlyReads)
		}
	}
}

func TestAReadKeepsItsReplyWithoutSecrets(t *testing.T) {
	tr := open(t, shop(t), day(10))
	_, refund := tr.call("POST /v1/refunds", "charge=ch_1&amount=5&metadata[by]="+apiKey+"&metadata[token]=hunter2")
	tr.call("GET /v1/refunds/"+refund.id(), "")
	kept := fields(object(tr.recording().Events[1].Detail).text("reply"))
	equal(t, "amount", kept["amount"], any(json.Number("5")))
	equal(t, "metadata", kept["metadata"], any(map[string]any{"by": "[API key]", "token": "[withheld]"}))
}
