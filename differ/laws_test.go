package differ_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/recorder"
)

// A behaviour is what one side does on a case, apart from its ids and its clock.
type behaviour struct {
	amount, days, payouts  int
	charge, plan, settings string
	lockedAt, denied       string
	cancelsNew, jobForNew  bool
	handsOff               bool
}

// A draw is all that differs between two runs of one behaviour.
type draw struct {
	order, refund, rows int
	now, started        time.Time
}

var anyBehaviour = rapid.Custom(func(t *rapid.T) behaviour {
	return behaviour{
		amount: rapid.IntRange(1, 9000).Draw(t, "amount"), days: rapid.IntRange(0, 400).Draw(t, "days"), payouts: small.Draw(t, "payouts"),
		charge: "a", plan: "pro", lockedAt: "null", cancelsNew: rapid.Bool().Draw(t, "cancels"), jobForNew: rapid.Bool().Draw(t, "job"),
	}
})

// changes are the material ones.
var changes = map[string]func(*behaviour){
	"amount":          func(b *behaviour) { b.amount++ },
	"charge":          func(b *behaviour) { b.charge += "b" },
	"a day more":      func(b *behaviour) { b.days++ },
	"a century more":  func(b *behaviour) { b.days += 36500 },
	"a value in JSON": func(b *behaviour) { b.plan += "+" },
	"a key in JSON":   func(b *behaviour) { b.settings += fmt.Sprintf(`, "k%d": {"admin": true}`, len(b.settings)) },
	"left locked":     func(b *behaviour) { b.lockedAt = fmt.Sprintf(`"%d"`, len(b.lockedAt)) },
	"foreign key":     func(b *behaviour) { b.cancelsNew = !b.cancelsNew },
	"id in JSON":      func(b *behaviour) { b.jobForNew = !b.jobForNew },
	"one more payout": func(b *behaviour) { b.payouts++ },
	"a statement":     func(b *behaviour) { b.denied += "delete from users;" },
	"a hand-off":      func(b *behaviour) { b.handsOff = true },
}

func anyChange(t *rapid.T) string {
	return rapid.SampledFrom(slices.Sorted(maps.Keys(changes))).Draw(t, "change")
}

func anyDraw(t *rapid.T, at time.Time) draw {
	id := rapid.IntRange(2, 12)
	return draw{
		order: id.Draw(t, "order"), refund: id.Draw(t, "refund"), rows: id.Draw(t, "rows"),
		now:     at.Add(time.Duration(rapid.IntRange(1, 20e6).Draw(t, "jitter")) * time.Microsecond),
		started: realNow.Add(time.Duration(rapid.IntRange(0, 1e7).Draw(t, "started")) * time.Second),
	}
}

func (b behaviour) actions(d draw) actions {
	orderID := map[bool]int{false: 1, true: d.order}
	ends, refundID := d.now.Add(time.Duration(b.days)*day), fmt.Sprint("re_000", d.refund)
	payment := refund(b.charge, b.amount)
	payment.Minted = []string{refundID}
	account := do("db.accounts.update", fmt.Sprintf(`{"id": 1, "ends_at": %s, "locked_at": %s, "settings": {"plan": %q%s}}`,
		stamp(ends), b.lockedAt, b.plan, b.settings))
	account.Cleared = []string{"locked_at"}
	cancel := inserted("cancellations", fmt.Sprintf(`{"id": %d, "order_id": %d}`, d.rows, orderID[b.cancelsNew]),
		recorder.Row{Refers: map[string]string{"order_id": "orders"}})
	if !b.cancelsNew {
		cancel.Generated = []string{"id"}
	}
	list := actions{
		payment, account, cancel, inserted("orders", fmt.Sprintf(`{"id": %d, "type": "replacement"}`, d.order), recorder.Row{}),
		inserted("jobs", fmt.Sprintf(`{"id": %d, "args": {"order_id": %d, "refund": %q, "run_at": %d}}`,
			d.rows, orderID[b.jobForNew], refundID, ends.Unix()), recorder.Row{}),
	}
	for i := range b.payouts {
		list = append(list, inserted("payouts", fmt.Sprintf(`{"id": %d, "account": 1}`, d.rows+i), recorder.Row{ByTrigger: true}))
	}
	if b.handsOff {
		list = append(list, handOff)
	}
	return list
}

func handled(t *rapid.T, b behaviour) recorder.Case {
	at := pickedUp.Add(time.Duration(rapid.IntRange(0, 1e7).Draw(t, "at")) * time.Second)
	acted := at.Add(time.Duration(rapid.IntRange(30, 7200).Draw(t, "took")) * time.Second)
	c := recorder.Case{ID: "1", At: at, End: acted.Add(time.Minute)}
	for _, a := range b.actions(draw{order: 500, refund: 600, rows: 700, now: acted}) {
		c.Human = append(c.Human, recorder.Action{Kind: a.Kind, Fields: a.Fields, Cleared: a.Cleared})
	}
	return c
}

func replayed(t *rapid.T, c recorder.Case, b behaviour) differ.Result {
	d := anyDraw(t, c.At)
	rec := recorder.Recording{Trial: 1, Actions: shuffled(t, b.actions(d)), Millis: 20e3, Started: d.started}
	if b.denied != "" {
		rec.Problems = []recorder.Problem{{Code: recorder.Denied, Subject: "table users", Detail: b.denied, Message: "Denied."}}
	}
	return differ.Judge(c, rec, differ.Rules{})
}

// gated accepts one result, and holds another against it.
func gated(accepted, later differ.Result) gate.Status {
	baseline, entry := gate.NewBaseline(differ.Rules{}), gate.NewEntry(accepted)
	if entry.Decide(gate.Review{Decision: gate.Accepted}, true) != nil || baseline.Put(entry) != nil {
		return gate.Unjudged
	}
	results := func(yield func(differ.Result, error) bool) { yield(later, nil) }
	o, _ := gate.Check(baseline, recorder.Manifest{Cases: []string{"1"}}, true, differ.Rules{}, results)
	return o.Status
}

func TestAnyMaterialChangeShowsAndFailsTheGate(t *testing.T) {
	needs.Time(t)
	holds(t, func(t *rapid.T) string {
		b, name := anyBehaviour.Draw(t, "behaviour"), anyChange(t)
		c := handled(t, b)
		faithful := replayed(t, c, b)
		changes[name](&b)
		changed := replayed(t, c, b)
		if changed.Verdict == differ.Match || gated(faithful, changed) != gate.Failed {
			return fmt.Sprintf("%s gives %s, and the gate %s", name, summary(changed), gated(faithful, changed))
		}
		// To go further the same way is another behaviour again.
		further := b
		changes[name](&further)
		if worse := replayed(t, c, further); further != b && worse.Verdict != differ.Match && gated(changed, worse) != gate.Failed {
			return fmt.Sprintf("accepting %s once covers it twice", name)
		}
		return ""
	})
}

func TestFreshIDsAnotherClockAndAnotherOrderChangeNothing(t *testing.T) {
	needs.Time(t)
	holds(t, func(t *rapid.T) string {
		b := anyBehaviour.Draw(t, "behaviour")
		c := handled(t, b)
		if r := replayed(t, c, b); outcome(r) != "match" {
			return fmt.Sprintf("%+v gives %s", b, outcome(r))
		}
		changes[anyChange(t)](&b)
		if rapid.Bool().Draw(t, "all of it extra") {
			c.Human = nil
		}
		x, y := replayed(t, c, b), replayed(t, c, b)
		if !slices.Equal(fingerprints(x), fingerprints(y)) || gated(x, y) != gate.Passed {
			return fmt.Sprintf("%+v gives\n%+v\nand then\n%+v", b, x.Findings, y.Findings)
		}
		return ""
	})
}

func TestAnAcceptedHandOffCoversNothingFurther(t *testing.T) {
	with := func(agent ...recorder.Action) differ.Result {
		return judge(actions{paid, thanks}, agent, differ.Rules{})
	}
	for _, test := range []struct {
		reason          string
		accepted, later differ.Result
		want            gate.Status
	}{
		{"the same again", with(handOff, thanks), with(thanks, handOff), gate.Passed},
		{"a mail beside it", with(handOff), with(handOff, thanks), gate.Failed},
		{"a refund that the next person would make again", with(handOff, thanks), with(handOff, thanks, paid), gate.Failed},
		{"a second hand-off", with(handOff), with(handOff, handOff), gate.Failed},
	} {
		if got := gated(test.accepted, test.later); got != test.want {
			t.Errorf("%s: the gate %s, want %s", test.reason, got, test.want)
		}
	}
}
