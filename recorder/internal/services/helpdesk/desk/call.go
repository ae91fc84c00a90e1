package desk

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/excerpt"
	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
)

// A Call is one request to the API. A face ends it with exactly one of Answer, Fail, Block and Write.
type Call struct {
	*Account
	Request *http.Request
	// Body is the request's, if that is a JSON object. Numbers are [json.Number].
	Body map[string]any

	face  Face
	trial *service.Trial
	w     http.ResponseWriter
	event recorder.Event
}

// Serve answers a request with one of a face's routes.
func (a *Account) Serve(face Face, t *service.Trial, w http.ResponseWriter, r *http.Request, route func(*Call)) {
	c := &Call{Account: a, Request: r, face: face, trial: t, w: w}
	c.event = recorder.Event{Millis: t.Journal.Millis(), Wire: recorder.WireHelpdesk, Summary: fmt.Sprintf("%.20s %.500s", r.Method, r.URL.Path)}
	body, err := httpproxy.ReadBody(t.Journal, r)
	if err != nil {
		c.Fail(http.StatusRequestEntityTooLarge, err.Error())
		return
	}
	var fields recorder.Fields
	if !text.TooDeep(body) && fields.UnmarshalJSON(body) == nil && fields != nil {
		c.Body, c.event.Detail = fields, recorder.Fields{"body": fields}
	} else if query := r.URL.Query().Get("query"); query != "" {
		c.event.Detail = recorder.Fields{"query": query}
	}
	route(c)
}

// Now is the time on the case's clock.
func (c *Call) Now() time.Time { return c.trial.Journal.Now().UTC().Truncate(time.Second) }

// Ticket gives a ticket that exists.
func (c *Call) Ticket(id string) (View, bool) { return c.ticket(id) }

// Shows must be told of each ticket whose fields are in the answer, so that the case has a doubt if any was withheld.
func (c *Call) Shows(v View) {
	if fields := v.withheldCustom(); len(fields) > 0 {
		c.trial.Journal.Doubt(recorder.Doubt{
			Table: "helpdesk.tickets", Key: recorder.Fields{"id": v.ID},
			Why: fmt.Sprintf("The history does not say when %s got a value, so the agent saw none.", text.List(fields, 3)),
		})
	}
}

// ShowsUser is [Call.Shows] for a user.
func (c *Call) ShowsUser(u User) {
	if today := c.history.Users[u.ID]; today != nil && u.Role == Customer && len(today.Edited) > len(u.Edited) {
		c.trial.Journal.Doubt(recorder.Doubt{
			Table: "helpdesk.users", Key: recorder.Fields{"id": u.ID},
			Why: "The user may have been edited after the case began, so the agent saw none of their tags, notes and fields.",
		})
	}
}

// Search is [Account.Users] for the agent's own test. The case has a doubt if a user fails that only for what was withheld.
func (c *Call) Search(test func(User) bool) []User {
	return c.Users(func(u User) bool {
		if test(u) {
			return true
		}
		if whole := u; len(c.history.Users[u.ID].Edited) > len(u.Edited) {
			if whole.Edited = c.history.Users[u.ID].Edited; test(whole) {
				c.ShowsUser(u)
			}
		}
		return false
	})
}

// Answer replies to a read.
func (c *Call) Answer(value any) {
	if c.event.Detail == nil {
		c.event.Detail = recorder.Fields{}
	}
	body, _ := json.Marshal(value) // faces answer with plain data
	c.event.Detail["reply"] = excerpt.Reply(c.Request, body)
	c.log(http.StatusOK, "")
	WriteJSON(c.w, http.StatusOK, value)
}

// Fail replies with an error that the product would give too.
func (c *Call) Fail(status int, message string) {
	c.log(status, message)
	c.face.WriteError(c.w, status, message)
}

// Block refuses what the product would do and replaydiff does not, such as "the search term due_date". It must hold no customer's data.
func (c *Call) Block(what string) {
	message := fmt.Sprintf("The agent used %.200s, which replaydiff's help desk does not serve. "+
		"Have it do without, or see docs/reference/helpdesk.md.", what)
	c.trial.Journal.Problem(recorder.Problem{Code: recorder.Blocked, Subject: fmt.Sprintf("helpdesk: %.200s", what), Message: message})
	c.event.Outcome, c.event.Failed = "blocked", true
	c.trial.Journal.Event(c.event)
	c.face.WriteError(c.w, http.StatusForbidden, message)
}

// Write passes at least one edit through the write gate. The answer is made of the edited tickets, whose last event is the edit.
func (c *Call) Write(edits []Edit, answer func([]View) any) {
	c.trial.Gate.Pass(effect{c, edits, answer, "", 0}).Send(c.w)
}

// Reject ends a write that the product would refuse, such as one to a closed ticket. Its tickets need not exist.
func (c *Call) Reject(edits []Edit, status int, message string) {
	c.trial.Gate.Pass(effect{c, edits, nil, message, status}).Send(c.w)
}

func (c *Call) log(status int, failure string) {
	c.event.Outcome, c.event.Failed = strings.TrimSpace(fmt.Sprint(status, " ", failure)), status >= http.StatusBadRequest
	c.trial.Journal.Event(c.event)
}

// WriteJSON answers with a value.
func WriteJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // the agent may have hung up
}
