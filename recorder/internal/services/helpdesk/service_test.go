package helpdesk_test

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/service/servicetest"
	"github.com/replaydiff/replaydiff/recorder/internal/services/helpdesk"
)

const api = "acme.zendesk.com/api/v2/"

// around has tickets from before and after the suite's moment, which is minute -180. All that came later says "future".
var around = history{
	1: {
		{minute: -300, say: "First", set: object{"tags": tags("web"), "77": "A-1"}},
		{minute: -250, by: anna, say: "Hello", set: object{"status": "pending"}},
		{minute: -180, say: "Second", set: object{"status": "open"}},
		{minute: -179, by: ben, say: "future",
			set: object{"status": "solved", "tags": tags("future"), "77": "future", "assignee_id": ben, "priority": "urgent"}},
	},
	2: {{minute: -900, say: "Old"}, {minute: -800, by: anna, say: "Done", set: object{"status": "closed"}}},
	3: {{minute: -179, say: "future"}},
}

func example(t *testing.T, content string, act func(*servicetest.Agent)) servicetest.Example {
	section := helpdesk.Service()
	check(t, yaml.Unmarshal(fmt.Appendf(nil, "{kind: zendesk, history: %q}", write(t, map[string]string{"a": content})), section))
	return servicetest.Example{Service: section, Act: act, Kinds: []string{"ticket.reply", "ticket.update"}}
}

func TestTheSharedSuite(t *testing.T) {
	servicetest.Run(t, example(t, around.audited(), func(a *servicetest.Agent) {
		a.Call("PUT "+api+"tickets/1.json", `{"ticket": {"comment": {"body": "Done"}}}`)
		a.Call("PUT "+api+"tickets/1/tags", `{"tags": ["done"]}`)
	}))
}

func search(query string) string { return "search.json?query=" + url.QueryEscape(query) }

func TestNothingLaterCanBeRead(t *testing.T) {
	later := regexp.MustCompile("future|solved|urgent|T09:01|zelda3")
	for name, content := range map[string]string{"audits": around.audited(), "export": around.export()} {
		got := servicetest.Record(t, example(t, content, func(a *servicetest.Agent) {
			for _, path := range []string{
				"tickets", "tickets/1?include=users", "tickets/1/comments", "tickets/1/audits", "tickets/1/tags", "tickets/show_many?ids=1,3",
				"users?role=end-user", "users/show_many?ids=1003", "users/1001/tickets/requested", search("type:ticket"), search("zelda"),
			} {
				if reply := a.Call("GET "+api+path, ""); reply.Code != 200 || later.Match(reply.Body.Bytes()) {
					t.Errorf("%s: %s gives %d or has %q: %s", name, path, reply.Code, later.Find(reply.Body.Bytes()), reply.Body)
				}
			}
			for _, query := range []string{
				"future", "tags:future", "status:solved", "priority>low", "assignee:ben", "custom_field_77:future", "commenter:12", "3 type:ticket",
				"updated>2024-05-01T09:00:00Z", "created>2024-05-01T09:00:00Z", "solved>2024-04-30", "email:zelda3@corp.test",
			} {
				if body := a.Call("GET "+api+search(query), "").Body.String(); gjson.Get(body, "count").Raw != "0" {
					t.Errorf("%s: %s finds %s", name, query, body)
				}
			}
			wantNotFound(t, a, "tickets/3", "tickets/3/comments", "users/1003", "users/1003/tickets/requested")
		}))
		if len(got.Sends)+len(got.Actions)+len(got.Problems) > 0 || (len(got.Doubts) > 0) != (name == "export") {
			t.Errorf("%s: want only reads, and a doubt where the custom field is withheld: %+v %+v", name, got.Problems, got.Doubts)
		}
	}
}

func wantNotFound(t *testing.T, a *servicetest.Agent, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if status := a.Call("GET "+api+path, "").Code; status != http.StatusNotFound {
			t.Errorf("%s gives %d", path, status)
		}
	}
}

func TestTheAPI(t *testing.T) {
	got := servicetest.Record(t, example(t, around.audited(), func(a *servicetest.Agent) {
		for _, c := range []struct{ call, body, path, want string }{
			{"GET tickets/1", "", "ticket.[status,tags,custom_fields.0.value,updated_at]", `["open",["web"],"A-1","2024-05-01T09:00:00Z"]`},
			{"GET tickets/1/comments?sort_order=desc", "", "comments.#.body", `["Second","Hello","First"]`},
			{"GET tickets/1/comments?page[size]=2", "", "[comments.#,meta.has_more,meta.after_cursor]", `[2,true,"2"]`},
			{"GET tickets/1/comments?page[size]=2&page[after]=2", "", "[comments.#.body,links.next]", `[["Second"],null]`},
			{"GET tickets?per_page=1&page=2", "", "[tickets.#.id,count,next_page]", `[[1],2,null]`},
			{"GET tickets?per_page=x", "", "error", `"BadRequest"`},
			{"GET " + search("type:ticket status<solved requester:ZELDA1@corp.test -tags:vip created>1day"), "", "results.#.id", "[1]"},
			{"GET " + search("status:open status:closed"), "", "results.#.id", "[1,2]"},
			{"GET users/search?query=zelda2@corp.test", "", "users.#.id", "[1002]"},
			{"PUT tickets/1", `{"ticket": {"comment": {"html_body": "<p>A &amp; B</p>", "public": false}}}`, "audit.events.0.body", `"A \u0026 B"`},
			{"PUT tickets/1/tags", `{"tags": ["Paid", "x"]}`, "tags", `["paid","web","x"]`},
			{"DELETE tickets/1/tags?tags=x", "", "tags", `["paid","web"]`},
			{"PUT tickets/update_many?ids=1,2", `{"ticket": {"status": "solved"}}`, "job_status.results.#.success", "[true,false]"},
			{"GET job_statuses/1", "", "job_status.status", `"completed"`},
			{"GET " + search("status:solved tags:paid"), "", "count", "1"},
			{"PUT tickets/1", `{"ticket": {"status": "done"}}`, "error", `"RecordInvalid"`},
			{"PUT tickets/1", `{"ticket": {"safe_update": true, "updated_stamp": "2024-01-01T00:00:00Z"}}`, "error", `"UpdateConflict"`},
			{"PUT tickets/1", `{"ticket": {"email_ccs": [{"user_email": "x@y.test"}]}}`, "error", `"Forbidden"`},
			{"GET " + search("type:ticket due_date<2024-01-01"), "", "error", `"Forbidden"`},
			{"POST tickets/1/merge", "{}", "error", `"Forbidden"`},
		} {
			method, path, _ := strings.Cut(c.call, " ")
			if body := a.Call(method+" "+api+path, c.body).Body.String(); gjson.Get(body, c.path).Raw != c.want {
				t.Errorf("%s: want %s at %s in %s", c.call, c.want, c.path, body)
			}
		}
	}))
	var seen []string
	for _, action := range got.Actions {
		if action.Status == recorder.Applied {
			seen = append(seen, encode(action.Fields))
		}
	}
	for _, problem := range got.Problems {
		seen = append(seen, problem.Subject)
	}
	const want = `{"body":"A \u0026 B","ticket":"1"}; {"status":"solved","tags":["paid","web"],"ticket":"1"}; ` +
		`helpdesk: an update of a ticket's email_ccs; helpdesk: the search term due_date<; helpdesk: POST /api/v2/tickets/{id}/merge`
	if got := strings.Join(seen, "; "); got != want {
		t.Errorf("got %s", got)
	}
}
