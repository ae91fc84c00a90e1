// Package intercom is the face of Intercom: it reads its API replies, and serves version 2.14 of its API.
package intercom

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
	"github.com/replaydiff/replaydiff/recorder/internal/services/helpdesk/desk"
)

// Face implements [desk.Face].
type Face struct{}

// Env implements [desk.Face]. The second name is the one that intercom-client reads by itself.
func (Face) Env() map[string]string {
	return map[string]string{"INTERCOM_TOKEN": "replay", "INTERCOM_API_KEY": "replay"}
}

// Owns implements [desk.Face].
func (Face) Owns(r *http.Request) bool {
	return slices.Contains([]string{"api.intercom.io", "api.eu.intercom.io", "api.au.intercom.io"}, strings.ToLower(httpproxy.Host(r)))
}

// routes has each handler by its method and path, in which * stands for an id.
var routes = map[string]func(call){
	"GET me":                             call.showMe,
	"GET admins":                         call.listAdmins,
	"GET admins/*":                       call.showAdmin,
	"GET tags":                           call.listTags,
	"GET tags/*":                         call.showTag,
	"POST tags":                          call.findTag,
	"GET contacts":                       func(c call) { c.listContacts(func(desk.User) bool { return true }) },
	"GET contacts/*":                     call.showContact,
	"GET contacts/find_by_external_id/*": call.findContact,
	"POST contacts/search":               call.searchContacts,
	"GET conversations":                  func(c call) { c.listConversations(func(desk.View) bool { return true }) },
	"GET conversations/*":                call.showConversation,
	"POST conversations/search":          call.searchConversations,
	"PUT conversations/*":                call.update,
	"POST conversations/*/reply":         call.addPart,
	"POST conversations/*/parts":         call.addPart,
	"POST conversations/*/tags":          func(c call) { c.editTag(desk.Text(c.Body["id"])) },
	"DELETE conversations/*/tags/*":      func(c call) { c.editTag(c.ids[1]) },
}

// notIDs stand where an id does, and name calls that are not served.
var notIDs = []string{"", "last", "activity_logs"}

// A call is a request with the ids in its path.
type call struct {
	*desk.Call
	ids []string
}

// Route implements [desk.Face].
func (Face) Route(r *http.Request) func(*desk.Call) {
	steps := strings.Split(r.Method+" "+strings.Trim(r.URL.Path, "/"), "/")
	for pattern, handler := range routes {
		var ids []string
		if slices.EqualFunc(strings.Split(pattern, "/"), steps, func(want, step string) bool {
			if want != "*" {
				return want == step
			}
			ids = append(ids, step)
			return !slices.Contains(notIDs, step)
		}) {
			return func(c *desk.Call) { handler(call{c, ids}) }
		}
	}
	return nil
}

var errorCodes = map[int]string{
	http.StatusBadRequest: "parameter_invalid", http.StatusUnauthorized: "unauthorized", http.StatusForbidden: "action_forbidden",
	http.StatusNotFound: "not_found", http.StatusTooManyRequests: "rate_limit_exceeded", http.StatusServiceUnavailable: "service_unavailable",
}

// WriteError implements [desk.Face].
func (Face) WriteError(w http.ResponseWriter, status int, message string) {
	desk.WriteJSON(w, status, object{
		"type": "error.list", "request_id": "replay", "errors": []object{{"code": cmp.Or(errorCodes[status], "server_error"), "message": message}},
	})
}

func (c call) param(name string) string { return c.Request.URL.Query().Get(name) }

// A refusal is Intercom's answer to a request that it does not take. With no status, it names what is blocked.
type refusal struct {
	status  int
	message string
}

func invalid(message string) *refusal { return &refusal{http.StatusBadRequest, message} }

func (c call) refuse(r *refusal) {
	if r.status == 0 {
		c.Block(r.message)
	} else {
		c.Fail(r.status, r.message)
	}
}
