package pull

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

// A refusal is a reply with an error's status.
type refusal struct {
	status  int
	message string
	// wait is how long the product asks us to stay away.
	wait time.Duration
}

func (r refusal) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%d %s: %s", r.status, http.StatusText(r.status), text.Clip(r.message, 300)), ": ")
}

func hasStatus(err error, statuses ...int) bool {
	r, ok := errors.AsType[refusal](err)
	return ok && slices.Contains(statuses, r.status)
}

// isPassing reports whether trying again may help.
func isPassing(err error) bool {
	if r, ok := errors.AsType[refusal](err); ok {
		return r.status >= http.StatusInternalServerError || r.status == http.StatusTooManyRequests || r.status == http.StatusRequestTimeout
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return !untrusted
}

// askedWait reads Retry-After, as seconds or a date, or else the time at which the limit is reset, as seconds or a Unix time.
func askedWait(response *http.Response, now time.Time) time.Duration {
	header := response.Header
	asked := header.Get("Retry-After")
	if response.StatusCode == http.StatusTooManyRequests {
		asked = cmp.Or(asked, header.Get("RateLimit-Reset"), header.Get("X-RateLimit-Reset"))
	}
	if theirs, err := http.ParseTime(header.Get("Date")); err == nil {
		now = theirs
	}
	if date, err := http.ParseTime(asked); err == nil {
		return max(date.Sub(now), 0)
	}
	seconds, err := strconv.ParseFloat(asked, 64)
	if seconds > 1e9 {
		seconds -= float64(now.Unix())
	}
	if err != nil || !(seconds > 0) {
		return 0
	}
	return time.Duration(min(seconds, 1e6) * float64(time.Second))
}

// partOfKey matches what Stripe quotes of a key.
var partOfKey = regexp.MustCompile(`[rs]k_(live|test)_[\w*]+`)

// messageIn knows the errors of Stripe, Intercom and Zendesk.
func messageIn(reply string) string {
	for _, path := range []string{"error.message", "errors.0.message", "description", "error.title", "error"} {
		if message := gjson.Get(reply, path); message.Type == gjson.String {
			return partOfKey.ReplaceAllString(message.Str, hidden)
		}
	}
	return ""
}

// explain words an error for the user. It is the last to see one, so it also takes out the credentials.
func (c *client) explain(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, refused := errors.AsType[refusal](err)
	switch {
	case untrusted:
		err = usererr.New("%s: %w", c.origin.Host, err).Fix("If a proxy stands between, name its certificate in SSL_CERT_FILE.")
	case hasStatus(err, http.StatusUnauthorized):
		err = c.refused("was refused")
	case hasStatus(err, http.StatusForbidden):
		err = c.refused(fmt.Sprintf("may not read this (%v)", err))
	case refused && usererr.Remedy(err) == "":
		err = usererr.New("%s answered %w", c.origin.Host, err).Fix("Check %s, or try again later.", c.variables)
	}
	if clean := c.scrub(err.Error()); clean != err.Error() {
		return errors.New(clean)
	}
	return err
}

func (c *client) refused(how string) error {
	return usererr.New("at %s, the credential in %s %s", c.origin.Host, c.variables, how).Fix("%s", c.remedy)
}
