package differ_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

const day = 24 * time.Hour

// pickedUp is when the person began, and agentsNow what the agent's clock read a moment later.
var (
	pickedUp  = time.Date(2025, time.March, 1, 10, 0, 0, 0, time.UTC)
	agentsNow = pickedUp.Add(312 * time.Millisecond)
	realNow   = time.Date(2026, time.June, 9, 17, 23, 41, 5e8, time.UTC)
)

func stamp(t time.Time) string { return `"` + t.Format(time.RFC3339Nano) + `"` }

// summary is the outcome, then what was left unjudged.
func summary(r differ.Result) string {
	parts := []string{outcome(r)}
	for _, u := range r.Unjudged {
		parts = append(parts, strings.TrimSpace(u.Reason+" "+u.Field))
	}
	return strings.Join(parts, "; ")
}

func TestTimes(t *testing.T) {
	const differs, unsure = "differs, major wrong_value ends_at", "match; unknown_leeway ends_at"
	persons := func(after time.Duration) string { return stamp(pickedUp.Add(after)) }
	agents := func(ahead time.Duration) string { return stamp(agentsNow.Add(ahead)) }
	month, odd := 30*day+5*time.Minute, 2629766*time.Second
	for _, test := range []struct {
		reason, human, agent, want string
		acted, window, tolerance   time.Duration
		zone                       string
	}{
		{reason: "both add 30 days to their clocks", human: persons(month), agent: agents(30 * day), acted: 5 * time.Minute, want: "match"},
		{reason: "the window tells as much", human: persons(month), agent: agents(30 * day), window: time.Hour, want: "match"},
		{reason: "and so does the row's stamp", human: persons(month) + `, "updated_at": ` + persons(5*time.Minute),
			agent: agents(29*day) + `, "updated_at": ` + agents(0), want: differs},
		{reason: "without any, the result says so", human: persons(month), agent: agents(30 * day), want: unsure},
		{reason: "now is not next month", human: persons(month), agent: agents(0), want: differs},
		{reason: "a day less is more than the person took", human: persons(month), agent: agents(29 * day), window: time.Hour, want: differs},
		{reason: "unless it is tolerated", human: persons(month), agent: agents(29 * day), window: time.Hour, tolerance: day, want: "match"},
		{reason: "a chosen time gets no leeway", human: `"2025-03-05T15:30:00Z"`, agent: `"2025-03-05T14:00:00Z"`, window: day, want: differs},
		{reason: "but it gets the tolerance", human: `"2025-03-05T15:00:00Z"`, agent: `"2025-03-05T14:00:00Z"`, tolerance: day, want: "match"},
		{reason: "an agent may read the real clock", human: persons(month), agent: stamp(realNow.Add(30*day + time.Second)),
			window: time.Hour, want: "match"},
		{reason: "Unix seconds are a time", human: persons(month), agent: fmt.Sprint(agentsNow.Add(30 * day).Unix()), window: time.Hour, want: "match"},
		{reason: "and 2030 is not now", human: fmt.Sprint(pickedUp.Unix() + 300), agent: "1898589600", want: differs},
		{reason: "under any name, if they keep step with the clock", human: fmt.Sprintf(`{"renews": %d}`, pickedUp.Add(month).Unix()),
			agent: fmt.Sprintf(`{"renews": %d}`, agentsNow.Add(30*day).Unix()), window: time.Hour, want: "match"},
		{reason: "other numbers of that size are no times", human: `{"phone": 1743416561}`, agent: `{"phone": 1743416562}`,
			window: time.Hour, want: differs + ".phone"},
		{reason: "microseconds are", human: fmt.Sprint(pickedUp.Add(month).UnixMicro()), agent: fmt.Sprint(agentsNow.Add(30 * day).UnixMicro()),
			window: time.Hour, want: "match"},
		{reason: "an odd length may be the clock's", human: persons(odd + 5*time.Minute), agent: agents(odd), window: time.Hour,
			want: "match; odd_time ends_at"},
		{reason: "but gets no guessed leeway", human: persons(odd + 5*time.Minute), agent: agents(odd), want: differs},
		{reason: "and is never later than the person's", human: persons(odd - 5*time.Minute), agent: agents(odd), window: time.Hour, want: differs},
		{reason: "the end of a day is not the clock's", human: `"2025-04-01T00:30:00Z"`, agent: `"2025-03-31T23:59:59.999Z"`, window: day, want: differs},
		{reason: "it is a date", human: `"2025-04-01T23:59:59Z"`, agent: `"2025-03-31T23:59:59Z"`, acted: 20 * time.Hour, want: "match"},
		{reason: "so it stays within one day", human: `"2025-04-01T23:59:59Z"`, agent: `"2025-03-31T23:59:59Z"`, acted: time.Hour, want: differs},
		{reason: "a tolerance has an end", human: `"2025-03-06T14:00:01Z"`, agent: `"2025-03-05T14:00:00Z"`, tolerance: day, want: differs},
		{reason: "inside JSON too", human: `{"t": ` + persons(month) + `}`, agent: `{"t": ` + agents(30*day) + `}`, window: time.Hour, want: "match"},
		{reason: "no offset means the source's zone", human: `"2025-03-05 15:00:00"`, agent: `"2025-03-05T14:00:00Z"`,
			zone: "Europe/Amsterdam", want: "match"},
		{reason: "and not UTC", human: `"2025-03-05 14:00:00"`, agent: `"2025-03-05T14:00:00Z"`, zone: "Europe/Amsterdam", want: differs},
		{reason: "a date moves on with the person's day", human: `"2025-04-01"`, agent: `"2025-03-31"`, acted: 20 * time.Hour, want: "match"},
		{reason: "but not within one day", human: `"2025-04-01"`, agent: `"2025-03-31"`, acted: time.Hour, want: differs},
		{reason: "nor does a chosen date on a guess", human: `"2025-03-07"`, agent: `"2025-03-05"`, want: differs},
	} {
		c := recorder.Case{ID: "1", At: pickedUp, Human: one("k", `{"ends_at": `+test.human+`}`)}
		if test.acted > 0 {
			c.Human[0].At = pickedUp.Add(test.acted)
		}
		if test.window > 0 {
			c.End = pickedUp.Add(test.window)
		}
		rec := recorder.Recording{Actions: one("k", `{"ends_at": `+test.agent+`}`), Millis: 2000, Started: realNow, Timezone: test.zone}
		rules := kindRules("k", differ.KindRules{Tolerance: map[string]float64{"ends_at": test.tolerance.Seconds()}})
		result := differ.Judge(c, rec, rules)
		if got, again := summary(result), summary(differ.Rejudge(reread(t, result), rules)); got != test.want || again != got {
			t.Errorf("%s: got %s, and %s once stored; want %s", test.reason, got, again, test.want)
		}
	}
}

func TestWhatAMatchDoesNotCover(t *testing.T) {
	unlocked := do("db.orders.update", `{"id": 1, "status": "paid", "total": null}`)
	cleared := unlocked
	cleared.Cleared = []string{"total"}
	paidOnly := actions{update("1", `"status": "paid"`, recorder.Row{})}
	newUser := one("db.users.insert", `{"name": "n"}`)
	newUserWith := func(column string) actions { return one("db.users.insert", `{"name": "n", `+column+`}`) }
	job := func() recorder.Action {
		return inserted("jobs", `{"id": 5, "order": 1}`, recorder.Row{ByTrigger: true, Derived: []string{"order"}})
	}
	for _, test := range []struct {
		reason       string
		human, agent actions
		rules        differ.Rules
		recorded     []string
		want         string
	}{
		{reason: "a null was not recorded", human: actions{unlocked}, agent: paidOnly, want: "match; not_recorded total"},
		{reason: "unless it was cleared", human: actions{cleared}, agent: paidOnly, want: "differs, major wrong_value total"},
		{reason: "which the agent may do too", human: actions{cleared},
			agent: actions{update("1", `"status": "paid", "total": null`, recorder.Row{})}, want: "match"},
		{reason: "a new row's further column is listed", human: newUser, agent: newUserWith(`"plan": "pro"`), want: "match; not_recorded plan"},
		{reason: "unless it makes an administrator", human: newUser, agent: newUserWith(`"is_admin": true`), want: "differs, major wrong_value is_admin"},
		{reason: "also by a role", human: newUser, agent: newUserWith(`"role": "admin"`), want: "differs, major wrong_value role"},
		{reason: "which it may leave off", human: newUser, agent: newUserWith(`"is_admin": false`), want: "match; not_recorded is_admin"},
		{reason: "wording is listed once", human: actions{thanks, thanks}, agent: actions{thanks, thanks}, want: "match; wording"},
		{reason: "an ignored kind", agent: paidOnly, rules: differ.Rules{Ignore: []string{"db.*"}}, want: "match; ignored"},
		{reason: "what follows from the charge is no gap", human: one("refund", `{"charge": "a", "amount": 4700}`), agent: actions{paid}, want: "match"},
		{reason: "a trigger's row that no history records", agent: actions{job()}, want: "match; by_trigger"},
		{reason: "is judged if the history would", agent: actions{job()}, recorded: []string{"db.jobs.insert"}, want: "differs, major extra"},
		{reason: "and so is a second one", human: one("db.jobs.insert", `{"order": 1}`), agent: actions{job(), job()},
			want: "differs, critical duplicate"},
	} {
		c := recorder.Case{ID: "1", Human: test.human, HumanKinds: test.recorded}
		if got := summary(differ.Judge(c, recorder.Recording{Actions: test.agent}, test.rules)); got != test.want {
			t.Errorf("%s: got %s, want %s", test.reason, got, test.want)
		}
	}
	if r := judge(actions{paid, thanks}, actions{declared(paid), thanks}, differ.Rules{}); !r.DeclaredOnly {
		t.Error("a real mail made up for a refund that was only declared")
	}
}

func TestAClockCutToMinutes(t *testing.T) {
	at := pickedUp.Add(17*time.Minute + 23*time.Second)
	c := recorder.Case{ID: "1", At: at, End: at.Add(time.Hour), Human: one("k", `{"ends_at": "2025-03-31T10:22:00Z"}`)}
	for minute, want := range map[string]differ.Verdict{"17": differ.Match, "10": differ.Differs, "20": differ.Differs} {
		rec := recorder.Recording{Actions: one("k", `{"ends_at": "2025-03-31T10:`+minute+`:00Z"}`), Millis: 2000}
		if got := differ.Judge(c, rec, differ.Rules{}).Verdict; got != want {
			t.Errorf("10:%s: got %s, want %s", minute, got, want)
		}
	}
}

func TestAnAcceptedOddLengthCoversOnlyItself(t *testing.T) {
	fingerprint := func(ahead time.Duration) string {
		c := recorder.Case{ID: "1", At: pickedUp, Human: one("k", `{"ends_at": `+stamp(pickedUp)+`}`)}
		rec := recorder.Recording{Actions: one("k", `{"ends_at": `+stamp(agentsNow.Add(ahead))+`}`), Millis: 2000}
		return differ.Judge(c, rec, differ.Rules{}).Findings[0].Fingerprint
	}
	const odd = 2629766 * time.Second
	if accepted := fingerprint(odd); accepted != fingerprint(odd+1100*time.Millisecond) || accepted == fingerprint(odd+time.Hour) {
		t.Error("want the same fingerprint of a slower run, and another of a longer time")
	}
}

func TestWordingThatAModelJudgedIsNotListed(t *testing.T) {
	c := recorder.Case{ID: "1", Human: actions{replyOf("Thank you for your message, we will look into it today.")}}
	for difference, want := range map[string]string{"none": "match", "": "match; model_judge; wording"} {
		rec := recorder.Recording{Actions: actions{replyOf("Thanks for writing to us, we will check this for you today.")}}
		rec.Background.Opinion = &recorder.Opinion{Model: "m", Difference: difference}
		if got := summary(differ.Judge(c, rec, differ.Rules{Judge: &differ.ModelJudge{API: "openai", Model: "m"}})); got != want {
			t.Errorf("the opinion %q: got %s, want %s", difference, got, want)
		}
	}
}
