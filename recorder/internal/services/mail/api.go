package mail

import (
	"net/http"
	"regexp"
	"slices"

	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
)

type provider struct {
	hosts []string
	paths *regexp.Regexp
	// keyVariable is the usual name of its key, and madeUpKey has the form that its SDKs check for.
	keyVariable, madeUpKey string

	// read returns the mails that a request asks for.
	read func(request) []message
	// answer also refuses a request with an invalid message, as the provider would.
	answer func(w http.ResponseWriter, r request, messages []message)
	reject func(w http.ResponseWriter, status int, reason string)
	// partial reports whether the sound messages of a request are sent although others are refused.
	partial func(request) bool
	// idempotent means that it honours Idempotency-Key.
	idempotent bool
}

var providers = []*provider{sendGrid, postmark, resend, mailgun}

type request struct {
	*http.Request
	body []byte
}

func find(r *http.Request) *provider {
	for _, p := range providers {
		if r.Method == http.MethodPost && slices.Contains(p.hosts, httpproxy.Host(r)) && p.paths.MatchString(r.URL.Path) {
			return p
		}
	}
	return nil
}

// apiKeys holds made-up keys, since the SDKs will not start without one.
func apiKeys() map[string]string {
	env := map[string]string{}
	for _, p := range providers {
		env[p.keyVariable] = p.madeUpKey
	}
	return env
}

type object = map[string]any
