package intercom_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/services/helpdesk/desk"
	"github.com/replaydiff/replaydiff/recorder/internal/services/helpdesk/intercom"
)

type object = map[string]any

var (
	// moment is that of the shared suite's case. Minutes count from it.
	moment  = time.Date(2024, 5, 1, 9, 0, 0, 0, time.UTC)
	handoff = desk.Handoff{Tags: []string{"needs_human"}, Groups: []string{"9"}}

	zelda = object{"type": "user", "id": "c1"}
	anna  = object{"type": "admin", "id": "11", "name": "Anna Visser", "email": "anna@shop.test"}
	ben   = object{"type": "admin", "id": "12", "name": "Ben Okafor", "email": "ben@shop.test"}
	fin   = object{"type": "admin", "id": "13", "name": "Fin", "email": "operator+abc@intercom.io"}
)

func at(minute int) int64 { return moment.Add(time.Duration(minute) * time.Minute).Unix() }

func with(o, more object) object {
	o = maps.Clone(o)
	maps.Copy(o, more)
	return o
}

func part(minute int, kind string, author object, body string) object {
	o := object{"type": "conversation_part", "id": fmt.Sprint(kind, minute), "part_type": kind, "created_at": at(minute), "author": author}
	if body != "" {
		o["body"] = "<p>" + body + "</p>"
	}
	return o
}

func assigns(minute int, author object, kind, id string) object {
	return with(part(minute, "assignment", author, ""), object{"assigned_to": object{"type": kind, "id": id}})
}

func tagged(id, name string, minute int, by object) object {
	return object{"tags": object{"tags": []object{{"type": "tag", "id": id, "name": name, "applied_at": at(minute), "applied_by": by}}}}
}

// conversation is open, and was last updated by its last part.
func conversation(id string, minute int, author object, body string, parts ...object) object {
	updated := any(at(minute))
	if len(parts) > 0 {
		updated = parts[len(parts)-1]["created_at"]
	}
	return object{
		"type": "conversation", "id": id, "created_at": at(minute), "updated_at": updated, "state": "open",
		"source":             object{"type": "email", "id": "s" + id, "subject": "<p>Help</p>", "body": "<p>" + body + "</p>", "author": author},
		"conversation_parts": object{"type": "conversation_part.list", "conversation_parts": append([]object{}, parts...)},
	}
}

func lines(values ...any) string {
	var out strings.Builder
	for _, value := range values {
		if err := json.NewEncoder(&out).Encode(value); err != nil {
			panic(err)
		}
	}
	return out.String()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, content string) string {
	file := filepath.Join(t.TempDir(), "history.json")
	check(t, os.WriteFile(file, []byte(content), 0o600))
	return file
}

// story gives each turn with the person's actions, and why each other conversation is skipped.
func story(h *desk.History) (told []string) {
	for _, ticket := range h.Ordered() {
		turns, skipped := ticket.Turns(handoff)
		if skipped != "" {
			told = append(told, string(skipped))
		}
		for _, turn := range turns {
			said, work := turn.Conversation(), h.Work(turn, turn.Answer().At.Add(10*time.Minute), handoff)
			line := fmt.Sprintf("%d: %s", len(said), said[len(said)-1].Body)
			for _, action := range work.Actions {
				delete(action.Fields, "ticket")
				line += fmt.Sprint(" | ", strings.TrimPrefix(action.Kind, "ticket."), " ", strings.TrimPrefix(fmt.Sprint(action.Fields), "map"))
			}
			if work.UnsureHandoff {
				line += " | unsure"
			}
			told = append(told, line)
		}
	}
	return told
}

func ask(parts ...object) object { return conversation("1", 0, zelda, "Hi", parts...) }

var (
	answers = part(5, "comment", anna, "Yes")
	retags  = part(6, "conversation_tags_updated", anna, "")
	closed  = object{"state": "closed"}
)

var stories = []struct {
	reason string
	saved  []any
	want   []string
}{
	{"a question, its answer, and a close that carries the reply", []any{with(ask(
		part(2, "note", anna, "Hm"), part(5, "comment", anna, "Which &amp; when?"), part(6, "snoozed", anna, ""),
		part(60, "comment", zelda, "May</p><blockquote>Which?</blockquote><p>"), part(65, "close", anna, "Done")), closed),
	}, []string{
		"1: Hi | note [body:Hm] | reply [body:Which & when?] | update [status:snoozed]", "4: May | reply [body:Done] | update [status:solved]",
	}},
	{"the first reply takes the conversation, which is no action",
		[]any{with(ask(with(assigns(5, anna, "admin", "11"), object{"body": "<p>Yes</p>"})), object{"admin_assignee_id": 11})},
		[]string{"1: Hi | reply [body:Yes]"}},
	{"it is given to a colleague", []any{with(ask(answers, assigns(6, anna, "admin", "12")), object{"admin_assignee_id": 12})},
		[]string{"1: Hi | reply [body:Yes] | update [assignee:12]"}},
	{"a hand-off to a team ends the turn",
		[]any{with(ask(assigns(3, anna, "team", "9"), part(5, "comment", ben, "Yes")), object{"team_assignee_id": 9})},
		[]string{"1: Hi | escalate []"}},
	{"a tag is dated by itself", []any{with(ask(answers, retags), tagged("5", "billing", 6, anna))},
		[]string{"1: Hi | reply [body:Yes] | update [tags:[billing]]"}},
	{"a workflow's tag is not the person's", []any{fin, with(ask(answers), tagged("5", "billing", 5, object{"type": "admin", "id": "13"}))},
		[]string{"1: Hi | reply [body:Yes]"}},
	{"a hand-off by a tag that was taken off since", []any{ask(answers, with(retags, object{"event_details": object{"tags_added": handoff.Tags}}))},
		[]string{"1: Hi | reply [body:Yes] | escalate []"}},
	{"the same, where the part does not name the tag", []any{ask(answers, retags)}, []string{"1: Hi | reply [body:Yes] | unsure"}},
	{"an attribute that the person set, and one of Intercom's",
		[]any{with(ask(answers, with(part(6, "conversation_attribute_updated_by_admin", anna, ""),
			object{"event_details": object{"attribute": object{"name": "topic"}, "value": object{"name": "billing"}}})),
			object{"custom_attributes": object{"topic": "billing", "CX Score rating": 5}})},
		[]string{"1: Hi | reply [body:Yes] | update [custom_fields.topic:billing]"}},
	{"a timer closed it", []any{with(ask(answers, part(7, "close", fin, "")), closed)}, []string{"1: Hi | reply [body:Yes]"}},
	{"a person answers after Fin", []any{ask(part(1, "comment", fin, "See this"), part(2, "comment", zelda, "No"), answers)},
		[]string{"3: No | reply [body:Yes]"}},
	{"only Fin answers", []any{ask(part(1, "comment", fin, "See this"))}, []string{"answered by a bot"}},
	{"Fin answers in an admin's name", []any{ask(part(1, "comment", with(anna, object{"from_ai_agent": true}), "So"))}, []string{"answered by a bot"}},
	{"a note is no answer", []any{ask(part(1, "note", anna, "Hm"))}, []string{"no answer"}},
	{"staff wrote first", []any{with(conversation("1", 0, anna, "News"), object{"contacts": object{"contacts": []any{zelda}}})},
		[]string{"nothing from the customer"}},
	{"a list has no parts", []any{object{"conversations": []any{with(ask(), object{"conversation_parts": nil})}}},
		[]string{"no comments in the history"}},
	{"a newer copy has lost its first parts",
		[]any{ask(part(60, "comment", zelda, "And?"), part(65, "comment", anna, "No")), ask(answers), ask(answers)},
		[]string{"1: Hi | reply [body:Yes]", "3: And? | reply [body:No]"}},
}

func TestPartsGiveWhatThePersonDid(t *testing.T) {
	for _, test := range stories {
		h, err := desk.Read(write(t, lines(test.saved...)), intercom.Face{})
		check(t, err)
		frozen, err := desk.FromObjects(h.Objects)
		check(t, err)
		array, err := desk.Read(write(t, "\uFEFF"+lines(test.saved)), intercom.Face{})
		check(t, err)
		for form, h := range map[string]*desk.History{"lines": h, "a snapshot": frozen, "one array": array} {
			if diff := cmp.Diff(test.want, story(h)); diff != "" {
				t.Errorf("%s, from %s (-want +got):\n%s", test.reason, form, diff)
			}
		}
	}
}

func TestABadHistoryIsRefusedWithARemedy(t *testing.T) {
	for reason, bad := range map[string]object{
		"an error":              {"type": "error.list", "errors": []any{}},
		"no id":                 with(ask(), object{"id": nil}),
		"no time":               with(ask(), object{"created_at": "soon"}),
		"a part with no time":   ask(with(answers, object{"created_at": nil})),
		"a ticket of Zendesk's": {"id": 1, "subject": "Help", "type": "question"},
	} {
		if _, err := desk.Read(write(t, lines(bad)), intercom.Face{}); usererr.Remedy(err) == "" {
			t.Errorf("%s: got %v", reason, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, test := range stories {
		f.Add(lines(test.saved...))
	}
	file := write(f, "")
	f.Fuzz(func(t *testing.T, content string) {
		check(t, os.WriteFile(file, []byte(content), 0o600))
		h, err := desk.Read(file, intercom.Face{})
		if err != nil {
			return
		}
		frozen, err := desk.FromObjects(h.Objects)
		if check(t, err); !slices.Equal(story(h), story(frozen)) {
			t.Errorf("a snapshot changes %q to %q", story(h), story(frozen))
		}
		for v := range h.NewAccount(recorder.Case{At: moment}, desk.Turn{}, handoff, "").Tickets() {
			if v.Updated.After(moment) {
				t.Errorf("conversation %s is from %v", v.ID, v.Updated)
			}
		}
	})
}
