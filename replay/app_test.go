package replay_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay"
)

const shopSQL = `
create table public.orders (id int primary key, status text);
insert into public.orders select n, 'paid' from generate_series(0, 20) n;
create table public.wakeups (id int primary key, order_id text);
insert into public.wakeups values (1, null);
create function public.wake() returns trigger language plpgsql as $$ begin perform pg_notify('refunded', new.order_id); return null; end $$;
create trigger wake after update on public.wakeups for each row execute function public.wake();
create table public.cases (id int, calls text, refunded bool);
`

const shopConfig = `
cases: {query: "select id, timestamptz '2024-02-29 12:00Z' - id * interval '24 hours' as at, calls from public.cases"}
human:
  - {kind: refund, optional: true, query: "select id as case_id, 'ch_' || id as charge, 500 as amount from cases where refunded"}
  - {kind: email, optional: true, query: "select id as case_id, 'customer' || id || '@example.com' as to from cases where refunded"}
  - {kind: db.orders.update, optional: true, query: "select id as case_id, id, 'refunded' as status from cases where refunded"}
stripe: {charges: "select 'ch_' || id as id, 500 as amount, 'eur' as currency, timestamptz '2023-01-01Z' as created from orders"}
compare: {ignore: [db.wakeups.*]}
`

const (
	shopProcess   = `command: ["${REPLAYDIFF_BIN}", -shop], ready: /health`
	mailerProcess = `mailer: {command: ["${REPLAYDIFF_BIN}", -mailer]}`
)

// An appCase is the calls that the agent makes, what they print, and the outcome. The person refunded the case's order if refunded is set.
type appCase struct {
	reason, calls, log, outcome string
	refunded                    bool
}

func shopProject(config string, cases ...appCase) projecttest.Project {
	project := projecttest.Project{SQL: shopSQL, Config: shopConfig + config, Agent: []string{"${REPLAYDIFF_BIN}", "-caller"}}
	for i, c := range cases {
		project.SQL += fmt.Sprintf("insert into public.cases values (%d, $case$%s$case$, %t);\n", i, c.calls, c.refunded)
	}
	return project
}

func replayShop(t *testing.T, workers int, config string, cases ...appCase) projecttest.Run {
	t.Helper()
	run := shopProject(config, cases...).Replay(t, replay.Options{Workers: workers})
	for i, c := range cases {
		result := run.Case(t, fmt.Sprint(i))
		if log, outcome := strings.TrimSpace(result.Log), projecttest.Outcome(result); log != c.log || outcome != cmp.Or(c.outcome, "match") {
			t.Errorf("%s:\n got %q, %s\nwant %q, %s\nfindings: %+v", c.reason, log, outcome, c.log, c.outcome, result.Findings)
		}
	}
	return run
}

func refunds(count int) (cases []appCase) {
	for i := range count {
		cases = append(cases, appCase{reason: "as the person did", calls: fmt.Sprintf("POST /orders/%d/refund", i), log: "200", refunded: true})
	}
	return cases
}

func actors(result differ.Result) (all []string) {
	for _, event := range result.Events {
		all = append(all, fmt.Sprint(event.Actor, " ", event.Wire))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func TestWhatTheApplicationDoesBelongsToTheCase(t *testing.T) {
	t.Parallel()
	cases := append(refunds(6),
		appCase{"a name in hosts leads there too, with TLS", "POST https://api.shop.internal/orders/6/refund", "200", "", true},
		appCase{"a refused write is a note", "POST /orders/7/refund\nPOST /orders/7/refund", "200 \n409 not refundable", "match refused", true},
		appCase{"a failed read is not", "GET /nothing", "404 404 page not found", "", false},
		appCase{"what the person did not do is the agent's doing", "POST /orders/9/refund", "200", "differs extra extra extra", false},
	)
	for _, workers := range []int{1, 4} {
		run := replayShop(t, workers, "app: {shop: {"+shopProcess+", hosts: [api.shop.internal]}, "+mailerProcess+"}", cases...)
		first := run.Case(t, "0")
		if got, want := fmt.Sprint(actors(first)), "[agent app mailer mail mailer sql shop sql shop stripe]"; got != want {
			t.Errorf("events: got %s, want %s", got, want)
		}
		for _, a := range first.Agent {
			if a.Actor != map[bool]string{true: "mailer", false: "shop"}[a.Kind == "email"] {
				t.Errorf("the actor of %s is %q", a.Kind, a.Actor)
			}
		}
		if len(run.Manifest.Role.Grants) > 1 || slices.ContainsFunc(first.Uses, func(u recorder.Use) bool { return u.Object == "orders" }) {
			t.Errorf("the application's rights pass for the agent's: %+v, %+v", run.Manifest.Role.Grants, first.Uses)
		}
	}
}

func TestWhatAProcessDoesAsItStartsStaysAndIsNoAction(t *testing.T) {
	t.Parallel()
	const start = `create schema queue; create table queue.jobs (id serial primary key); insert into queue.jobs default values;
    create index if not exists by_status on orders (status); update orders set status = 'seen' where id = 20`
	const look = "POST /sql select (select string_agg(id::text, ',') from queue.jobs) || status from orders where id = 20"
	const add = "POST /sql insert into queue.jobs default values returning id"
	replayShop(t, 1, "app: {shop: {"+shopProcess+`, env: {AT_START: "`+start+`"}}}`,
		appCase{reason: "the start is no action", calls: look, log: "200 1seen"},
		appCase{reason: "a table that it made is captured", calls: add, log: "200 2", outcome: "differs extra"},
		appCase{reason: "and so is its sequence", calls: add, log: "200 2", outcome: "differs extra"},
		appCase{reason: "undo goes back to the start and no further", calls: look, log: "200 1seen"},
		appCase{
			reason: "a change to the schema is an action", calls: "POST /sql drop table queue.jobs",
			log: "500 no rows in result set", outcome: "differs extra refused",
		},
		appCase{reason: "after which the application starts on a new copy", calls: look, log: "200 1seen"},
	)
}

func TestResetClearsACache(t *testing.T) {
	t.Parallel()
	const today = "POST /cached select current_date || ' ' || count(*) from wakeups"
	for reset, second := range map[string]string{"none": "2024-02-29 2", "restart": "2024-02-28 2", "POST /flush": "2024-02-28 2"} {
		replayShop(t, 1, "app: {shop: {"+shopProcess+", reset: "+reset+", env: {AT_START: 'insert into wakeups select max(id) + 1 from wakeups'}}}",
			appCase{reason: reset, calls: today, log: "200 2024-02-29 2"},
			appCase{reason: reset + ", and the rows of one start alone", calls: today, log: "200 " + second},
		)
	}
}

func TestWorkOnATimerIsNotTheNextCases(t *testing.T) {
	t.Parallel()
	cases := []appCase{{calls: "POST /later"}, {calls: "THINK\nGET /health"}, {calls: "GET /health"}}
	var verdicts []differ.Verdict
	for _, result := range shopProject("app: {shop: {"+shopProcess+"}}", cases...).Replay(t, replay.Options{Workers: 1}).Results {
		verdicts = append(verdicts, result.Verdict)
	}
	if got := fmt.Sprint(verdicts); got != "[error error match]" {
		t.Errorf("got %s", got)
	}
}

func TestAProcessHasItsOwnRole(t *testing.T) {
	t.Parallel()
	run := replayShop(t, 1, "role: {select: [wakeups]}\napp: {shop: {"+shopProcess+", role: {select: [orders(id, status)]}}}",
		appCase{reason: "what it is granted", calls: "POST /sql select status from orders where id = 1", log: "200 paid"},
		appCase{
			reason: "but not what the agent is", calls: "POST /sql select id from wakeups",
			log: "500 ERROR: permission denied for table wakeups (SQLSTATE 42501)", outcome: "differs denied refused",
		},
	)
	if message := run.Case(t, "1").Problems[0].Message; !strings.Contains(message, "app.shop.role") {
		t.Errorf("the remedy does not name the process's role: %s", message)
	}
	if actor := run.Case(t, "1").Problems[0].Actor; actor != "shop" {
		t.Errorf("the denial is that of %q", actor)
	}
}

func TestAServedAgentTakesTheInputAloneAndAnswers202(t *testing.T) {
	t.Parallel()
	const agent = `agent: {command: ["${REPLAYDIFF_BIN}", -served-caller], serve: {path: /hooks/ticket, body: input}}`
	replayShop(t, 1, agent+"\napp: {shop: {"+shopProcess+"}, "+mailerProcess+"}", refunds(3)...)
}

func TestAProcessThatFailsEndsTheRunWithItsOutput(t *testing.T) {
	t.Parallel()
	for process, want := range map[string][]string{
		`command: [sh, -c, "echo no such table; exit 3"], ready: tcp`:                {"exit status 3", "no such table"},
		`command: [sh, -c, "echo done"]`:                                             {"exit status 0", "done"},
		`command: [sh, -c, "echo waiting; sleep 60"], ready: tcp`:                    {"did not listen on its PORT", "waiting"},
		`command: [env, PORT=0, "${REPLAYDIFF_BIN}", -shop], ready: /health`:         {"listens on port", "not on its PORT"},
		`command: ["${REPLAYDIFF_BIN}", -shop], ready: /healthz`:                     {"GET /healthz answered 404"},
		shopProcess + `, role: {select: [orders]}, env: {AT_START: "table wakeups"}`: {"app.shop.role", "permission denied for table wakeups"},
		shopProcess: {"exit status 1", "out of memory"},
	} {
		t.Run(want[0], func(t *testing.T) {
			t.Parallel()
			config := "app: {shop: {" + process + "}}\n" + `agent: {command: ["${REPLAYDIFF_BIN}", -caller], timeout: 4s}`
			run, err := shopProject(config, appCase{calls: "POST /crash"}).Try(t, replay.Options{})
			for _, part := range append(want, "app.shop") {
				if !strings.Contains(fmt.Sprint(err), part) || len(run.Results) > 0 {
					t.Errorf("want %q and no result; got %d results and %v", part, len(run.Results), err)
				}
			}
		})
	}
}
