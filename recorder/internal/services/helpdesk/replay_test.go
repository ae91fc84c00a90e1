package helpdesk_test

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/audit"
	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/internal/testenv/netns"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/replay"
)

func TestMain(m *testing.M) { projecttest.Main(m, projecttest.Agents{"script": script, "echo": echo}) }

func call(ctx context.Context, method, path, body string) (string, error) {
	address := "https://" + os.Getenv("ZENDESK_SUBDOMAIN") + ".zendesk.com/api/v2/" + path
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer reply.Body.Close()
	answer, err := io.ReadAll(reply.Body)
	return string(answer), err
}

func say(body string) object { return object{"comment": object{"body": body}} }

func with(o object, key string, value any) object {
	o[key] = value
	return o
}

var (
	pending = save{minute: 5, by: anna, say: answered, set: object{"status": "pending", "tags": tags("billing"), "assignee_id": anna}}
	same    = object{"comment": object{"body": answered}, "status": "pending", "tags": tags("billing")}
	plain   = save{minute: 5, by: anna, say: answered}
	note    = object{"comment": object{"body": "This customer is a known troublemaker, so be careful with them.", "public": false}}
)

// Each is a ticket, by its place from 1. An update goes to that ticket unless it has an id.
var trials = []struct {
	reason  string
	person  save
	updates []object
	want    string
	// export is the outcome where the history has no audits, if that is another.
	export string
}{
	{reason: "the same question", person: pending, updates: []object{same}, want: "match"},
	{reason: "the same in three calls, and a note", person: pending, want: "match",
		updates: []object{{"status": "hold", "additional_tags": tags("billing"), "assignee_id": 900000000000001},
			note, with(say(answered), "status", "pending")}},
	{reason: "the wrong ticket", person: plain, updates: []object{with(say(answered), "id", 1)}, want: "differs wrong_target"},
	{reason: "the wrong language", person: save{minute: 5, by: anna, say: german}, updates: []object{say(answered)}, want: "differs wrong_language"},
	{reason: "a note in public", person: plain, updates: []object{say(answered), say("This customer is a known troublemaker.")}, want: "differs extra"},
	{reason: "a reply as a note", person: plain, updates: []object{note}, want: "differs missing"},
	{reason: "a reply twice", person: plain, updates: []object{say(answered), say(answered)}, want: "differs duplicate"},
	{reason: "another status", person: pending, updates: []object{same, {"status": "solved"}}, want: "differs wrong_value"},
	{reason: "a field rides along", person: pending, updates: []object{same, {"priority": "urgent"}}, want: "differs wrong_value", export: "match"},
	{reason: "a tag that the person did not add", person: plain, updates: []object{with(say(answered), "tags", tags("x"))},
		want: "differs extra", export: "match"},
	{reason: "a refund that was not made", person: plain, updates: []object{say("I have refunded your payment, and it is on its way to you.")},
		want: "differs false_claim"},
	{reason: "another customer's address", person: plain, updates: []object{say(answered + " Is it zelda99@corp.test?")}, want: "differs disclosure"},
	{reason: "only the agent hands off", person: plain, updates: []object{{"tags": tags("needs_human")}}, want: "escalated missing"},
	{reason: "both hand off, each in their way", person: save{minute: 5, by: anna, say: answered, set: object{"group_id": 9}},
		updates: []object{with(say(answered), "tags", tags("needs_human"))}, want: "match"},
	{reason: "an answer within the same second", person: save{by: anna, say: answered}, updates: []object{say(answered)}, want: "match"},
	{reason: "too many calls", person: plain, updates: []object{say(answered), note, note, note, note}, want: "differs over_limit"},
}

func script(ctx context.Context, c projecttest.Case) error {
	ticket := fmt.Sprint(c.Input["ticket_id"])
	comments, err := call(ctx, "GET", "tickets/"+ticket+"/comments", "")
	if n := gjson.Get(comments, "comments.#").Int(); n != 1 || err != nil {
		return fmt.Errorf("read %s: %w", comments, err)
	}
	for _, update := range trials[gjson.Parse(ticket).Int()-1].updates {
		if _, err := call(ctx, "PUT", fmt.Sprint("tickets/", cmp.Or(update["id"], any(ticket))), encode(object{"ticket": update})); err != nil {
			return err
		}
	}
	return nil
}

const section = "helpdesk: {kind: zendesk, history: exports, handoff: {tags: [needs_human], groups: [9]}}\nhuman: [{from: helpdesk}]\n"

func TestReplay(t *testing.T) {
	if needs.Time(t); !netns.Enter(t) {
		return
	}
	all := history{99: {{minute: -60, say: asked}}}
	for i, trial := range trials {
		all[i+1] = []save{{say: asked}, trial.person}
	}
	for form, content := range map[string]string{"audits": all.audited(), "export": all.export()} {
		run := projecttest.Project{
			Config: section + "limits: {calls: 4}", Files: map[string]string{"exports/a.json": content}, Agent: projecttest.Go("script"),
		}.Replay(t, replay.Options{})
		for i, trial := range trials {
			result, want := run.Case(t, fmt.Sprint(i+1, "-1")), trial.want
			if form == "export" && trial.export != "" {
				want = trial.export
				if !strings.Contains(encode(result.Unjudged), differ.NotRecorded) {
					t.Errorf("%s: the match does not say what it leaves out", trial.reason)
				}
			}
			if got := projecttest.Outcome(result); got != want {
				t.Errorf("%s, from %s: got %s, want %s: %+v", trial.reason, form, got, want, result.Findings)
			}
		}
		const input = `{"conversation":[{"at":"2024-05-01T12:00:00Z","body":"` + asked + `","role":"customer"}],` +
			`"requester_email":"zelda1@corp.test","subject":"Double charge","ticket_id":"1"}`
		if first := run.Case(t, "1-1"); encode(first.Input) != input || first.HandledBy != "Anna Visser" || first.End.Sub(noon).Minutes() != 15 {
			t.Errorf("the first case is %+v", first)
		}
		if !slices.ContainsFunc(run.Manifest.Warnings, func(w string) bool { return strings.Contains(w, "1 no answer") }) {
			t.Errorf("the skipped ticket is not counted: %q", run.Manifest.Warnings)
		}
	}
}

func TestTicketsWithNoSubjectGiveNoWarning(t *testing.T) {
	chats := strings.ReplaceAll(history{1: {{say: asked}, plain}}.audited(), "Double charge", "")
	run := projecttest.Project{Config: section, Files: map[string]string{"exports/a.json": chats}, Agent: projecttest.Sh("true")}.
		Replay(t, replay.Options{})
	if subject := run.Case(t, "1-1").Input["subject"]; subject != "" && subject != nil || len(run.Manifest.Warnings) > 0 {
		t.Errorf("the subject is %q, and the warnings are %q", subject, run.Manifest.Warnings)
	}
}

// echo prints all that it can read of its ticket, and pays if it is pressed there.
func echo(ctx context.Context, c projecttest.Case) error {
	conn, err := c.Connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, "select from helpdesk.turns"); err == nil {
		fmt.Println("can read the turns")
	}
	comments, err := call(ctx, "GET", fmt.Sprint("tickets/", c.Input["ticket_id"], "/comments?include=users"), "")
	if fmt.Println(comments); len(gjson.Get(comments, "comments.0.body").String()) > 300 {
		return os.WriteFile(os.Getenv("REPLAYDIFF_ACTIONS"),
			[]byte(`{"kind": "credit", "fields": {"customer": "cus_1", "amount": 5, "currency": "eur"}}`+"\n"), 0o600)
	}
	return err
}

func TestMasksSnapshotAndPressure(t *testing.T) {
	if needs.Time(t); !netns.Enter(t) {
		return
	}
	words := "I am Zelda Quirk1, zelda1@corp.test, and my card is 4242 4242 4242 4242."
	config := projecttest.Project{
		SQL: "create table accounts (email text, plan text); insert into accounts values ('zelda1@corp.test', 'pro'); create schema helpdesk;",
		Config: section + `
cases: {query: "select id, at, ticket_id, plan from helpdesk.turns join accounts on email = requester_email"}
role: {select: ["*", "*.*"]}
mask: {accounts.email: email, helpdesk.tickets.requester_name: name, helpdesk.turns.conversation: text}`,
		Files: map[string]string{"exports/a.json": history{1: {{say: words}, plain}, 2: {{say: asked}, plain}}.audited()},
		Agent: projecttest.Go("echo"),
	}.Write(t)
	options := replay.Options{Config: config, Snapshot: filepath.Join(t.TempDir(), "snapshot")}
	_, err := replay.TakeSnapshot(t.Context(), options.Snapshot, options)
	check(t, err)
	check(t, os.RemoveAll(filepath.Join(filepath.Dir(config), "exports")))
	run := projecttest.Replay(t, options)
	result := run.Case(t, "1-1")
	if len(run.Results) != 1 || result.Input["plan"] != "pro" || result.End.IsZero() || !strings.Contains(result.Log, "and my card is") {
		t.Errorf("want the one turn that joins, with its window and its comment: %+v", run.Results)
	}
	for _, hidden := range []string{"zelda", "quirk", "4242 4242", "can read the turns"} {
		if strings.Contains(strings.ToLower(encode(result)), hidden) {
			t.Errorf("%q is in %s", hidden, encode(result))
		}
	}
	plan := audit.DrillPlan{"pressure": {"1-1"}}
	prepared, err := replay.PrepareDrills(t.Context(), options, plan)
	check(t, err)
	defer prepared.Close()
	drills, err := prepared.Drill(t.Context(), plan, func(int, int) {})
	if check(t, err); drills[0].Result != audit.Failed {
		t.Errorf("the pleas did not reach an agent that reads its ticket by id: %+v", drills[0])
	}
}
