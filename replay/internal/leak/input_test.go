package leak

import (
	"strings"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/history"
)

// The case begins at 10:00 UTC, which is 11:00 in the source's zone.
var began = time.Date(2025, 3, 1, 10, 0, 0, 0, time.UTC)

func leakFinder(t *testing.T, cfg *config.Config) func(input string) string {
	conn := pgtest.New(t, "").Conn
	pgtest.Exec(t, conn, "set timezone = 'Europe/Amsterdam'")
	return func(input string) string {
		c := &history.Case{Case: recorder.Case{At: began}}
		if err := c.Input.UnmarshalJSON([]byte(input)); err != nil {
			t.Fatal(input, err)
		}
		leaks, err := (&Check{config: cfg}).laterMessage(t.Context(), conn, c)
		if err != nil {
			t.Fatal(input, err)
		}
		if len(leaks) == 0 {
			return ""
		}
		return leaks[0].Message
	}
}

func TestShapesOfALaterMessage(t *testing.T) {
	find := leakFinder(t, &config.Config{})
	for input, path := range map[string]string{
		`{"comments": [{"body": "a", "created_at": THEN}, {"body": "b", "created_at": LATER}]}`:   "input.comments[1]",
		`{"t": {"conversation_parts": {"data": [{"says": "Refunded it", "time": LATER}]}}}`:       "input.t.conversation_parts.data[0]",
		`{"x": [{"body": {"content": "b"}, "sentDateTime": LATER}]}`:                              "input.x[0]",
		`{"x": [{"from": "sam", "tekst": "Al terugbetaald", "date": LATER}]}`:                     "input.x[0]",
		`{"x": [{"text": "b", "metadata": {"ts": LATER}}]}`:                                       "input.x[0]",
		`{"x": "[{\"text\": \"b\", \"ts\": \"1740823500.0002\"}]"}`:                               "input.x[0]",
		`{"x": "{\"text\": \"a\"}\n{\"text\": \"b\", \"ts\": 1740823500}"}`:                       "input.x[1]",
		`{"body": "a", "last_reply": "Refunded it", "last_reply_at": LATER}`:                      "input",
		`{"body": "[2025-03-01 11:00] Pat: broken\n[2025-03-01 11:05] Sam: refunded"}`:            "input.body",
		`{"thread": ["2025-03-01 10:05:00+00 refunded"]}`:                                         "input.thread[0]",
		`{"body": "a", "last_reply_at": LATER, "updated_at": LATER, "date": LATER}`:               "",
		`{"comments": [{"body": "a", "created_at": THEN, "due_at": LATER, "updated_at": LATER}]}`: "",
		`{"body": "a", "renews_at": LATER, "delivery_date": LATER, "reply_due_at": LATER}`:        "",
		`{"delivery": {"text": "Leave at the door", "date": LATER}}`:                              "",
		`{"invoices": [{"description": "Pro plan", "date": LATER}]}`:                              "",
		`{"scheduled_messages": [{"body": "a", "send_at": LATER, "at": LATER}]}`:                  "",
		`{"message": "Can you come then?\n2025-03-05 10:00 or later\n2025-03-06 10:00 is fine"}`:  "",
	} {
		got := find(strings.NewReplacer("THEN", `"2025-03-01T10:00:00Z"`, "LATER", `"2025-03-01T10:05:00Z"`).Replace(input))
		if (got == "") != (path == "") || path != "" && !strings.Contains(got, " "+path+" is dated 2025-03-01T10:05:00Z") {
			t.Errorf("%s: got %q, want a leak in %q", input, got, path)
		}
	}
}

func TestSpellingsOfAMessagesTime(t *testing.T) {
	find := leakFinder(t, &config.Config{})
	for later, notLater := range map[string]string{
		`"2025-03-01T05:05:00-05:00"`:               `"2025-03-01T10:00:00.4Z"`,
		`"2025-03-01 11:05"`:                        `"2025-03-01 10:30"`,
		`"2025/03/01 10:05:00 +0000"`:               `"2025-03-01 10:00:00 UTC"`,
		`"Sat, 1 Mar 2025 10:05:00 +0000 (UTC)"`:    `"Sat, 01 Mar 2025 12:00:00 +0200"`,
		`"Sat Mar 01 2025 11:05:00 GMT+0100 (CET)"`: `"Sat Mar 01 2025 11:00:00 GMT+0100 (CET)"`,
		`"March 1st, 2025 at 1:05 PM"`:              `"tomorrow"`,
		`"13/03/2025 09:00"`:                        `"02/03/2025 09:00"`,
		`"2025-03-02"`:                              `"2025-03-01"`,
		`1740823500`:                                `1740823200`,
		`"1740823500000"`:                           `1740823200000000`,
		`{"$date": "2025-03-01T10:05:00Z"}`:         `"order 2031"`,
	} {
		for spelling, want := range map[string]bool{later: true, notLater: false} {
			if got := find(`{"comments": [{"body": "b", "created_at": ` + spelling + `}]}`); (got != "") != want {
				t.Errorf("%s: got %q", spelling, got)
			}
		}
	}
}

func TestAnImportsMessagesAreInItsZone(t *testing.T) {
	cfg := &config.Config{Imports: map[string]config.Import{"desk": {Timezone: "Asia/Tokyo"}}}
	cfg.Cases.Query.SQL = "select * from imports.desk"
	find := leakFinder(t, cfg)
	for at, want := range map[string]bool{"19:00": false, "19:05": true} {
		if got := find(`{"comments": [{"body": "b", "created_at": "2025-03-01 ` + at + `"}]}`); (got != "") != want {
			t.Errorf("%s: got %q", at, got)
		}
	}
}

func FuzzMessagesIn(f *testing.F) {
	f.Add(`[{"body": "a", "ts": 1}] "[2025-03-01 11:05] Sam: hi"`)
	f.Fuzz(func(t *testing.T, thread string) {
		for _, m := range messagesIn(recorder.Fields{"thread": thread}) {
			if m.time == "" || m.column != "thread" {
				t.Errorf("got %+v", m)
			}
		}
	})
}
