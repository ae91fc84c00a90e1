// Package zendesk is the face of Zendesk Support: it reads its exports and API replies, and serves its API.
package zendesk

import (
	"net/http"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
	"github.com/replaydiff/replaydiff/recorder/internal/services/helpdesk/desk"
)

// Face implements [desk.Face].
type Face struct{}

// Env implements [desk.Face].
func (Face) Env() map[string]string {
	return map[string]string{"ZENDESK_SUBDOMAIN": "replay", "ZENDESK_EMAIL": "agent@replay.invalid", "ZENDESK_API_TOKEN": "replay"}
}

// Owns implements [desk.Face].
func (Face) Owns(r *http.Request) bool {
	return strings.HasSuffix(strings.ToLower(httpproxy.Host(r)), ".zendesk.com")
}

// routes has each handler by its method and path, in which ID stands for a number.
var routes = map[string]func(call){
	"GET tickets":             func(c call) { c.listTickets(func(desk.View) bool { return true }) },
	"GET tickets/show_many":   call.showTickets,
	"GET tickets/ID":          withTicket(call.showTicket),
	"GET tickets/ID/comments": withTicket(call.listComments),
	"GET tickets/ID/audits":   withTicket(call.listAudits),
	"GET tickets/ID/tags":     withTicket(func(c call, v desk.View) { c.Answer(tagsOf(v)) }),
	"PUT tickets/ID":          call.updateTicket,
	"PATCH tickets/ID":        call.updateTicket,
	"PUT tickets/update_many": call.updateTickets,
	"PUT tickets/ID/tags":     call.editTags,
	"POST tickets/ID/tags":    call.editTags,
	"DELETE tickets/ID/tags":  call.editTags,
	"GET job_statuses/ID":     call.showJob,
	"GET users":               call.listUsers,
	"GET users/me":            call.showMe,
	"GET users/show_many":     call.showUsers,
	"GET users/search":        call.searchUsers,
	"GET users/ID":            withUser(func(c call, u desk.User) { c.Answer(object{"user": c.user(u)}) }),
	"GET users/ID/tags":       withUser(func(c call, u desk.User) { c.Answer(object{"tags": c.user(u)["tags"]}) }),
	"GET users/ID/tickets/requested": withUser(func(c call, u desk.User) {
		c.listTickets(func(v desk.View) bool { return v.Requester == u.ID })
	}),
	"GET users/ID/tickets/assigned": withUser(func(c call, u desk.User) {
		c.listTickets(func(v desk.View) bool { return v.Fields[desk.Assignee] == u.ID })
	}),
	"GET organizations/ID/tickets": func(c call) { c.listTickets(func(v desk.View) bool { return v.Fixed["organization_id"] == c.id }) },
	"GET search":                   call.search,
	"GET search/export":            call.search,
	"GET search/count":             call.search,
}

// A call is a request with the id in its path.
type call struct {
	*desk.Call
	path, id string
}

// Route implements [desk.Face].
func (Face) Route(r *http.Request) func(*desk.Call) {
	path, ok := strings.CutPrefix(r.URL.Path, "/api/v2/")
	path = strings.TrimSuffix(strings.Trim(path, "/"), ".json")
	steps, id := strings.Split(path, "/"), ""
	if len(steps) > 1 && isNumber(steps[1]) {
		id, steps[1] = steps[1], "ID"
	}
	handler := routes[r.Method+" "+strings.Join(steps, "/")]
	if !ok || handler == nil || id == "" && slices.Contains(steps, "ID") {
		return nil
	}
	return func(c *desk.Call) { handler(call{c, path, id}) }
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func withTicket(handler func(call, desk.View)) func(call) {
	return func(c call) {
		if v, ok := c.Ticket(c.id); ok {
			handler(c, v)
		} else {
			c.Fail(http.StatusNotFound, "Not found")
		}
	}
}

func withUser(handler func(call, desk.User)) func(call) {
	return func(c call) {
		if u, ok := c.User(c.id); ok {
			handler(c, u)
		} else {
			c.Fail(http.StatusNotFound, "Not found")
		}
	}
}

var errorNames = map[int]string{
	http.StatusNotFound: "RecordNotFound", http.StatusUnprocessableEntity: "RecordInvalid", http.StatusConflict: "UpdateConflict",
	http.StatusTooManyRequests: "APIRateLimitExceeded",
}

// WriteError implements [desk.Face].
func (Face) WriteError(w http.ResponseWriter, status int, message string) {
	name, ok := errorNames[status]
	if !ok {
		name = strings.ReplaceAll(http.StatusText(status), " ", "")
	}
	desk.WriteJSON(w, status, object{"error": name, "description": message})
}

func (c call) param(name string) string { return c.Request.URL.Query().Get(name) }

// ids reads a parameter that lists some.
func (c call) ids(name string) []string {
	query := c.Request.URL.Query()
	return desk.List(strings.Split(strings.ReplaceAll(strings.Join(slices.Concat(query[name], query[name+"[]"]), ","), " ", ""), ","))
}

// url keeps the host that the agent used, as node-zendesk follows no other.
func (c call) url(path string) string {
	scheme := "https"
	if c.Request.URL.Scheme == "http" && c.Request.TLS == nil {
		scheme = "http"
	}
	return scheme + "://" + httpproxy.Host(c.Request) + "/api/v2/" + path + ".json"
}
