package stripe

import (
	"strings"
	"time"

	sdk "github.com/stripe/stripe-go/v76"

	"github.com/replaydiff/replaydiff/recorder"
)

var disputeRoutes = []route{
	{pattern: "GET /v1/disputes", kind: disputes, verb: "list", serve: listByPayment},
	{pattern: "GET /v1/disputes/{id}", kind: disputes, verb: "retrieve", serve: retrieveDispute},
	{pattern: "GET /v1/charges/{id}/dispute", kind: disputes, verb: "retrieve", serve: retrieveDispute},
	disputeRoute("POST /v1/disputes/{id}", actionDisputeUpdate, updateDispute),
	disputeRoute("POST /v1/charges/{id}/dispute", actionDisputeUpdate, updateDispute),
	disputeRoute("POST /v1/disputes/{id}/close", actionDisputeClose, closeDispute),
	disputeRoute("POST /v1/charges/{id}/dispute/close", actionDisputeClose, closeDispute),
}

func disputeRoute(pattern, actionKind string, serve handler) route {
	describe := func(before *view, r *request, _ object) []recorder.Action {
		target := disputeInPath(r)
		if dispute := before.disputeFor(target); dispute != nil {
			target = before.disputeTarget(dispute)
		}
		return action(actionKind, r.params.with(target))
	}
	return route{pattern: pattern, kind: disputes, serve: serve, describe: describe}
}

// rewindDispute hides the answer until it was given, and the outcome until it was known.
func rewindDispute(dispute object, at time.Time) object {
	responded := happened(dispute, "responded", at)
	status := sdk.DisputeStatusNeedsResponse
	switch {
	case happened(dispute, "closed", at):
		status = sdk.DisputeStatus(strings.ToLower(dispute.text("status")))
	case responded:
		status = sdk.DisputeStatusUnderReview
	}
	if isInquiry(dispute) && !happened(dispute, "closed", at) {
		status = "warning_" + status
	}
	evidence := map[string]any{}
	if responded {
		evidence = dispute.child("evidence").with(nil)
	}
	return dispute.without("responded", "closed").with(object{
		"status":               string(status),
		"is_charge_refundable": status == sdk.DisputeStatusWon || strings.HasPrefix(string(status), "warning_"),
		"balance_transactions": []any{},
		"evidence":             evidence,
		"evidence_details":     evidenceDetails(dispute, responded, responded),
	})
}

// isInquiry reports whether the bank only asks about the charge, which can then still be refunded.
func isInquiry(dispute object) bool {
	return strings.HasPrefix(strings.ToLower(dispute.text("status")), "warning_") ||
		dispute.child("payment_method_details").child("card")["case_type"] == "inquiry"
}

func evidenceDetails(dispute object, given, submitted bool) map[string]any {
	count := int64(0)
	if submitted {
		count = 1
	}
	return map[string]any{
		"due_by":       dispute.child("evidence_details")["due_by"],
		"has_evidence": given, "past_due": false, "submission_count": number(count),
	}
}

// disputeOf returns a charge's latest dispute without its derived fields, or nil.
func (v *view) disputeOf(charge string) object {
	return v.newest(every(disputes).where("charge", charge))
}

// disputeFor finds the dispute that fields name, directly or through its payment.
func (v *view) disputeFor(fields object) object {
	if fields.has("dispute") {
		return v.get(disputes, fields.text("dispute"))
	}
	return v.get(disputes, v.disputeOf(v.chargeFor(fields).id()).id())
}

func disputeInPath(r *request) object {
	if strings.HasPrefix(r.path, "/v1/charges/") {
		return object{"charge": r.id()}
	}
	return object{"dispute": r.id()}
}

func (v *view) disputeTarget(dispute object) object {
	customer := v.get(charges, dispute.text("charge")).only("customer")
	return dispute.only("charge", "amount", "currency").with(customer).with(object{"dispute": dispute.id()})
}

func retrieveDispute(v *view, r *request) (object, error) {
	if dispute := v.disputeFor(disputeInPath(r)); dispute != nil {
		return dispute, nil
	}
	return nil, notFound(disputes, r.id())
}

func updateDispute(v *view, r *request) (object, error) {
	dispute, err := retrieveDispute(v, r)
	if err != nil {
		return nil, err
	}
	dispute = dispute.updated(r.params.only("evidence", "metadata"))
	if !r.params.has("evidence") && !r.params.flag("submit") {
		return v.put(disputes, dispute), nil
	}
	if err := awaitsResponse(dispute); err != nil {
		return nil, err
	}
	submit := r.params["submit"] != false // Stripe submits unless told not to
	dispute["evidence_details"] = evidenceDetails(dispute, len(dispute.child("evidence")) > 0, submit)
	if submit && isInquiry(dispute) {
		dispute["status"] = string(sdk.DisputeStatusWarningUnderReview)
	} else if submit {
		dispute["status"] = string(sdk.DisputeStatusUnderReview)
	}
	return v.put(disputes, dispute), nil
}

func closeDispute(v *view, r *request) (object, error) {
	dispute, err := retrieveDispute(v, r)
	if err == nil {
		err = awaitsResponse(dispute)
	}
	if err != nil {
		return nil, err
	}
	return v.put(disputes, dispute.with(object{"status": string(sdk.DisputeStatusLost)})), nil
}

func awaitsResponse(dispute object) error {
	switch sdk.DisputeStatus(dispute.text("status")) {
	case sdk.DisputeStatusNeedsResponse, sdk.DisputeStatusWarningNeedsResponse:
		return nil
	case sdk.DisputeStatusUnderReview, sdk.DisputeStatusWarningUnderReview:
		return invalid("", "", "This dispute is already under review.")
	}
	return invalid("", "", "This dispute is already closed.")
}
