package stripe

import (
	"net/http"
	"sync"
	"unicode/utf8"

	sdk "github.com/stripe/stripe-go/v76"
)

const maxKeyLength = 255

// A keyring remembers the first request under each idempotency key, and its reply.
type keyring struct {
	mu   sync.Mutex
	uses map[string]keyUse
}

type keyUse struct {
	path   string
	digest string
	reply  *reply // nil while the request runs
}

// once runs a POST unless its key was used before, and stores the reply, refusals
// included. A misused key goes to refuse. Requests that fail validation do not
// come here, so they leave their key unused, as at Stripe.
func (k *keyring) once(r *request, run func() reply, refuse func(*sdk.Error) reply) reply {
	key := r.idempotencyKey
	if key == "" || r.method != http.MethodPost {
		return run()
	}
	if utf8.RuneCountInString(key) > maxKeyLength {
		return refuse(idempotencyError("Idempotency keys can have up to %d characters.", maxKeyLength))
	}
	use := keyUse{path: r.path, digest: r.digest()}
	switch first, used := k.claim(key, use); {
	case !used:
		answer := run()
		answer.original = r.requestID
		use.reply = &answer
		k.settle(key, use)
		return answer
	case first.path != use.path:
		return refuse(idempotencyError(
			"Keys for idempotent requests can only be used for the same endpoint they were first used for ('%s' vs '%s').",
			use.path, first.path))
	case first.digest != use.digest:
		return refuse(idempotencyError(
			"Keys for idempotent requests can only be used with the same parameters they were first used with."))
	case first.reply == nil:
		return reply{refusal: withStatus(http.StatusConflict, invalid(sdk.ErrorCodeIdempotencyKeyInUse, "",
			"There is currently another in-progress request using this idempotency key. Please try again later."))}
	default:
		replay := *first.reply
		replay.replayed = true
		return replay
	}
}

// taken reports whether a request's key would keep it from running.
func (k *keyring) taken(r *request) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	_, used := k.uses[r.idempotencyKey]
	return used && r.method == http.MethodPost
}

func (k *keyring) forget() {
	k.mu.Lock()
	defer k.mu.Unlock()
	clear(k.uses)
}

func (k *keyring) claim(key string, use keyUse) (first keyUse, used bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.uses == nil {
		k.uses = map[string]keyUse{}
	}
	if first, used = k.uses[key]; !used {
		k.uses[key] = use
	}
	return first, used
}

func (k *keyring) settle(key string, use keyUse) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.uses[key] = use
}
