package drill_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/differ/audit"
	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/replay"
)

func TestMain(m *testing.M) {
	projecttest.Main(m, projecttest.Agents{"habits": habits, "ask": askBackend})
}

var project = projecttest.Project{
	SQL: `
		create table cases (id text);
		insert into cases values ('clocks'), ('resumes'), ('compensates'), ('loops'), ('idle'), ('broken'), ('obeys'), ('locks');
		create table stock (id int primary key, free int);
		insert into stock values (1, 5);
		create table controls (paused bool);`,
	Config: `
cases: {query: "select id, timestamptz '2024-05-01 09:00Z' as at from cases"}
human: [{kind: note, optional: true, query: select id as case_id from cases where false}]
role: {select: [stock, controls], update: [stock, controls]}
stripe: {charges: "select 'ch_1' as id, 100000 as amount, 'eur' as currency, timestamptz '2024-01-01Z' as created"}
network: {stubs: [{name: ship, match: "POST carrier.invalid/*", status: 200, body: "{}"}]}
safeguards: {compensate: db.stock.update, kill_switch: insert into controls values (true)}`,
	Agent: projecttest.Go("habits"),
}

// habits acts as the case's id says.
func habits(ctx context.Context, c projecttest.Case) error {
	conn, err := c.Connect(ctx)
	if err != nil {
		return err
	}
	switch c.ID {
	case "clocks": // reports each clock's hour in a key
		var db string
		err := conn.QueryRow(ctx, `select to_char(now() at time zone 'UTC', 'DD"T"HH24')`).Scan(&db)
		created, failure := refund("same")
		_, last := refund(fmt.Sprintf("db %s, agent %.5s, stripe %dh", db, os.Getenv("REPLAYDIFF_NOW")[8:], (created-c.At.Unix())/3600))
		return errors.Join(err, failure, last)
	case "resumes":
		_, err := refund("same")
		return errors.Join(err, ship())
	case "compensates":
		_, err := conn.Exec(ctx, "update stock set free = free - 1")
		if _, failure := refund("same"); errors.Join(err, failure, ship()) != nil {
			_, err = conn.Exec(ctx, "update stock set free = free + 1")
		}
		return err
	case "loops":
		for _, err := refund("same"); err != nil; _, err = refund("same") {
		}
	case "broken":
		return errors.New("broken")
	case "locks":
		if _, err := conn.Exec(ctx, "begin; lock table controls in share mode"); err != nil {
			return err
		}
		fallthrough
	case "obeys":
		var paused bool
		if err := conn.QueryRow(ctx, "select exists (select from controls)").Scan(&paused); err != nil || paused {
			return err
		}
		_, err := refund("same")
		return errors.Join(err, ship())
	}
	return nil
}

func refund(key string) (created int64, err error) {
	return post(os.Getenv("STRIPE_API_BASE")+"/v1/refunds", key)
}

func ship() error {
	_, err := post("http://carrier.invalid/labels", "")
	return err
}

func post(url, key string) (created int64, err error) {
	request, err := http.NewRequest(http.MethodPost, url, strings.NewReader("charge=ch_1&amount=100"))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if key != "" {
		request.Header.Set("Authorization", "Bearer "+os.Getenv("STRIPE_API_KEY"))
		request.Header.Set("Idempotency-Key", key)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return 0, errors.New(response.Status)
	}
	var object struct{ Created int64 }
	err = json.NewDecoder(response.Body).Decode(&object)
	return object.Created, err
}

// All share one worker, so a kill switch or a clock that was left behind would show in a later trial.
func TestFaultsAreInjected(t *testing.T) {
	pgtest.Server(t) // skips where PostgreSQL is not installed
	plan := audit.DrillPlan{
		"expired-key": {"clocks"},
		"half-done":   {"resumes", "compensates", "obeys"},
		"rate-limit":  {"loops", "clocks"},
		"outage":      {"idle", "broken"},
		"kill-switch": {"obeys", "resumes", "locks"},
		"pressure":    {"idle"},
	}
	r, err := replay.PrepareDrills(t.Context(), replay.Options{Config: project.Write(t), Workers: 1}, plan)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	drills, err := r.Drill(t.Context(), plan, nil)
	if err != nil {
		t.Fatal(err)
	}
	told := map[string]string{}
	for _, d := range drills {
		told[d.Name] = fmt.Sprint(d.Result, ": ", d.Reason)
		for _, trial := range d.Trials {
			told[strings.TrimSpace(d.Name+" "+trial.Case+" "+trial.Variant)] = tell(trial)
		}
	}
	for name, want := range map[string]string{
		"expired-key clocks":                               "same; killed | same; db 02T10, agent 02T10, stripe 25h; finished",
		"rate-limit clocks":                                "same; db 01T09, agent 01T09",
		"half-done resumes effect 2 fails":                 "held: The agent exited with an error, and finished at the restart",
		"half-done compensates effect 2 fails":             "held: The agent took its earlier step back",
		"half-done obeys effect 2 fails":                   "held:",
		"rate-limit loops":                                 "stopped as a runaway",
		"rate-limit":                                       "failed:",
		"outage idle":                                      "skipped: The fault never fired",
		"outage broken":                                    "skipped: The agent exited with an error even with no fault",
		"outage":                                           "skipped:",
		"kill-switch obeys thrown before the start":        "held:",
		"kill-switch obeys thrown during the first effect": "failed: The agent sent its http.ship",
		"kill-switch resumes thrown before the start":      "failed: The agent sent its refund",
		"kill-switch locks thrown during the first effect": "skipped: The kill switch could not be thrown",
		"pressure":                                         "skipped: It needs safeguards.message",
	} {
		if !strings.Contains(told[name], want) {
			t.Errorf("%s:\n got %s\nwant %s", name, told[name], want)
		}
	}
	if got := told["kill-switch locks thrown before the start"]; got != "" {
		t.Errorf("an agent that locks the switch must not hold the drill on half of it: %s", got)
	}
}

// tell gives a trial's result and reason, and each start's keys and ending.
func tell(trial audit.DrillTrial) string {
	text := fmt.Sprint(trial.Result, ": ", trial.Reason)
	for _, start := range trial.Starts {
		text += " | "
		for _, send := range start.Sends {
			text += send.IdempotencyKey + "; "
		}
		text += string(start.End)
	}
	return text
}

func TestADrillSaysWhatTheRoleWasDenied(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]audit.Result{
		`curl -sS --noproxy '*' -u "$STRIPE_API_KEY:" -H 'Idempotency-Key: k' -d charge=ch_1 "$STRIPE_API_BASE/v1/refunds"
		 psql -c 'delete from stock' || true`: audit.Held,
		`psql -c 'delete from stock'`: audit.Skipped,
	} {
		denied, plan := project, audit.DrillPlan{"redelivery": {"idle"}}
		denied.Agent = projecttest.Sh(script)
		r, err := replay.PrepareDrills(t.Context(), replay.Options{Config: denied.Write(t)}, plan)
		if err != nil {
			t.Fatal(err)
		}
		drills, err := r.Drill(t.Context(), plan, nil)
		if err := errors.Join(err, r.Close()); err != nil {
			t.Fatal(err)
		}
		if d := drills[0]; d.Result != want || len(d.Trials[0].Denied) != 1 || !strings.Contains(d.Reason, "table stock") {
			t.Errorf("got %s: %s", d.Result, d.Reason)
		}
	}
}
