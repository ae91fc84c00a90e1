package stripe

import (
	"regexp"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/recorder"
)

//go:generate go test -run TestFactsAreCurrent -update

// A route is one endpoint. Its parameters are in package spec.
type route struct {
	// pattern is the method and the path, with {id} for each id.
	pattern string
	// kind is what the endpoint returns, alone or in a list.
	kind kind
	// verb is "list", "search", "retrieve", or what a write is called in its action's kind.
	verb   string
	checks []check
	serve  handler
	// describe says what a write amounts to, if that is not stripe.<kind>.<verb>.
	describe describer
}

// A handler applies Stripe's rules. Its error is a *sdk.Error, and then nothing that it wrote is kept.
type handler func(v *view, r *request) (object, error)

// A describer sees the account as it was before the write. The result is nil if the write was refused.
type describer func(before *view, r *request, result object) []recorder.Action

var routes = slices.Concat(
	searchRoutes, chargeRoutes, intentRoutes, refundRoutes, disputeRoutes, customerRoutes,
	creditNoteRoutes, subscriptionRoutes, subscriptionItemRoutes, invoiceRoutes, invoiceWriteRoutes, invoiceItemRoutes, previewRoutes,
	catalogRoutes, discountRoutes, paymentMethodRoutes, eventRoutes,
)

// match finds the route for a request, and the ids in its path.
func match(method, path string) (*route, []string) {
	got := strings.Split(method+" "+strings.TrimSuffix(path, "/"), "/")
	for i, candidate := range routes {
		var ids []string
		fits := slices.EqualFunc(strings.Split(candidate.pattern, "/"), got, func(want, segment string) bool {
			if want == "{id}" {
				ids = append(ids, segment)
				return segment != "" && !collectionVerb.MatchString(segment)
			}
			return want == segment
		})
		if fits {
			return &routes[i], ids
		}
	}
	return nil, nil
}

var (
	pathWord       = regexp.MustCompile(`^(v\d|[a-z_]{0,40})$`)
	collectionVerb = regexp.MustCompile(`^(search|upcoming|preview|create_preview)$`)
)

// anonymous replaces the ids in a path that no route knows: whatever follows a plural, or is not a plain word.
func anonymous(path string) string {
	segments := strings.Split(path, "/")
	for i := 1; i < len(segments); i++ {
		followsPlural := strings.HasSuffix(segments[i-1], "s") && !collectionVerb.MatchString(segments[i])
		if followsPlural || !pathWord.MatchString(segments[i]) {
			segments[i] = "{id}"
		}
	}
	return strings.Join(segments[:min(len(segments), 10)], "/")
}

// retrieve serves the object that the path names.
func retrieve(v *view, r *request) (object, error) {
	if o := v.get(r.route.kind, r.id()); o != nil && (!o.flag("deleted") || r.route.kind == customers) {
		return o, nil
	}
	return nil, notFound(r.route.kind, r.id())
}

// inPath serves the object of another kind than the route's that the path names.
func inPath(k kind) handler {
	return func(v *view, r *request) (object, error) { return v.need(k, r.id()) }
}

// update sets fields on the object that the path names.
func update(v *view, r *request) (object, error) {
	k := r.route.kind
	o, err := v.need(k, r.id())
	if err != nil {
		return nil, err
	}
	return v.put(k, o.updated(k.known(r.params))), nil
}

// remove deletes the object that the path names.
func remove(v *view, r *request) (object, error) {
	o, err := v.need(r.route.kind, r.id())
	if err != nil {
		return nil, err
	}
	return v.put(r.route.kind, deleted(o)), nil
}

func deleted(o object) object {
	return o.only("id", "object", keyCreated).with(object{"deleted": true})
}

// under serves a path such as /charges/{id}/refunds/{id}, whose object must belong to the first id.
func under(parent kind, serve handler) handler {
	return func(v *view, r *request) (object, error) {
		if v.get(r.route.kind, r.id()).text(string(parent)) != r.ids[0] {
			return nil, notFound(r.route.kind, r.id())
		}
		return serve(v, r)
	}
}
