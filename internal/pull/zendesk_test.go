package pull

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
)

const (
	zendeskCustomer = 360000000001
	zendeskAgent    = 360000000002
)

// addComment saves a ticket, which makes an event and an audit of one id.
func (s *standIn) addComment(ticket object, age int, author int64, body string) {
	id, at := int64(900000000000+10*len(s.lists["ticket_events"])), daysAgo(age)
	via, stamp := object{"channel": "web"}, at.Format(time.RFC3339)
	comment := object{"id": id + 1, "type": "Comment", "author_id": author, "body": body, "public": true, "audit_id": id, "created_at": stamp}
	ticket["updated_at"], ticket["generated_timestamp"] = stamp, at.Unix()
	s.lists["ticket_events"] = append(s.lists["ticket_events"], object{
		"id": id, "ticket_id": ticket["id"], "timestamp": at.Unix(), "created_at": stamp, "updater_id": author, "via": "Web form",
		"event_type": "Audit", "child_events": []object{comment},
	})
	audits := fmt.Sprint("tickets/", ticket["id"], "/audits")
	s.lists[audits] = append(s.lists[audits], object{
		"id": id, "ticket_id": ticket["id"], "created_at": stamp, "author_id": author, "via": via, "events": []object{comment},
	})
}

func playZendesk(s *standIn) {
	s.answer = answerAsZendesk
	s.lists["users"] = []object{
		{"id": zendeskCustomer, "name": "Customer", "email": "c1@example.com", "role": "end-user"},
		{"id": zendeskAgent, "name": "Agent", "email": "agent@acme.example", "role": "agent"},
		{"id": zendeskAgent + 1, "name": "Admin", "email": "admin@acme.example", "role": "admin"},
	}
	for i, age := range []int{50, 40, 10} {
		ticket := object{
			"id": i + 1, "subject": "Charged twice", "description": "I was charged twice.", "status": "solved", "requester_id": zendeskCustomer,
			"created_at": daysAgo(age).Format(time.RFC3339), "tags": []string{},
		}
		s.lists["tickets"] = append(s.lists["tickets"], ticket)
		s.addComment(ticket, age, zendeskCustomer, "I was charged twice.")
		s.addComment(ticket, age-1, zendeskAgent, "We have refunded the second payment.")
	}
	s.addComment(s.lists["tickets"][0], 5, zendeskCustomer, "It has not arrived.")
	s.addComment(s.lists["tickets"][0], 4, zendeskAgent, "It takes up to ten days.")
}

func answerAsZendesk(s *standIn, r *http.Request) (int, any) {
	path, query := strings.TrimSuffix(strings.TrimPrefix(r.URL.Path, "/api/v2/"), ".json"), r.URL.Query()
	if user, password, _ := r.BasicAuth(); user != "admin@acme.example/token" || password != token {
		return http.StatusUnauthorized, object{"error": "Couldn't authenticate you"}
	}
	switch path {
	case "users/me":
		return http.StatusOK, object{"user": s.lists["users"][2]}
	case "incremental/tickets/cursor", "incremental/users/cursor":
		key := strings.Split(path, "/")[1]
		start, offset, _ := strings.Cut(query.Get("start_time")+query.Get("cursor"), "|")
		all := where(s.lists[key], func(o object) bool { return key == "users" || o["generated_timestamp"].(int64) >= number(start) })
		items, next := pageOf(all, offset)
		return http.StatusOK, object{key: items, "after_cursor": start + "|" + next, "end_of_stream": next == ""}
	case "incremental/ticket_events":
		equal(s.t, "include", query.Get("include"), "comment_events")
		start := number(query.Get("start_time"))
		items, next := pageOf(where(s.lists["ticket_events"], func(o object) bool { return o["timestamp"].(int64) >= start }), "")
		reply := object{"ticket_events": items, "end_of_stream": next == "", "next_page": "is always set"}
		for _, item := range items {
			reply["end_time"] = item["timestamp"]
		}
		return http.StatusOK, reply
	}
	items, next := pageOf(s.lists[path], query.Get("page[after]"))
	return http.StatusOK, object{"audits": items, "meta": object{"has_more": next != "", "after_cursor": next}}
}

func TestZendeskIsPulledWithoutItsRepeats(t *testing.T) {
	equal(t, "summary", newStandIn(t, "zendesk").pull(t.TempDir(), time.Time{}),
		Summary{Account: "zendesk acme", Objects: map[string]int{"tickets": 3, "ticket_events": 8, "users": 3}})
}

func TestAnOldTicketThatChangedHasItsWholeThread(t *testing.T) {
	s, dir := newStandIn(t, "zendesk"), t.TempDir()
	s.pull(dir, daysAgo(20))
	equal(t, "tickets", stored(dir, "tickets", "id"), "1 3")
	equal(t, "audits", stored(dir, "audits", "ticket_id"), "1 1 1 1")

	s.intercept(nil)
	s.with(func() {
		s.now = daysAgo(-5)
		s.addComment(s.lists["tickets"][1], -1, zendeskCustomer, "Hello again.")
		s.addComment(s.lists["tickets"][2], -2, zendeskCustomer, "Hello again.")
	})
	s.pull(dir, time.Time{})
	equal(t, "tickets", stored(dir, "tickets", "updated_at"), "2026-06-26T12:00:00Z 2026-07-01T12:00:00Z 2026-07-02T12:00:00Z")
	equal(t, "audits", stored(dir, "audits", "ticket_id"), "1 1 1 1 2 2 2")
	equal(t, "events", stored(dir, "ticket_events", "ticket_id"), "1 1 2 3 3 3")
	equal(t, "requests for the unchanged ticket", s.asked("/tickets/1/"), 0)
}

func TestZendeskNeedsAnAdmin(t *testing.T) {
	for _, me := range []string{`{"user": {"id": null, "role": "end-user"}}`, `{"user": {"id": 7, "role": "agent"}}`} {
		s, dir := newStandIn(t, "zendesk"), t.TempDir()
		s.intercept(refuse("users/me", http.StatusOK, me))
		_, err := s.try(t.Context(), dir, time.Time{})
		mentions(t, err, "ZENDESK_EMAIL", "admin")
		equal(t, "files", len(contents(dir, true)), 0)
	}
}
