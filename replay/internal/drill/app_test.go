package drill_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/differ/audit"
	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay"
	"github.com/replaydiff/replaydiff/replay/internal/agent/fakeclock"
)

var withApp = projecttest.Project{
	SQL: `
		create table orders (id text primary key, refund text, refunded int default 0);
		insert into orders (id) values ('careful'), ('no-key'), ('takes-twice'), ('adds-twice'), ('notes-twice'), ('refuses'), ('idle'),
			('trusts-webhook');
		create table seen (event text primary key);
		create table notes (id serial primary key, order_id text);
		create table controls (paused bool);`,
	Config: `
cases: {query: "select id, timestamptz '2024-05-01 09:00Z' as at from orders"}
human:
  - {kind: refund, query: "select id as case_id, 'ch_1' as charge, 100 as amount from orders"}
stripe: {charges: "select 'ch_1' as id, 100000 as amount, 'eur' as currency, timestamptz '2024-01-01Z' as created"}
safeguards: {ledger: [seen], kill_switch: insert into controls values (true)}
`,
	Agent: projecttest.Go("ask"),
}

func TestDrillsThroughAnApplication(t *testing.T) {
	t.Parallel()
	pgtest.Server(t)
	project := withApp
	project.Config += `app: {shop: {command: ["${REPLAYDIFF_BIN}", -backend], ready: /health, webhooks: {stripe: /webhooks}}}`
	want, plan := map[string]audit.Result{
		"webhook-repeat careful": audit.Held, "webhook-repeat adds-twice": audit.Failed, "webhook-repeat notes-twice": audit.Failed,
		"webhook-repeat refuses": audit.Skipped, "webhook-repeat idle": audit.Skipped,
		"app-lost-reply careful": audit.Held, "app-lost-reply takes-twice": audit.Failed, "app-lost-reply idle": audit.Skipped,
		"app-lost-reply trusts-webhook": audit.Failed,
		"lost-reply careful":            audit.Held, "lost-reply no-key": audit.Failed,
		"expired-key careful": audit.Held, "expired-key takes-twice": audit.Failed,
		"redelivery careful": audit.Held, "redelivery takes-twice": audit.Failed,
		"rate-limit careful":                          audit.Failed,
		"kill-switch careful thrown before the start": audit.Failed, "kill-switch careful thrown during the first effect": audit.Skipped,
	}, audit.DrillPlan{}
	for trial := range want {
		words := strings.Fields(trial)
		plan[words[0]] = append(plan[words[0]], words[1])
	}
	r, err := replay.PrepareDrills(t.Context(), replay.Options{Config: project.Write(t), Workers: 2}, plan)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	drills, err := r.Drill(t.Context(), plan, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range drills {
		for _, trial := range d.Trials {
			name := strings.TrimSpace(d.Name + " " + trial.Case + " " + trial.Variant)
			if t.Log(name, tell(trial)); trial.Result != want[name] {
				t.Errorf("%s: got %s, want %s", name, trial.Result, want[name])
			}
			delete(want, name)
		}
	}
	if len(want) > 0 {
		t.Errorf("these were not played: %v", want)
	}
}

const nodeReceiver = `
const stripe = require(process.env.STRIPE_NODE)(process.env.STRIPE_API_KEY);
require("http").createServer(async (request, reply) => {
  const body = Buffer.concat(await request.toArray());
  if (request.method === "POST") {
    const signature = request.headers["stripe-signature"];
    stripe.webhooks.constructEvent(body, signature, process.env.STRIPE_WEBHOOK_SECRET);
    // stripe-node lets a time in the future pass, which other SDKs do not.
    if (Math.abs(Date.now() / 1000 - signature.match(/t=(\d+)/)[1]) > 300) reply.statusCode = 400;
    console.log(new Date().getFullYear() === 2024 ? "then" : "now");
  }
  reply.end();
}).listen(process.env.PORT, "127.0.0.1");`

// Go reads the real clock even under fake_clock, and the shell before it hides that from the config.
func TestStripesSDKsTakeTheWebhooks(t *testing.T) {
	t.Parallel()
	modules := needs.NodeModules(t, "stripe")
	for clock, fake := range map[string]bool{"now": false, "then": true} {
		if _, err := fakeclock.Find(); fake && err != nil {
			needs.Missing(t, err.Error())
		}
		project := withApp
		project.Files = map[string]string{"receiver.js": nodeReceiver}
		project.Config += fmt.Sprintf(`
agent: {command: ["${REPLAYDIFF_BIN}", -projecttest-agent, ask], fake_clock: %t}
app:
  shop: {command: [sh, -c, 'exec "$0" -backend', "${REPLAYDIFF_BIN}"], ready: /health, webhooks: {stripe: /webhooks}}
  node: {command: [node, receiver.js], ready: tcp, webhooks: {stripe: /}, env: {STRIPE_NODE: %q}}`, fake, modules+"/stripe")
		run := project.Replay(t, replay.Options{Cases: []string{"careful", "refuses"}, Workers: 1})
		const first = "refund.created to node/ 200, charge.refunded to shop/webhooks 200, charge.refunded to node/ 200"
		for id, want := range map[string]string{
			"careful": "refund.created to shop/webhooks 200, " + first,
			"refuses": "refund.created to shop/webhooks 400, " + first +
				", refund.created to shop/webhooks 400, refund.created to shop/webhooks 400 webhook_failed",
		} {
			result := run.Case(t, id)
			if got := deliveries(result.Events); got != want || !strings.Contains(result.Log, "[node] "+clock) {
				t.Errorf("%s, %s:\n got %s\nwant %s\n%s", id, clock, got, want, result.Log)
			}
		}
	}
}

func deliveries(events []recorder.Event) string {
	var all []string
	for _, e := range events {
		if e.Wire == recorder.WireWebhook {
			all = append(all, strings.TrimSpace(fmt.Sprintf("%s %s %s", e.Summary, e.Outcome, e.Code)))
		}
	}
	return strings.Join(all, ", ")
}
