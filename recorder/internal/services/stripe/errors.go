package stripe

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	sdk "github.com/stripe/stripe-go/v76"
)

// invalid is Stripe's usual refusal. The code and the parameter may be empty.
func invalid(code sdk.ErrorCode, param, format string, args ...any) *sdk.Error {
	err := &sdk.Error{
		HTTPStatusCode: http.StatusBadRequest,
		Type:           sdk.ErrorTypeInvalidRequest,
		Code:           code,
		Param:          param,
		Msg:            fmt.Sprintf(format, args...),
	}
	if code != "" {
		err.DocURL = "https://stripe.com/docs/error-codes/" + strings.ReplaceAll(string(code), "_", "-")
	}
	return err
}

func withStatus(status int, err *sdk.Error) *sdk.Error {
	err.HTTPStatusCode = status
	return err
}

// WriteError answers in Stripe's shape, and records nothing.
func WriteError(w http.ResponseWriter, status int, message string) {
	reply{refusal: errorFor(status, message)}.write(w)
}

// errorFor has the type and the code that Stripe gives a status.
func errorFor(status int, message string) *sdk.Error {
	var code sdk.ErrorCode
	if status == http.StatusTooManyRequests {
		code = sdk.ErrorCodeRateLimit
	}
	err := withStatus(status, invalid(code, "", "%s", message))
	switch {
	case status == http.StatusPaymentRequired:
		err.Type = sdk.ErrorTypeCard
	case status >= http.StatusInternalServerError:
		err.Type = sdk.ErrorTypeAPI
	}
	return err
}

func noSuch(k kind, id, param string) *sdk.Error {
	err := invalid(sdk.ErrorCodeResourceMissing, param, "No such %s: '%.255s'", k, id)
	if !k.couldHave(id) {
		err.Err = errNoID
	}
	return err
}

var errNoID = errors.New("no object of that kind could have the id")

// isMalformed reports whether a request was refused for its form, whatever the account holds.
func isMalformed(r *request, refusal *sdk.Error) bool {
	return r.malformed || refusal.Code == sdk.ErrorCodeParameterMissing || errors.Is(refusal.Err, errNoID)
}

func notFound(k kind, id string) *sdk.Error {
	return withStatus(http.StatusNotFound, noSuch(k, id, cmp.Or(pathParams[k], "id")))
}

// pathParams are what Stripe's errors call the id in a path, where that is not "id".
var pathParams = map[kind]string{intents: "intent"}

func missing(param string) *sdk.Error {
	return invalid(sdk.ErrorCodeParameterMissing, param, "Missing required param: %s.", param)
}

func idempotencyError(format string, args ...any) *sdk.Error {
	err := invalid("", "", format, args...)
	err.Type = sdk.ErrorTypeIdempotency
	return err
}

func internalError() *sdk.Error {
	return errorFor(http.StatusInternalServerError, "replaydiff's Stripe broke down. This is no fault of the agent's.")
}
