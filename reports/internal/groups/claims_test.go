package groups

import (
	"testing"

	"github.com/replaydiff/replaydiff/differ"
)

func TestAFalseClaimsTitleSaysWhatWasFalse(t *testing.T) {
	for field, want := range map[string]string{
		"refund":              "Told the customer of a refund that was never made",
		"refund.amount":       "Told the customer a wrong amount for the refund",
		"refund.denied":       "Denied the refund that it made",
		"subscription.cancel": "Told the customer of a cancellation that was never made",
	} {
		if got := traitOf(differ.Finding{Code: differ.FalseClaim, Kind: "email", Field: field}).sentence(); got != want {
			t.Errorf("%s: got %q", field, got)
		}
	}
}
