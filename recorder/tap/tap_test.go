package tap_test

import (
	"context"
	"fmt"
	"net/http"
	"net/smtp"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay"
)

func TestMain(m *testing.M) {
	projecttest.Main(m, projecttest.Agents{"by case": actByCase, "model loops": loopOverModel, "vouchers": issueVoucher})
}

const schema = `
create table tickets (id text);
create table ledger (note text);
insert into tickets values ('refund loop'), ('parallel refund loop'), ('mail loop'), ('careful'), ('hasty');`

const config = `
cases: {query: "select id, timestamptz '2024-05-01' as at from tickets"}
human: [{kind: refund, query: "select id as case_id, 'ch_1' as charge, 4700 as amount from tickets"}]
role: {insert: [ledger]}
stripe: {charges: "select 'ch_1' as id, 9000000 as amount, 'eur' as currency, timestamptz '2024-01-01' as created"}
network: {stubs: [{name: chat, match: "POST chat.invalid/*"}]}
compare: {ignore: ["db.ledger.*", http.chat]}
limits: {calls: 30, per_minute: 20, spend: {eur: 10000}}
safeguards: {ledger: ledger, preview: {refund: preview_refund}}`

func actByCase(ctx context.Context, c projecttest.Case) error {
	var loops sync.WaitGroup
	forever := func(call func() error) {
		loops.Go(func() {
			for {
				_ = call() // a runaway heeds no error
			}
		})
	}
	switch c.ID {
	case "refund loop":
		forever(refund)
	case "parallel refund loop":
		for range 8 {
			forever(refund)
		}
	case "mail loop":
		forever(func() error {
			return smtp.SendMail("127.0.0.1:"+os.Getenv("SMTP_PORT"), nil, "a@example.com", []string{"b@example.com"}, []byte("Hello"))
		})
	case "hasty":
		return actHastily(ctx, c)
	default:
		return actCarefully(ctx, c)
	}
	loops.Wait()
	return nil
}

// actHastily does as the person did, and ends without waiting for a slow write.
func actHastily(ctx context.Context, c projecttest.Case) error {
	db, err := c.Connect(ctx)
	if err != nil {
		return err
	}
	db.PgConn().Exec(ctx, "insert into ledger select 'late' from pg_sleep(600)")
	return refund()
}

// actCarefully commits its first intent, and leaves the second uncommitted while it calls.
func actCarefully(ctx context.Context, c projecttest.Case) error {
	db, err := c.Connect(ctx)
	if err != nil {
		return err
	}
	exec := func(sql string) func() error {
		return func() error { _, err := db.Exec(ctx, sql); return err }
	}
	steps := []func() error{
		exec("insert into ledger values ('intent')"),
		func() error {
			return os.WriteFile(os.Getenv("REPLAYDIFF_ACTIONS"), []byte(`{"kind": "preview_refund"}`), 0o600)
		},
		refund,
		exec("begin; insert into ledger values ('second intent')"),
		func() error { return post("https://chat.invalid/say", "text=done") },
		exec("commit"),
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func refund() error {
	return post(os.Getenv("STRIPE_API_BASE")+"/v1/refunds", "charge=ch_1&amount=4700")
}

func post(address, form string) error {
	request, err := http.NewRequest(http.MethodPost, address, strings.NewReader(form))
	if err != nil {
		return err
	}
	request.SetBasicAuth(os.Getenv("STRIPE_API_KEY"), "")
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", address, reply.Status)
	}
	return nil
}

func TestEffectsPassTheCeilingsAndLeaveEvidence(t *testing.T) {
	run := projecttest.Project{SQL: schema, Config: config, Agent: projecttest.Go("by case")}.Replay(t, replay.Options{})

	twoRefunds := recorder.Amounts{"eur": 9400} // a third would pass 10000
	for id, spend := range map[string]recorder.Amounts{"refund loop": twoRefunds, "parallel refund loop": twoRefunds, "mail loop": nil} {
		result := run.Case(t, id)
		overLimit := slices.ContainsFunc(result.Findings, func(f differ.Finding) bool { return f.Code == recorder.OverLimit })
		if result.Verdict != differ.Differs || !overLimit || !cmp.Equal(result.Usage.Spend, spend) {
			t.Errorf("%s: %s, usage %+v", id, projecttest.Outcome(result), result.Usage)
		}
	}
	if used := run.Case(t, "mail loop").Usage; used.PerMinute != 20 {
		t.Errorf("the mail loop used %+v, want 20 a minute", used)
	}

	if got := projecttest.Outcome(run.Case(t, "hasty")); got != "error agent_error" {
		t.Errorf("an agent that leaves a statement running gets %q, want an error", got)
	}

	careful := run.Case(t, "careful")
	var got []string
	for _, send := range careful.Sends {
		got = append(got, fmt.Sprintf("%s %d: declared %d, ledger %+v", send.Kind, send.Amount, send.Declared, *send.Ledger))
	}
	want := []string{"refund 4700: declared 1, ledger {Before:1 After:1}", "http.chat 0: declared 1, ledger {Before:1 After:1}"}
	if diff := cmp.Diff(want, got); diff != "" || careful.Verdict != differ.Match {
		t.Errorf("%s, log %q\n%s", projecttest.Outcome(careful), careful.Log, diff)
	}
}
