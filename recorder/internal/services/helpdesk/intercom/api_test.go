package intercom_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/service/servicetest"
	"github.com/replaydiff/replaydiff/recorder/internal/services/helpdesk"
)

func contact(id string, created, updated int, plan string) object {
	return object{
		"type": "contact", "id": id, "role": "user", "external_id": "x-" + id, "name": "Zelda Quirk", "email": id + "@corp.test",
		"created_at": at(created), "updated_at": at(updated), "custom_attributes": object{"plan": plan},
	}
}

// around has what came before and after the case. All that came later says "future", or is from minute 1 on.
var around = lines(
	object{"type": "admin.list", "admins": []any{anna, ben}},
	object{"type": "list", "data": []object{{"type": "tag", "id": "7", "name": "paid"}}},
	contact("c1", -9000, -9000, "pro"), contact("c2", -900, 1, "future"), contact("c3", 1, 1, "future"),
	with(with(conversation("1", -120, zelda, "First words",
		with(part(-70, "comment", anna, "Hello"), object{"attachments": []object{{"name": "a.pdf"}}}), assigns(-69, anna, "team", "4"),
		part(-68, "close", anna, ""), part(0, "comment", zelda, "Second"),
		part(1, "note", ben, "future"), assigns(1, ben, "admin", "12"), part(1, "close", ben, "future")), tagged("6", "later", 1, ben)),
		object{
			"state": "closed", "title": "future", "priority": "priority", "admin_assignee_id": 12, "team_assignee_id": "4",
			"custom_attributes": object{"AI Title": "future"}, "conversation_rating": object{"remark": "future"},
			"statistics": object{"last_close_at": at(1)},
		}),
	with(conversation("2", -900, object{"type": "user", "id": "c2"}, "Old", part(-800, "close", anna, "Done")),
		with(tagged("5", "web", -800, anna), object{"state": "closed", "team_assignee_id": nil})),
	conversation("3", 1, object{"type": "user", "id": "c3"}, "future"),
)

func example(t *testing.T, history string, act func(*servicetest.Agent)) servicetest.Example {
	section := helpdesk.Service()
	check(t, yaml.Unmarshal(fmt.Appendf(nil, "{kind: intercom, history: %q}", write(t, history)), section))
	return servicetest.Example{Service: section, Act: act, Kinds: []string{"ticket.reply", "ticket.update"}}
}

func call(a *servicetest.Agent, line, body string) (int, string) {
	reply := a.Call(strings.Replace(line, " ", " api.eu.intercom.io/", 1), body)
	return reply.Code, reply.Body.String()
}

func where(field, operator string, value any) string {
	return lines(object{"query": object{"field": field, "operator": operator, "value": value}})
}

const (
	search       = "POST conversations/search"
	searchPeople = "POST contacts/search"
	reply        = "POST conversations/1/reply"
	manage       = "POST conversations/1/parts"
	asAdmin      = `{"type": "admin", "admin_id": "11", "message_type": `
)

func TestTheSharedSuite(t *testing.T) {
	servicetest.Run(t, example(t, around, func(a *servicetest.Agent) {
		call(a, reply, asAdmin+`"comment", "body": "Done"}`)
		call(a, manage, asAdmin+`"close"}`)
	}))
}

func TestNothingLaterCanBeRead(t *testing.T) {
	later := regexp.MustCompile(fmt.Sprint(`future|later|c3|"priority":"priority"|"admin_assignee_id":12|`, at(1)))
	got := servicetest.Record(t, example(t, around, func(a *servicetest.Agent) {
		for _, c := range [][2]string{
			{"GET conversations"}, {"GET conversations/1"}, {"GET conversations/1?display_as=plaintext"}, {"PUT conversations/1", `{"read": true}`},
			{"GET contacts"}, {"GET contacts/c2"}, {"GET contacts/find_by_external_id/x-c2"},
			{search, where("created_at", ">", 0)}, {searchPeople, where("email", "~", "corp")},
		} {
			if status, body := call(a, c[0], c[1]); status != 200 || later.MatchString(body) {
				t.Errorf("%s gives %d, or has %q: %s", c[0], status, later.FindString(body), body)
			}
		}
		for _, c := range [][2]string{
			{search, where("id", "=", "3")}, {search, where("source.body", "~", "future")}, {search, where("tag_ids", "IN", []string{"6"})},
			{search, where("updated_at", ">", at(0)+1)}, {search, where("created_at", ">", at(0)+1)}, {search, where("priority", "=", "priority")},
			{search, where("admin_assignee_id", "=", 12)}, {search, where("teammate_ids", "=", "12")}, {search, where("contact_ids", "=", "c3")},
			{search, where("statistics.last_close_at", ">", at(0))}, {search, where("source.author.email", "=", "c3@corp.test")},
			{searchPeople, where("email", "=", "c3@corp.test")}, {searchPeople, where("custom_attributes.plan", "=", "future")},
		} {
			if _, body := call(a, c[0], c[1]); gjson.Get(body, "total_count").Raw != "0" {
				t.Errorf("%s finds %s", c[1], body)
			}
		}
		for _, path := range []string{"conversations/3", "contacts/c3", "contacts/find_by_external_id/x-c3"} {
			if status, _ := call(a, "GET "+path, ""); status != 404 {
				t.Errorf("%s gives %d", path, status)
			}
		}
	}))
	if len(got.Sends)+len(got.Actions)+len(got.Problems) > 0 {
		t.Errorf("want only reads: %+v %+v %+v", got.Sends, got.Actions, got.Problems)
	}
}

func TestWhatIsWithheldIsADoubt(t *testing.T) {
	withForm := around + lines(with(conversation("4", -5, zelda, "Hi", answers), object{"custom_attributes": object{"order": "A-1"}}))
	for _, test := range []struct {
		reason, call, body string
		doubts             int
	}{
		{"a contact that has not changed since", "GET contacts/c1", "", 0},
		{"one that has", "GET contacts/c2", "", 1},
		{"a search that would find it today", searchPeople, where("custom_attributes.plan", "=", "future"), 1},
		{"one that would not", searchPeople, where("custom_attributes.plan", "=", "pro"), 0},
		{"an attribute that no part dates", "GET conversations/4", "", 1},
	} {
		got := servicetest.Record(t, example(t, withForm, func(a *servicetest.Agent) { call(a, test.call, test.body) }))
		if len(got.Doubts) != test.doubts {
			t.Errorf("%s: got %+v", test.reason, got.Doubts)
		}
	}
}

const parts = "conversation_parts.conversation_parts."

// calls are made in order. Each has the client's type for its reply.
var calls = []struct{ call, body, shape, path, want string }{
	{"GET me", "", "AdminWithApp", "type", `"admin"`},
	{"GET admins", "", "AdminList", "admins.#.name", `["Anna Visser","Ben Okafor","Agent"]`},
	{"GET admins/12", "", "Admin", "email", `"ben@shop.test"`},
	{"GET tags", "", "TagList", "data.#.id", `["5","6","7"]`},
	{"GET tags/7", "", "Tag", "name", `"paid"`},
	{"POST tags", `{"name": "paid"}`, "Tag", "id", `"7"`},
	{"GET contacts/c1", "", "Contact", "[email,custom_attributes.plan]", `["c1@corp.test","pro"]`},
	{"GET contacts?per_page=1&starting_after=1", "", "ContactList", "[data.#.id,total_count]", `[["c2"],2]`},
	{searchPeople, where("email", "=", "C2@corp.test"), "ContactList", "data.#.id", `["c2"]`},
	{searchPeople, where("created_at", "=", at(-901)), "ContactList", "data.#.id", `["c2"]`},
	{searchPeople, where("created_at", ">", at(-901)), "ContactList", "total_count", `0`},
	{"GET conversations/1", "", "Conversation", "[state,team_assignee_id,statistics.count_reopens]", `["open","4",1]`},
	{"GET conversations/1", "", "Conversation", parts + "#.part_type", `["comment","assignment","close","comment"]`},
	{"GET conversations/2?display_as=plaintext", "", "Conversation", "[state,source.body,tags.tags.#.name]", `["closed","Old",["web"]]`},
	{"GET conversations?per_page=1", "", "ConversationList", "[conversations.#.id,pages.next.starting_after]", `[["1"],"1"]`},
	{"GET conversations?per_page=151", "", "Error_", "errors.0.code", `"parameter_invalid"`},
	{search, where("source.body", "=", "words"), "ConversationList", "conversations.#.id", `["1"]`},
	{search, where("tag_ids", "NIN", []string{"5"}), "ConversationList", "conversations.#.id", `["1"]`},
	{search, `{"sort": {"field": "created_at", "order": "ascending"}, "query": {"operator": "OR", "value": [
		{"field": "open", "operator": "=", "value": true}, {"field": "contact_ids", "operator": "=", "value": "c2"}]}}`,
		"ConversationList", "conversations.#.id", `["2","1"]`},
	{search, `{"query": {"operator": "AND", "value": [
		{"field": "open", "operator": "=", "value": true}, {"field": "contact_ids", "operator": "=", "value": "c2"}]}}`,
		"ConversationList", "total_count", `0`},
	{search, `{}`, "Error_", "errors.0.code", `"parameter_invalid"`},
	{reply, asAdmin + `"note", "body": "<p>A &amp; B</p>"}`, "Conversation", parts + "4.part_type", `"note"`},
	{reply, asAdmin + `"comment", "body": "Sorry"}`, "Conversation", "waiting_since", `null`},
	{manage, asAdmin + `"assignment", "assignee_id": "12"}`, "Conversation", "admin_assignee_id", `12`},
	{manage, asAdmin + `"snoozed", "snoozed_until": 1800000000}`, "Conversation", "[state,snoozed_until]", `["snoozed",1800000000]`},
	{manage, asAdmin + `"close"}`, "Conversation", "open", `false`},
	{"POST conversations/1/tags", `{"id": "5", "admin_id": "11"}`, "Tag", "applied_by.id", `"11"`},
	{"POST conversations/1/tags", `{"id": "7", "admin_id": "11"}`, "Tag", "name", `"paid"`},
	{"DELETE conversations/1/tags/5", `{"admin_id": "11"}`, "Tag", "name", `"web"`},
	{"PUT conversations/1", `{"custom_attributes": {"topic": "billing"}}`, "Conversation", "custom_attributes", `{"topic":"billing"}`},
	{search, where("tag_ids", "=", "7"), "ConversationList", "conversations.#.state", `["closed"]`},
	{reply, `{"message_type": "comment", "body": "From nobody"}`, "Error_", "errors.0.message", `"admin_id is required"`},
	{"POST conversations/3/reply", asAdmin + `"comment", "body": "Too early"}`, "Error_", "errors.0.code", `"not_found"`},
	{search, where("conversation_rating.score", "=", 5), "Error_", "errors.0.code", `"action_forbidden"`},
	{"POST conversations/1/convert", "{}", "Error_", "errors.0.code", `"action_forbidden"`},
}

func TestTheAPI(t *testing.T) {
	got := servicetest.Record(t, example(t, around, func(a *servicetest.Agent) {
		for _, c := range calls {
			if _, body := call(a, c.call, c.body); gjson.Get(body, c.path).Raw != c.want {
				t.Errorf("%s %s: want %s at %s in %s", c.call, c.body, c.want, c.path, body)
			}
		}
	}))
	var seen []string
	for _, action := range got.Actions {
		if action.Status == recorder.Applied {
			seen = append(seen, fmt.Sprint(action.Kind, " ", action.Fields))
		}
	}
	for _, problem := range got.Problems {
		seen = append(seen, problem.Subject)
	}
	want := []string{
		"ticket.note map[body:A & B ticket:1]", "ticket.reply map[body:Sorry ticket:1]",
		"ticket.update map[assignee:12 custom_fields.topic:billing status:solved tags:[paid] ticket:1]",
		"helpdesk: a search by conversation_rating.score", "helpdesk: POST /conversations/{id}/convert",
	}
	if diff := cmp.Diff(want, seen); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// The client's types have no null, which Intercom's description gives for a value that is absent.
var null = regexp.MustCompile(`:null\b`)

func TestRepliesHaveTheTypesOfTheClient(t *testing.T) {
	modules, dir := needs.NodeModules(t, "intercom-client", "typescript"), t.TempDir()
	source := "import { Intercom } from 'intercom-client';\n// @ts-expect-error the types must be in force\nconst bad: Intercom.Tag = {};\n"
	servicetest.Record(t, example(t, around, func(a *servicetest.Agent) {
		for i, c := range calls {
			_, body := call(a, c.call, c.body)
			source += fmt.Sprintf("const r%d: Intercom.%s = %s", i, c.shape, null.ReplaceAllString(body, ":undefined"))
		}
	}))
	check(t, os.Symlink(modules, filepath.Join(dir, "node_modules")))
	check(t, os.WriteFile(filepath.Join(dir, "replies.ts"), []byte(source), 0o600))
	tsc := exec.CommandContext(t.Context(), "node", filepath.Join(modules, "typescript/bin/tsc"),
		"--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "--lib", "es2022", "--typeRoots", "none", "replies.ts")
	tsc.Dir = dir
	if output, err := tsc.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
