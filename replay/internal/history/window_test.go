package history

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/config"
)

var nine = time.Date(2024, 1, 1, 9, 0, 0, 0, time.UTC)

func TestWindow(t *testing.T) {
	conn := pgtest.New(t, schema).Conn
	pgtest.Exec(t, conn, "set timezone = 'UTC'")
	for _, test := range []struct {
		reason, column string
		until          time.Duration
		invalid        bool
		err            string
	}{
		{reason: "a timestamp", column: "timestamptz '2024-01-01 11:00+01' as done", until: time.Hour},
		{reason: "Unix seconds", column: "1704101400 as done", until: 30 * time.Minute},
		{reason: "a date lasts all day", column: "date '2024-01-01' as done", until: 15 * time.Hour},
		{reason: "an open case has no end", column: "null::timestamptz as done"},
		{reason: "nor has one that ends in infinity", column: "timestamptz 'infinity' as done"},
		{reason: "an end before the start is bad history", column: "timestamptz '2024-01-01 08:00Z' as done", invalid: true},
		{reason: "the column must be there", column: "1 as other", err: `no column "done"`},
		{reason: "a date of unclear order is refused", column: "'03/04/2024' as done", err: "could be misread"},
	} {
		sql := "select 1 as id, timestamptz '2024-01-01 09:00Z' as at, " + test.column
		h, err := read(t, conn, config.Cases{Query: config.Query{SQL: sql}, Until: "done", Grace: time.Minute}, Selection{Last: 1})
		if err != nil || test.err != "" {
			if test.err == "" || !strings.Contains(fmt.Sprint(err), test.err) {
				t.Errorf("%s: got the error %v, want %q", test.reason, err, test.err)
			}
			continue
		}
		var until, end time.Time
		if test.until > 0 {
			until, end = nine.Add(test.until), nine.Add(test.until+time.Minute)
		}
		if c := h.Cases[0]; !c.Until.Equal(until) || !c.End.Equal(end) || len(c.Input) > 0 || (len(c.Problems) > 0) != test.invalid {
			t.Errorf("%s: got %+v", test.reason, c)
		}
	}
}

func TestCutWindows(t *testing.T) {
	hour := func(n int) time.Time { return nine.Add(time.Duration(n) * time.Hour) }
	for _, test := range []struct {
		reason    string
		end, want time.Time
		others    []Start
	}{
		{"the subject's next case ends the window", hour(5), hour(2), []Start{{"c", "x", hour(3)}, {"b", "x", hour(2)}}},
		{"also one that had no end", time.Time{}, hour(2), []Start{{"b", "x", hour(2)}}},
		{"any of the case's subjects does", hour(5), hour(1), []Start{{"a", "y", nine}, {"b", "x", hour(2)}, {"c", "y", hour(1)}}},
		{"a later one does not lengthen it", hour(5), hour(5), []Start{{"b", "x", hour(6)}}},
		{"earlier cases, ties and other subjects do nothing", hour(5), hour(5), []Start{{"b", "x", hour(-1)}, {"c", "x", nine}, {"d", "y", hour(1)}}},
		{"no subject is not one subject", hour(5), hour(5), []Start{{"a", "", nine}, {"b", "", hour(1)}}},
	} {
		c := &Case{Case: recorder.Case{ID: "a", At: nine, End: test.end}}
		(&History{Cases: []*Case{c}}).CutWindows(append(test.others, Start{"a", "x", nine}))
		if !c.End.Equal(test.want) {
			t.Errorf("%s: got %v, want %v", test.reason, c.End, test.want)
		}
	}
}

func TestClearedColumns(t *testing.T) {
	conn := pgtest.New(t, schema).Conn
	for sql, want := range map[string][]string{
		"select 11 as case_id, null as a, 1 as b, null as c":       {"a"},
		`select 11 as case_id, '{"b": null, "c": null}' as fields`: {"b"},
		"select 11 as case_id, null as a":                          nil,
	} {
		h, err := read(t, conn, config.Cases{}, Selection{Last: 1}, config.Human{Kind: "k", Query: config.Query{SQL: sql}, Cleared: []string{"a", "b"}})
		if want == nil {
			if !strings.Contains(fmt.Sprint(err), `cleared names "b"`) {
				t.Errorf("%s: got the error %v", sql, err)
			}
		} else if err != nil || !slices.Equal(h.Cases[0].Human[0].Cleared, want) {
			t.Errorf("%s: got %+v, %v, want %q cleared", sql, h, err, want)
		}
	}
}

func TestAtDatesAnActionUnlessItCanBeAField(t *testing.T) {
	conn := pgtest.New(t, schema).Conn
	for kind, dated := range map[string]bool{"db.orders.update": true, "refund": true, "db.tickets.update": false, "book_call": false} {
		human := config.Human{Kind: kind, Query: config.Query{SQL: "select 11 as case_id, timestamptz '2024-01-01 09:00Z' as at"}}
		h, err := read(t, conn, config.Cases{}, Selection{Last: 1}, human)
		if err != nil {
			t.Fatal(err)
		}
		action := h.Cases[0].Human[0]
		if _, isField := action.Fields["at"]; isField == dated || action.At.Equal(nine) != dated {
			t.Errorf("%s: got %+v", kind, action)
		}
	}
}
