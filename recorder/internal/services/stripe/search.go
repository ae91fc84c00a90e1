package stripe

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/replaydiff/replaydiff/recorder/internal/services/stripe/search"
)

var searchRoutes = []route{
	searchRoute("GET /v1/charges/search", charges,
		"amount", "currency", "customer", "disputed", "refunded", "status", "billing_details.address.postal_code",
		"payment_method_details.card.brand", "payment_method_details.card.exp_month", "payment_method_details.card.exp_year",
		"payment_method_details.card.fingerprint", "payment_method_details.card.last4"),
	searchRoute("GET /v1/customers/search", customers, "email", "name", "phone"),
	searchRoute("GET /v1/payment_intents/search", intents, "amount", "currency", "customer", "status"),
	searchRoute("GET /v1/subscriptions/search", subscriptions, "canceled_at", "status"),
}

func searchRoute(pattern string, k kind, fields ...string) route {
	fields = append(fields, "created", "metadata")
	serve := func(v *view, r *request) (object, error) {
		query, err := search.Parse(r.params.text("query"))
		if err != nil {
			return nil, invalid("", "query", "%v", err)
		}
		for _, clause := range query.Clauses {
			if !slices.Contains(fields, clause.Field) {
				return nil, invalid("", "query", "Field `%.80s` is an unsupported search field for resource `%ss`.", clause.Field, k)
			}
		}
		return v.search(r, query)
	}
	return route{
		pattern: pattern, kind: k, verb: "search",
		serve: serve,
	}
}

// search has no lag: the agent finds what it has just written, which Stripe does not promise.
func (v *view) search(r *request, query search.Query) (object, error) {
	k := r.route.kind
	matching := narrowed(every(k), query).such(func(o object) bool {
		return query.Matches(func(c search.Clause) string { return v.searchValue(k, o, c) })
	})
	q := matching
	if r.params.has("page") {
		last := v.get(k, r.params.text("page"))
		if last == nil {
			return nil, invalid("", "page", "Invalid page: use the next_page of an earlier search.")
		}
		q = q.olderThan(last.position())
	}
	result := v.page(q, pageSize(r.params), r.path).with(object{"object": "search_result", "next_page": nil})
	if items := result["data"].([]object); result.flag("has_more") {
		result["next_page"] = items[len(items)-1].id()
	}
	if slices.Contains(r.expandPaths(), "total_count") {
		result["total_count"] = len(v.find(matching, maxTotalCount))
	}
	return result, nil
}

// maxTotalCount is as far as Stripe counts.
const maxTotalCount = 10_000

// narrowed lets the indexes do what they can. Any other search reads the history from the newest object back.
func narrowed(q selection, query search.Query) selection {
	if query.Any {
		return q
	}
	best := math.MaxInt
	for _, c := range query.Clauses {
		field, rank := c.Field, slices.Index(indexed, c.Field)
		if c.Key != "" {
			field, rank = "metadata."+c.Key, slices.Index(indexed, "name")
		}
		switch {
		case c.Negated || c.Null || c.Value == "":
		case c.Field == "created":
			q = createdBy(q, c)
		case c.Operator == ":" && rank >= 0 && rank < best:
			q.term, best = term(field, c.Value), rank
		}
	}
	return q
}

func createdBy(q selection, c search.Clause) selection {
	seconds, err := strconv.ParseInt(c.Value, 10, 64)
	if err != nil || seconds < 0 || seconds > endOfTime.Unix() {
		return q
	}
	switch c.Operator {
	case ":":
		return q.createdWithin(seconds, seconds)
	case ">", ">=":
		return q.createdWithin(seconds, endOfTime.Unix())
	case "<", "<=":
		return q.createdWithin(0, seconds)
	}
	return q
}

func (v *view) searchValue(k kind, o object, c search.Clause) string {
	switch {
	case c.Key != "":
		return o.child("metadata").text(c.Key)
	case c.Field == "disputed", c.Field == "refunded", c.Field == "status" && k == intents:
		o = v.derive(k, o)
	}
	if c.Field == "refunded" && o.number("amount_refunded") == 0 {
		return "" // in a search, false means partly refunded
	}
	path := strings.Split(c.Field, ".")
	for _, name := range path[:len(path)-1] {
		o = o.child(name)
	}
	return o.text(path[len(path)-1])
}
