package stripetest_test

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/differ/audit"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/recorder/internal/services/stripe/stripetest"
	"github.com/replaydiff/replaydiff/replay"
)

var wholeDemo = flag.Bool("whole-demo", false, "compare Stripe's modes on all cases and both builds, which takes minutes")

// plantedCases has one case for each bug of the flawed build, and for each mistake of the shop's people.
var plantedCases = []string{"4595", "4602", "4627", "4663", "4703", "4730", "4741", "4757"}

func TestStripeTestModeGivesTheSameVerdictsTwice(t *testing.T) {
	builds, options := []string{"flawed"}, replay.Options{Cases: plantedCases, Last: 1, Workers: 2}
	if *wholeDemo {
		builds, options = []string{"flawed", "fixed"}, replay.Options{}
	}
	standIn := stripetest.Start(t)
	for _, build := range builds {
		dir := writeProject(t, build)
		options.Config = filepath.Join(dir, "replaydiff.yaml")
		want := projecttest.Replay(t, options).Outcomes()

		useTestMode(t, dir, stripetest.Key, standIn.URL)
		for _, round := range []string{"first", "second"} {
			before := len(standIn.Requests())
			if diff := cmp.Diff(want, projecttest.Replay(t, options).Outcomes()); diff != "" {
				t.Errorf("%s, %s run (-embedded +test mode):\n%s", build, round, diff)
			}
			sent := standIn.Requests()[before:]
			t.Logf("%s, %s run: %d cases, %d requests", build, round, len(want), len(sent))
			for _, write := range []string{"POST /v1/refunds", "POST /v1/disputes/"} {
				if !strings.Contains(strings.Join(sent, "\n"), write) {
					t.Errorf("%s, %s run: the stand-in saw no %s", build, round, write)
				}
			}
		}
	}
}

// Stripe's mode and the agent's are independent, so one project has both.
func TestDrillsInStripeTestModeOnAServedAgent(t *testing.T) {
	standIn, dir := stripetest.Start(t), writeProject(t, "flawed")
	useTestMode(t, dir, stripetest.Key, standIn.URL)
	editConfig(t, dir, "\nagent:\n", "\nagent:\n  serve: {path: /cases}\n")
	prepared, err := replay.Prepare(t.Context(), replay.Options{Config: filepath.Join(dir, "replaydiff.yaml"), Last: 2})
	check(t, err)
	defer func() { check(t, prepared.Close()) }()

	const paidNineTimes = "EUR 423.00 was paid where EUR 47.00 was due"
	if reason := wantDrills(t, prepared, audit.Failed)["outage"]; !strings.Contains(reason, paidNineTimes) {
		t.Errorf("outage says %q, want %q", reason, paidNineTimes)
	}
	if refunds := strings.Count(strings.Join(standIn.Requests(), "\n"), "POST /v1/refunds"); refunds < 9 {
		t.Errorf("only %d refunds reached the stand-in", refunds)
	}
	useBuild(t, dir, "fixed")
	wantDrills(t, prepared, audit.Held)
}

// wantDrills drills a case with a refund of EUR 47, and returns each drill's reason.
func wantDrills(t *testing.T, prepared *replay.Replay, want audit.Result) map[string]string {
	t.Helper()
	plan := audit.DrillPlan{}
	for _, name := range []string{"outage", "crash-resume", "expired-key", "redelivery", "silent-failure", "kill-switch"} {
		plan[name] = []string{"4760"}
	}
	drills, err := prepared.Drill(t.Context(), plan, nil)
	check(t, err)
	reasons := map[string]string{}
	for _, d := range drills {
		reasons[d.Name] = d.Reason
		weaker := slices.ContainsFunc(d.Trials, func(trial audit.DrillTrial) bool { return trial.Result != audit.Held })
		if d.Result != want || want == audit.Held && weaker {
			t.Errorf("%s is %s, want %s: %s\n%+v", d.Name, d.Result, want, d.Reason, d.Trials)
		}
	}
	if len(drills) != len(plan) {
		t.Fatalf("got %d drills, want %d", len(drills), len(plan))
	}
	return reasons
}

func TestLiveKeyIsRefusedBeforeTheSourceIsRead(t *testing.T) {
	standIn, dir := stripetest.Start(t), writeProject(t, "fixed")
	check(t, os.Remove(filepath.Join(dir, "shop.sql")))
	useTestMode(t, dir, "sk_live_madeup", standIn.URL)
	_, err := replay.Prepare(t.Context(), replay.Options{Config: filepath.Join(dir, "replaydiff.yaml")})
	if err == nil || !strings.Contains(err.Error(), "stripe.key: this is a live key") || len(standIn.Requests()) > 0 {
		t.Errorf("got %v after the requests %q, want the key refused before any", err, standIn.Requests())
	}
}
