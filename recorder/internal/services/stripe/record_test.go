package stripe

import (
	"slices"
	"strings"
	"testing"

	actionkinds "github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/recorder/internal/services/stripe/spec"
)

func TestMalformedRequestsAreMarked(t *testing.T) {
	store := shop(t)
	for _, c := range []struct {
		line, body string
		malformed  bool
	}{
		{"POST /v1/refunds", "amount=5", true},
		{"POST /v1/refunds", "charge_id=ch_1", true},
		{"POST /v1/refunds", "charge=ch_1&amount=47.00", true},
		{"POST /v1/refunds", "charge=ch_1&reason=broken", true},
		{"POST /v1/refunds", "charge=undefined", true},
		{"POST /v1/refunds", "charge=cus_ann", true},
		{"POST /v1/refunds", "payment_intent=1042", true},
		{"POST /v1/disputes/None/close", "", true},
		{"POST /v1/customers/cus_ann/balance_transactions", "amount=-5", true},
		{"POST /v1/customers/cus_ann", "name=" + strings.Repeat("x", maxText+1), true},
		{"POST /v1/refunds", "charge=ch_999", false},
		{"POST /v1/refunds", "charge=ch_3", false},
		{"POST /v1/refunds", "charge=ch_1&amount=99999999", false},
	} {
		tr := open(t, store, day(10))
		tr.call(c.line, c.body)
		if a := tr.recording().Actions[0]; a.Refusal == "" || a.Malformed != c.malformed {
			t.Errorf("%s %.40s: refused with %q, malformed is %v", c.line, c.body, a.Refusal, a.Malformed)
		}
	}
}

func TestAnActionSaysWhatItsTargetImplies(t *testing.T) {
	store := shop(t)
	for _, c := range []struct{ line, body, want string }{
		{"DELETE /v1/subscriptions/sub_1", "", `{"current_period_end": 1775001600}`},
		{"POST /v1/customers/cus_ann", "balance=5", `{"balance": 0}`},
		{"POST /v1/charges/ch_3/capture", "", `{"amount": 1200}`},
	} {
		tr := open(t, store, day(10))
		tr.call(c.line, c.body)
		equal(t, c.line, tr.recording().Actions[0].Implied, fields(c.want))
	}
}

// A new route, or a new version of the SDK, must not bring a parameter that nobody has thought about.
func TestEveryParameterOfAWriteIsATermOrKnownNotToBe(t *testing.T) {
	// These name the target, have no default to compare with, or only label and present.
	harmless := strings.Fields(`expand metadata description memo reason cancellation_reason cancellation_details evidence
		amount currency charge customer payment_intent invoice lines refund refunds refund_amount credit_amount email_type
		source payment_method payment_method_data confirmation_token client_secret mandate mandate_data off_session
		address email name business_name individual_name phone shipping preferred_locales invoice_prefix next_invoice_sequence
		tax tax_id_data validate receipt_email statement_descriptor statement_descriptor_suffix fraud_details level3 radar_options
		automatic_payment_methods payment_method_types allowed_payment_method_types excluded_payment_method_types
		payment_method_configuration confirmation_method error_on_requires_action return_url use_stripe_sdk
		nickname code footer id customer_account amount_details hooks payment_details card bank_account
		default_alipay_account default_bank_account default_card`)
	for _, r := range routes {
		if strings.HasPrefix(r.pattern, "GET") || r.verb == verbPreview {
			continue
		}
		name := map[kind]string{subscriptions: actionCancel, disputes: actionDisputeUpdate}[r.kind]
		if name == "" {
			name = "stripe." + string(r.kind) + "." + r.verb
		}
		for param := range spec.Of(r.pattern).Fields {
			_, isTerm := actionkinds.Of(name).Term(param)
			if !isTerm && !slices.Contains(harmless, param) && !strings.HasPrefix(param, "cancel_at") {
				t.Errorf("%s takes %s: add it to the terms in internal/kinds, or to this list", r.pattern, param)
			}
		}
	}
}
