package intercom

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/replaydiff/replaydiff/recorder/internal/services/helpdesk/desk"
)

const maxPerPage = 150

func (c call) showConversation() {
	if v, ok := c.Ticket(c.ids[0]); ok {
		c.Answer(c.withParts(v))
	} else {
		c.Fail(http.StatusNotFound, "Resource Not Found")
	}
}

// listConversations has the last updated first.
func (c call) listConversations(test func(desk.View) bool) {
	var found []desk.View
	for v := range c.Tickets() {
		if test(v) {
			found = append(found, v)
		}
	}
	slices.SortStableFunc(found, func(x, y desk.View) int { return y.Updated.Compare(x.Updated) })
	if refused := sortBy(c, found, c.conversationField); refused != nil {
		c.refuse(refused)
		return
	}
	answerPage(c, "conversation.list", "conversations", 20, found, c.conversation)
}

func (c call) listContacts(test func(desk.User) bool) {
	found := c.Search(func(u desk.User) bool { return u.Role == desk.Customer && test(u) })
	if refused := sortBy(c, found, contactField); refused != nil {
		c.refuse(refused)
		return
	}
	answerPage(c, "list", "data", 50, found, c.contact)
}

func (c call) contact(u desk.User) object {
	c.ShowsUser(u)
	return contact(u)
}

// answerPage reads the paging from a search's body, or from the query. A cursor is a place in the list.
func answerPage[T any](c call, kind, key string, usual int, all []T, shape func(T) object) {
	given := func(name string, otherwise int) (int, error) {
		return strconv.Atoi(cmp.Or(desk.Text(desk.Object(c.Body["pagination"])[name]), c.param(name), strconv.Itoa(otherwise)))
	}
	size, err := given("per_page", usual)
	if err != nil || size < 1 || size > maxPerPage {
		c.refuse(invalid("per_page must be from 1 to 150"))
		return
	}
	number, _ := given("page", 1)
	from, err := given("starting_after", (min(max(number, 1), len(all)+1)-1)*size)
	if err != nil || from < 0 {
		c.refuse(invalid("Invalid starting_after param"))
		return
	}
	from = min(from, len(all))
	items, to := []object{}, min(from+size, len(all))
	for _, item := range all[from:to] {
		items = append(items, shape(item))
	}
	pages := object{"type": "pages", "page": from/size + 1, "per_page": size, "total_pages": (len(all) + size - 1) / size}
	if to < len(all) {
		pages["next"] = object{"per_page": size, "starting_after": strconv.Itoa(to)}
	}
	c.Answer(object{"type": kind, key: items, "total_count": len(all), "pages": pages})
}

func (c call) showContact() {
	if u, ok := c.User(c.ids[0]); ok && u.Role == desk.Customer {
		c.Answer(c.contact(u))
	} else {
		c.Fail(http.StatusNotFound, "User Not Found")
	}
}

func (c call) findContact() {
	if found := c.Users(func(u desk.User) bool { return desk.Text(u.Fixed["external_id"]) == c.ids[0] }); len(found) > 0 {
		c.Answer(c.contact(found[0]))
	} else {
		c.Fail(http.StatusNotFound, "User Not Found")
	}
}

func (c call) showMe() {
	me, _ := c.User(desk.Me)
	c.Answer(admin(me))
}

func (c call) listAdmins() {
	me, _ := c.User(desk.Me)
	var admins []object
	for _, u := range append(c.Users(func(u desk.User) bool { return u.Role != desk.Customer }), me) {
		admins = append(admins, admin(u))
	}
	c.Answer(object{"type": "admin.list", "admins": admins})
}

func (c call) showAdmin() {
	if u, ok := c.User(c.ids[0]); ok && u.Role != desk.Customer {
		c.Answer(admin(u))
	} else {
		c.Fail(http.StatusNotFound, "Admin for admin_id not found")
	}
}

func (c call) listTags() {
	tags := []object{}
	for _, id := range slices.SortedFunc(maps.Keys(c.TagNames()), desk.CompareIDs) {
		tags = append(tags, tag(id, c.TagNames()[id]))
	}
	c.Answer(object{"type": "list", "data": tags})
}

func (c call) showTag() {
	if name, ok := c.TagNames()[c.ids[0]]; ok {
		c.Answer(tag(c.ids[0], name))
	} else {
		c.Fail(http.StatusNotFound, "Resource Not Found")
	}
}

// findTag serves the creation of a tag that exists, which changes nothing and is a common way to learn its id.
func (c call) findTag() {
	name := desk.Text(c.Body["name"])
	if id := c.tagID(name); id != "" && len(c.Body) == 1 {
		c.Answer(tag(id, name))
	} else {
		c.Block("POST /tags for anything but finding a tag that exists")
	}
}
