package stripe

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	sdk "github.com/stripe/stripe-go/v76"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/services/stripe/form"
	"github.com/replaydiff/replaydiff/recorder/internal/services/stripe/spec"
)

// samples calls try with a form for each parameter, with each of its allowed words, and with its required neighbours.
func (s *jsonSchema) samples(key string, try func(pairs, key string, s *jsonSchema)) {
	for _, alternative := range s.AnyOf {
		alternative.samples(key, try)
	}
	switch {
	case s.Items != nil:
		s.Items.samples(key+"[0]", try)
	case s.Properties != nil:
		for name, property := range s.Properties {
			property.samples(nested(key, name), func(pairs, inner string, leaf *jsonSchema) { try(s.least(key, name)+"&"+pairs, inner, leaf) })
		}
	case s.Type != "" && s.Type != "object":
		for _, word := range append(slices.Clip(s.Enum), nil)[:max(len(s.Enum), 1)] {
			try(key+"="+s.word(key, word), key, s)
		}
	}
}

func nested(key, name string) string {
	if key == "" {
		return name
	}
	return key + "[" + name + "]"
}

func (s *jsonSchema) word(key string, word any) string {
	switch {
	case word != nil:
		return fmt.Sprint(word)
	case strings.HasSuffix(strings.TrimSuffix(key, "]"), "currency"):
		return "eur"
	case s.Type == "boolean":
		return "true"
	}
	return "1"
}

// least is the shortest form that a schema allows, without one of its fields.
func (s *jsonSchema) least(key, except string) string {
	switch {
	case s.AnyOf != nil:
		return s.AnyOf[0].least(key, "")
	case s.Items != nil:
		return s.Items.least(key+"[0]", "")
	case s.Type != "object":
		return key + "=" + s.word(key, append(slices.Clip(s.Enum), nil)[0])
	}
	var pairs []string
	for _, name := range s.Required {
		if name != except {
			pairs = append(pairs, cmp.Or(s.Properties[name].least(nested(key, name), ""), nested(key, name)+"="))
		}
	}
	return strings.Join(pairs, "&")
}

func TestEveryParameterIsTakenOrRefusedAsStripeDescribes(t *testing.T) {
	all, taken, refused := descriptions(t), 0, 0
	for i, d := range all {
		for _, r := range routes {
			s := d.parameters(r.pattern)
			if s == nil {
				continue
			}
			expect := func(pairs string, good bool) {
				_, refusal := decode(must(form.Parse(pairs)), spec.Of(r.pattern), d.Info.Version)
				if (refusal == nil) != good {
					t.Errorf("%s, %s with %s: %v", d.Info.Version, r.pattern, pairs, refusal)
				}
				*map[bool]*int{true: &taken, false: &refused}[good]++
			}
			expect(s.least("", "")+"&made_up=1", false)
			s.samples("", func(pairs, key string, leaf *jsonSchema) {
				expect(pairs, true)
				listed := !slices.ContainsFunc(strings.FieldsFunc(key, func(c rune) bool { return c == '[' || c == ']' }), unlisted.MatchString)
				closed := len(leaf.Enum) > 1 && !leaf.OpenEnum || leaf.Type == "integer" || leaf.Type == "boolean"
				if i == len(all)-1 && listed && closed && strings.Count(key, "[") < 4 {
					expect(pairs+"&"+key+"=made_up", false)
				}
			})
			if i == len(all)-1 {
				for _, name := range removedParameters(all[:i], r.pattern, s) {
					expect(s.least("", "")+"&"+name+"=1", false)
				}
			}
		}
	}
	t.Log(taken, "taken,", refused, "refused")
}

// No description of 2023-10-16 is at hand, so stripe-go's types stand for it.
func TestParametersOfStripeGoV76AreTaken(t *testing.T) {
	for pattern, params := range map[string]any{
		"POST /v1/refunds": sdk.RefundParams{}, "POST /v1/credit_notes": sdk.CreditNoteParams{}, "GET /v1/invoices": sdk.InvoiceListParams{},
		"GET /v1/invoices/upcoming": sdk.InvoiceUpcomingParams{}, "POST /v1/customers": sdk.CustomerParams{},
		"POST /v1/coupons": sdk.CouponParams{}, "POST /v1/invoices": sdk.InvoiceParams{}, "POST /v1/invoiceitems": sdk.InvoiceItemParams{},
		"POST /v1/promotion_codes": sdk.PromotionCodeParams{}, "POST /v1/payment_intents": sdk.PaymentIntentParams{},
		"POST /v1/subscriptions/{id}": sdk.SubscriptionParams{}, "DELETE /v1/subscriptions/{id}": sdk.SubscriptionCancelParams{},
	} {
		// stripe-go has one type for creating, reading and updating.
		elsewhere := strings.Fields(`client_secret default_source backdate_start_date billing_cycle_anchor_config currency customer
			trial_period_days metadata`)
		for _, name := range slices.Sorted(maps.Keys(fieldsOf(reflect.TypeOf(params), "form"))) {
			if !spec.Of(pattern).Field(name).In(sdk.APIVersion) && !slices.Contains(elsewhere, name) {
				t.Errorf("%s refuses %s", pattern, name)
			}
		}
	}
}

func TestStripesOwnRefusals(t *testing.T) {
	store := billingShop(t)
	for _, c := range []struct{ line, version, want string }{
		{"POST /v1/refunds?charge=ch_a&currency=eur", "", "400 parameter_unknown currency"},
		{"POST /v1/refunds?charge=ch_a&reverse_transfer=true", "", "400"},
		{"POST /v1/refunds?charge=ch_a&reason=sorry", "", "400 reason"},
		{"POST /v1/refunds?charge=ch_x", "", "404 resource_missing id"},
		{"GET /v1/payment_intents/pi_x", "", "404 resource_missing intent"},
		{"POST /v1/customers/cus_a/balance_transactions?amount=-1&currency=abc", "", "400 currency"},
		{"POST /v1/subscriptions/sub_a?cancel_at=1", "", "400 cancel_at"},
		{"POST /v1/subscriptions/sub_a?cancellation_details[why]=x", "", "400 parameter_unknown cancellation_details[why]"},
		{"POST /v1/subscriptions/sub_a?pause_collection[resumes_at]=1999999999", "", "400 parameter_missing pause_collection[behavior]"},
		{"POST /v1/subscriptions/sub_a?coupon=TEN", "2025-02-24.acacia", "200"},
		{"POST /v1/subscriptions/sub_a?coupon=TEN", "2025-03-31.basil", "400 parameter_unknown coupon"},
		{"GET /v1/invoices/in_paid?expand[]=payment_intent", "2025-03-31.basil", "400"},
		{"GET /v1/invoices/upcoming?customer=cus_a", "2025-03-31.basil", "404"},
	} {
		tr := open(t, store, day(16))
		status, reply := tr.call(c.line, "", "Stripe-Version", c.version)
		got := strings.Fields(fmt.Sprint(status, " ", reply.child("error").text("code"), " ", reply.child("error").text("param")))
		equal(t, c.line, strings.Join(got, " "), c.want)
		equal(t, c.line+": the agent's own mistake is no gap of ours", tr.recording().Problems, []recorder.Problem(nil))
	}
	tr := open(t, store, day(16))
	_, hold := tr.call("POST /v1/payment_intents", "amount=500&currency=eur&payment_method=pm_a&capture_method=manual&confirm=true")
	status, _ := tr.call("POST /v1/refunds", "payment_intent="+hold.id())
	equal(t, "a refund of a hold", status, http.StatusBadRequest)
}

func TestHeadersOfAReplay(t *testing.T) {
	tr := open(t, shop(t), day(10))
	params := &sdk.RefundParams{Charge: new("ch_1"), Params: sdk.Params{IdempotencyKey: new("k")}}
	first, again := must(tr.Refunds.New(params)).LastResponse, must(tr.Refunds.New(params)).LastResponse.Header
	equal(t, "headers", []string{again.Get("Original-Request"), again.Get("Stripe-Version"), again.Get("Stripe-Should-Retry")},
		[]string{first.RequestID, sdk.APIVersion, "false"})
}

func removedParameters(older []*description, pattern string, newest *jsonSchema) (names []string) {
	for _, d := range older {
		for name := range cmp.Or(d.parameters(pattern), newest).Properties {
			if newest.Properties[name] == nil {
				names = append(names, name)
			}
		}
	}
	return names
}
