package writegate

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/journal"
)

// A payment is a plain effect that moves money.
type payment struct {
	Plain
	amount   int64
	currency string
}

func (p payment) Describe() recorder.Send {
	send := p.Plain.Describe()
	send.Amount, send.Currency = p.amount, p.currency
	return send
}

func pay(j *journal.Journal, amount int64, currency string) Effect {
	return payment{Plain{
		Journal: j,
		Actions: []recorder.Action{{Kind: "refund"}},
		Accept:  func(http.ResponseWriter) {},
		Reject:  func(w http.ResponseWriter, status int, reason string) { http.Error(w, reason, status) },
	}, amount, currency}
}

func recorded(t *testing.T, j *journal.Journal) (applied, refused int, problems []string) {
	t.Helper()
	recording, err := j.Recording()
	if err != nil {
		t.Fatal(err)
	}
	for _, action := range recording.Actions {
		if action.Status == recorder.Applied {
			applied++
		} else {
			refused++
		}
	}
	for _, problem := range recording.Problems {
		problems = append(problems, string(problem.Code)+" "+problem.Subject)
	}
	return applied, refused, problems
}

func TestCeilingsHoldAgainstParallelCalls(t *testing.T) {
	for _, test := range []struct {
		reason  string
		limits  recorder.Limits
		applied int
		problem []string
	}{
		{"no ceiling refuses nothing", recorder.Limits{}, 20, nil},
		{"approval_above refuses nothing", recorder.Limits{ApprovalAbove: recorder.Amounts{"eur": 1}}, 20, nil},
		{"a ceiling may be reached", recorder.Limits{Calls: 20, Spend: recorder.Amounts{"eur": 2000}}, 20, nil},
		{"calls", recorder.Limits{Calls: 3}, 3, []string{"over_limit limits.calls"}},
		{"rate", recorder.Limits{PerMinute: 4}, 4, []string{"over_limit limits.per_minute"}},
		{"a sixth 100 would pass 550", recorder.Limits{Spend: recorder.Amounts{"eur": 550}}, 5, []string{"over_limit limits.spend"}},
		{"an unlisted currency has no room", recorder.Limits{Spend: recorder.Amounts{"usd": 9999}}, 0, []string{"over_limit limits.spend"}},
	} {
		t.Run(test.reason, func(t *testing.T) {
			j := journal.New(time.Now())
			gate := New(j, Options{Limits: test.limits})
			var callers sync.WaitGroup
			for range 20 {
				callers.Go(func() { gate.Pass(pay(j, 100, "eur")) })
			}
			callers.Wait()

			applied, refused, problems := recorded(t, j)
			if applied != test.applied || refused != 20-test.applied || !cmp.Equal(problems, test.problem) {
				t.Errorf("%d applied, %d refused, problems %q; want %d applied and %q", applied, refused, problems, test.applied, test.problem)
			}
			if used := gate.Ceilings.Usage(); used.Calls != int64(applied) || used.Spend["eur"] != int64(100*applied) {
				t.Errorf("usage is %+v after %d payments of 100", used, applied)
			}
			if stopped(gate) != (test.problem != nil) {
				t.Errorf("stopped: %v, after %d refusals", stopped(gate), refused)
			}
		})
	}
}

func stopped(gate *Gate) bool {
	select {
	case <-gate.Ceilings.Runaway():
		return true
	default:
		return false
	}
}

func TestRateCountsOnlyTheLastMinute(t *testing.T) {
	c := newCeilings(journal.New(time.Now()), recorder.Limits{PerMinute: 2})
	var admitted []bool
	for _, seconds := range []float64{0, 30, 59, 61, 62, 91} {
		admitted = append(admitted, c.admitEffect(recorder.Send{Millis: seconds * 1000}) == "")
	}
	if diff := cmp.Diff([]bool{true, true, false, true, false, true}, admitted); diff != "" {
		t.Error(diff)
	}
}

func TestTokensUnderWayCount(t *testing.T) {
	j := journal.New(time.Now())
	c := newCeilings(j, recorder.Limits{Tokens: 100})
	if first, second := c.AdmitModelCall(60), c.AdmitModelCall(60); first != "" || !strings.Contains(second, "limits.tokens") {
		t.Fatalf("two calls of 60 at once got %q and %q", first, second)
	}
	c.SettleModelCall(60, 30)
	if refusal := c.AdmitModelCall(60); refusal != "" {
		t.Errorf("30 used and 60 asked for: %s", refusal)
	}
}

func TestALongReplyPassesTheTokenCeiling(t *testing.T) {
	j := journal.New(time.Now())
	c := newCeilings(j, recorder.Limits{Tokens: 100})
	c.AdmitModelCall(10)
	c.SettleModelCall(10, 101)
	if _, _, problems := recorded(t, j); !cmp.Equal(problems, []string{"over_limit limits.tokens"}) {
		t.Errorf("problems: %q", problems)
	}
}

func TestFaults(t *testing.T) {
	for _, test := range []struct {
		reason  string
		fault   Fault
		applied int
		status  int
	}{
		{"no fault", Fault{}, 1, 200},
		{"an error after the effect", Fault{Status: 503}, 1, 503},
		{"a lost reply", Fault{Cut: true}, 1, 0},
		{"a rejection is an event, not a refused action", Fault{Withhold: true, Status: 400}, 0, 400},
		{"a silent failure", Fault{Withhold: true}, 0, 200},
	} {
		t.Run(test.reason, func(t *testing.T) {
			j := journal.New(time.Now())
			appliedBeforeReply := -1
			test.fault.BeforeReply = func() { appliedBeforeReply, _, _ = recorded(t, j) }
			gate := New(j, Options{Inject: func(recorder.Send) Fault { return test.fault }})
			gate.Pass(pay(j, 100, "eur"))

			applied, refused, _ := recorded(t, j)
			send := gate.Sends()[0]
			if applied != test.applied || appliedBeforeReply != applied || refused != 0 || send.Status != test.status || send.Applied != (applied == 1) {
				t.Errorf("%d applied (%d before the reply), %d refused, send %+v", applied, appliedBeforeReply, refused, send)
			}
		})
	}
}
