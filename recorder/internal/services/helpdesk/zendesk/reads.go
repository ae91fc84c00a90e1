package zendesk

import (
	"cmp"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/recorder/internal/services/helpdesk/desk"
)

// sideload adds the users that include asks for.
func (c call) sideload(reply object, ids ...string) {
	if !slices.Contains(c.ids("include"), "users") {
		return
	}
	users := []object{}
	for _, id := range desk.List(ids) {
		if u, ok := c.User(id); ok {
			users = append(users, c.user(u))
		}
	}
	reply["users"] = users
}

func (c call) sideloadTickets(reply object, views []desk.View) {
	var ids []string
	for _, v := range views {
		ids = append(ids, v.Requester, desk.Text(v.Fields[desk.Assignee]))
	}
	c.sideload(reply, ids...)
}

func (c call) showTicket(v desk.View) {
	ticket := c.ticket(v)
	if slices.Contains(c.ids("include"), "comment_count") {
		ticket["comment_count"] = len(v.Messages())
	}
	reply := object{"ticket": ticket}
	c.sideloadTickets(reply, []desk.View{v})
	c.Answer(reply)
}

func (c call) showTickets() {
	var views []desk.View
	for _, id := range slices.SortedFunc(slices.Values(c.ids("ids")), desk.CompareIDs) {
		if v, ok := c.Ticket(id); ok {
			views = append(views, v)
		}
	}
	page(c, "tickets", views, c.ticket, c.sideloadTickets)
}

func (c call) listTickets(test func(desk.View) bool) {
	external := c.param("external_id")
	views := c.ticketsThat(func(v desk.View) bool { return test(v) && (external == "" || v.Fields["external_id"] == external) })
	if by, descending := c.order(); sortTickets(views, by, descending) {
		page(c, "tickets", views, c.ticket, c.sideloadTickets)
	} else {
		c.Block("tickets sorted by " + by)
	}
}

// order reads both ways to ask for one.
func (c call) order() (by string, descending bool) {
	by, descending = strings.CutPrefix(cmp.Or(c.param("sort"), c.param("sort_by")), "-")
	return by, descending || c.param("sort_order") == "desc"
}

// sortTickets takes them oldest first. It reports false for an order that it does not know.
func sortTickets(views []desk.View, by string, descending bool) bool {
	switch by {
	case "", "created_at", "created":
	case "id":
		slices.SortStableFunc(views, func(x, y desk.View) int { return desk.CompareIDs(x.ID, y.ID) })
	case "updated_at", "updated":
		slices.SortStableFunc(views, func(x, y desk.View) int { return x.Updated.Compare(y.Updated) })
	case desk.Status, desk.Priority:
		rank := func(v desk.View) int { return slices.Index(choices[by], desk.Text(v.Fields[by])) }
		slices.SortStableFunc(views, func(x, y desk.View) int { return rank(x) - rank(y) })
	default:
		return false
	}
	if descending {
		slices.Reverse(views)
	}
	return true
}

func (c call) listEvents(key string, v desk.View, test func(desk.Event) bool, shape func(desk.View, int) object) {
	var places []int
	var authors []string
	for i, e := range v.Events {
		if test(e) {
			places, authors = append(places, i), append(authors, e.Author)
		}
	}
	if _, descending := c.order(); descending {
		slices.Reverse(places)
	}
	page(c, key, places, func(i int) object { return shape(v, i) }, func(reply object, _ []int) { c.sideload(reply, authors...) })
}

func (c call) listComments(v desk.View) {
	c.listEvents("comments", v, func(e desk.Event) bool { return e.Message != nil }, comment)
}

func (c call) listAudits(v desk.View) {
	c.listEvents("audits", v, func(desk.Event) bool { return true }, audit)
}

func (c call) showMe() {
	me, _ := c.User(desk.Me)
	c.Answer(object{"user": c.user(me)})
}

func (c call) listUsers() {
	roles, external := c.ids("role"), c.param("external_id")
	page(c, "users", c.Users(func(u desk.User) bool {
		return (len(roles) == 0 || slices.Contains(roles, roleOf(u))) && (external == "" || desk.Text(u.Fixed["external_id"]) == external)
	}), c.user, nil)
}

func (c call) showUsers() {
	ids, external := c.ids("ids"), c.ids("external_ids")
	page(c, "users", c.Users(func(u desk.User) bool {
		return slices.Contains(ids, u.ID) || slices.Contains(external, desk.Text(u.Fixed["external_id"]))
	}), c.user, nil)
}

func (c call) searchUsers() {
	if c.param("external_id") != "" {
		c.listUsers()
		return
	}
	q := parseQuery(c.param("query"))
	if test, unknown := c.userTest(q); unknown != "" {
		c.Block("the search term " + unknown)
	} else {
		page(c, "users", c.Search(test), c.user, nil)
	}
}
