package zendesk

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/recorder/internal/services/helpdesk/desk"
)

// A result is a ticket or a user.
type result struct {
	ticket *desk.View
	user   desk.User
}

func (c call) search() {
	q := parseQuery(c.param("query"))
	if len(q) == 0 {
		c.Fail(http.StatusUnprocessableEntity, "The search has no query.")
		return
	}
	kind := cmp.Or(q.take("type"), c.param("filter[type]"))
	by := cmp.Or(q.take("order_by"), c.param("sort_by"))
	descending := cmp.Or(q.take("sort"), c.param("sort_order")) != "asc"
	ticketTest, notOfTickets := compile(q, c.ticketTerm)
	userTest, notOfUsers := c.userTest(q)
	var results []result
	switch {
	case kind != "" && kind != "ticket" && kind != "user":
		c.Block("a search for other than tickets and users")
		return
	case kind == "user" && notOfUsers != "":
		c.Block("the search term " + notOfUsers)
		return
	case kind != "user" && notOfTickets != "" && (kind == "ticket" || notOfUsers != ""):
		c.Block("the search term " + notOfTickets)
		return
	}
	if kind != "user" && ticketTest != nil {
		views := c.ticketsThat(ticketTest)
		if !sortTickets(views, by, descending) {
			c.Block("a search sorted by " + by)
			return
		}
		for i := range views {
			results = append(results, result{ticket: &views[i]})
		}
	}
	if kind != "ticket" && userTest != nil {
		for _, u := range c.Search(userTest) {
			results = append(results, result{user: u})
		}
	}
	if c.path == "search/count" {
		c.Answer(object{"count": len(results)})
		return
	}
	page(c, "results", results, c.result, func(reply object, _ []result) { reply["facets"] = nil })
}

func (c call) ticketsThat(test func(desk.View) bool) (views []desk.View) {
	for v := range c.Tickets() {
		if test(v) {
			views = append(views, v)
		}
	}
	return views
}

func (c call) result(r result) (o object) {
	if r.ticket != nil {
		o = c.ticket(*r.ticket)
		o["result_type"] = "ticket"
	} else {
		o = c.user(r.user)
		o["result_type"] = "user"
	}
	return o
}

func (c call) ticketTerm(t term) func(desk.View) bool {
	switch t.key {
	case desk.Status, desk.Priority:
		return func(v desk.View) bool {
			return t.holds(slices.Index(choices[t.key], desk.Text(v.Fields[t.key])) - slices.Index(choices[t.key], t.value))
		}
	case "created", "updated", "solved":
		test := t.timeTest(c.Now())
		if test == nil {
			return nil
		}
		return func(v desk.View) bool { return test(timeOf(v, t.key)) }
	}
	if strings.ContainsAny(t.operator, "<>") {
		return nil
	}
	return c.equalTicketTerm(t)
}

func timeOf(v desk.View, key string) (at time.Time) {
	switch status := v.Fields[desk.Status]; {
	case key == "created":
		return v.Created
	case key == "updated":
		return v.Updated
	case status != desk.Solved && status != desk.Closed:
		return time.Time{}
	}
	at = v.Updated
	for _, e := range v.Events {
		if slices.ContainsFunc(e.Changes, func(c desk.Change) bool { return c.Field == desk.Status && c.To == desk.Solved }) {
			at = e.At
		}
	}
	return at
}

func (c call) equalTicketTerm(t term) func(desk.View) bool {
	said := func(v desk.View) bool {
		return slices.ContainsFunc(v.Events, func(e desk.Event) bool { return e.Message != nil && t.in(e.Message.Body) })
	}
	tagged := func(v desk.View) bool { return t.hasTags(v.Fields[desk.Tags]) }
	field := func(name string) func(desk.View) bool {
		return func(v desk.View) bool {
			return t.is(v.Fields[name]) || slices.ContainsFunc(desk.List(v.Fields[name]), func(item string) bool { return t.is(item) })
		}
	}
	if id, ok := strings.CutPrefix(t.key, "custom_field_"); ok {
		return field(desk.Custom + id)
	}
	if (t.key == "group" || t.key == "organization") && !isNumber(t.value) && t.value != "none" { // their names are not known
		return nil
	}
	return map[string]func(desk.View) bool{
		"": func(v desk.View) bool {
			return v.ID == t.value || t.in(desk.Text(v.Fields[desk.Subject])) || tagged(v) || said(v) ||
				strings.Contains(t.value, "@") && c.names(t, v.Requester)
		},
		"subject":     func(v desk.View) bool { return t.in(desk.Text(v.Fields[desk.Subject])) },
		"description": said,
		"comment":     said,
		"tags":        tagged,
		"ticket_type": field("type"),
		"external":    field("external_id"),
		"group":       field(desk.Group),
		"id":          func(v desk.View) bool { return v.ID == t.value },
		"via": func(v desk.View) bool {
			return t.is(v.Fixed["channel"]) || t.value == "mail" && v.Fixed["channel"] == "email"
		},
		"organization": func(v desk.View) bool { return t.is(v.Fixed["organization_id"]) },
		"requester":    func(v desk.View) bool { return c.names(t, v.Requester) },
		"submitter":    func(v desk.View) bool { return c.names(t, cmp.Or(desk.Text(v.Fixed["submitter_id"]), v.Requester)) },
		"assignee":     func(v desk.View) bool { return c.names(t, desk.Text(v.Fields[desk.Assignee])) },
		"commenter": func(v desk.View) bool {
			return slices.ContainsFunc(v.Messages(), func(e desk.Event) bool { return c.names(t, e.Author) })
		},
	}[strings.TrimSuffix(t.key, "_id")]
}

// hasTags wants all of the tags that are quoted together.
func (t term) hasTags(value any) bool {
	have := desk.List(value)
	if t.value == "none" {
		return len(have) == 0
	}
	return !slices.ContainsFunc(tags(t.value), func(want string) bool {
		return !slices.ContainsFunc(have, func(tag string) bool { return term{value: want}.is(tag) })
	})
}

// names reports whether a term's value is a user's id, address, name or phone number.
func (c call) names(t term, id string) bool {
	if id == "" || t.value == "none" {
		return t.is(id)
	}
	u, _ := c.User(id)
	return t.is(id) || t.is(u.Email) || t.is(u.Phone) || t.value == "me" && id == desk.Me || t.value != "me" && t.in(u.Name)
}

func (c call) userTest(q query) (test func(desk.User) bool, unknown string) {
	return compile(q, func(t term) func(desk.User) bool {
		if when := t.timeTest(c.Now()); t.key == "created" && when != nil {
			return func(u desk.User) bool { return when(u.Created) }
		} else if strings.ContainsAny(t.operator, "<>") {
			return nil
		}
		return map[string]func(desk.User) bool{
			"": func(u desk.User) bool {
				return t.is(u.Email) || !strings.Contains(t.value, "@") && t.in(u.Name, u.Email, u.Phone)
			},
			"user":         func(u desk.User) bool { return c.names(t, u.ID) },
			"email":        func(u desk.User) bool { return t.is(u.Email) },
			"name":         func(u desk.User) bool { return t.in(u.Name) },
			"phone":        func(u desk.User) bool { return t.is(u.Phone) },
			"role":         func(u desk.User) bool { return t.is(roleOf(u)) },
			"external_id":  func(u desk.User) bool { return t.is(u.Fixed["external_id"]) },
			"organization": func(u desk.User) bool { return t.is(u.Fixed["organization_id"]) },
			"tags":         func(u desk.User) bool { return t.hasTags(u.Edited["tags"]) },
		}[t.key]
	})
}
