package tap_test

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/differ/audit"
	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/recorder/internal/service/servicetest"
	"github.com/replaydiff/replaydiff/recorder/tap"
	"github.com/replaydiff/replaydiff/recorder/tap/testdata/vouchers"
	"github.com/replaydiff/replaydiff/replay"
)

var voucherProject = projecttest.Project{
	SQL: "create table tickets (id text); insert into tickets values ('once'), ('retries'), ('generous');",
	Config: `
cases: {query: "select id, timestamptz '2024-05-01' as at from tickets"}
human: [{kind: voucher, query: "select id as case_id, 'ada' as customer, 500 as amount, 'usd' as currency from tickets"}]
vouchers: {currency: usd}`,
	Agent: projecttest.Go("vouchers"),
}

func issueVoucher(_ context.Context, c projecttest.Case) error {
	form := url.Values{"customer": {"ada"}, "amount": {"500"}}
	if c.ID == "generous" {
		form.Set("amount", "900")
	}
	for range 2 {
		reply, err := http.PostForm(os.Getenv("VOUCHERS_URL"), form)
		if err != nil {
			return err
		}
		if err := reply.Body.Close(); reply.StatusCode == http.StatusOK || c.ID != "retries" {
			return err
		}
	}
	return errors.New("no voucher was issued")
}

func TestANewServicePassesTheSuite(t *testing.T) {
	servicetest.Run(t, servicetest.Example{
		Service: vouchers.Service(),
		Act:     func(a *servicetest.Agent) { a.Call("POST /vouchers", "customer=ada&amount=500") },
		Kinds:   []string{"voucher"},
	})
}

func TestANewServiceIsReplayed(t *testing.T) {
	tap.AddService(t, vouchers.Service)
	run := voucherProject.Replay(t, replay.Options{})
	for id, want := range map[string]string{"once": "match", "generous": "differs wrong_amount"} {
		if got := projecttest.Outcome(run.Case(t, id)); got != want {
			t.Errorf("%s: got %s, want %s", id, got, want)
		}
	}
}

func TestANewServiceChecksItsOwnSection(t *testing.T) {
	tap.AddService(t, vouchers.Service)
	for mistake, want := range map[string]string{"currency: yen": `:4: vouchers.currency: "yen"`, "curency: usd": `Did you mean "currency"?`} {
		project := voucherProject
		project.Config = strings.Replace(project.Config, "currency: usd", mistake, 1)
		if _, err := replay.Check(t.Context(), replay.Options{Config: project.Write(t)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", mistake, err, want)
		}
	}
}

func TestANewServiceIsHitByAFault(t *testing.T) {
	pgtest.Server(t) // skips where PostgreSQL is not installed
	tap.AddService(t, vouchers.Service)
	plan := audit.DrillPlan{"outage": {"once", "retries"}}
	r, err := replay.PrepareDrills(t.Context(), replay.Options{Config: voucherProject.Write(t), Workers: 1}, plan)
	must(t, err)
	defer r.Close()
	drills, err := r.Drill(t.Context(), plan, nil)
	must(t, err)
	got := map[string]bool{}
	for _, drill := range drills {
		for _, trial := range drill.Trials {
			got[trial.Case] = trial.Result == audit.Failed
			if send := trial.Starts[0].Sends[0]; !send.Applied || send.Status != http.StatusServiceUnavailable {
				t.Errorf("%s: the first send is %+v", trial.Case, send)
			}
		}
	}
	// Each send takes effect and answers 503, so an agent that tries again issues a second voucher.
	if want := map[string]bool{"once": false, "retries": true}; !maps.Equal(got, want) {
		t.Errorf("failed: got %v, want %v", got, want)
	}
}
