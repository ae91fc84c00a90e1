package initconfig_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/replay"
	"github.com/replaydiff/replaydiff/replay/internal/config"
)

// readStripe prints one field of each object, given as path:field.
func readStripe(ctx context.Context, c projecttest.Case) error {
	for _, arg := range c.Args {
		path, field, _ := strings.Cut(arg, ":")
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, os.Getenv("STRIPE_API_BASE")+"/v1/"+path, nil)
		if err != nil {
			return err
		}
		request.SetBasicAuth(os.Getenv("STRIPE_API_KEY"), "")
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		var object map[string]any
		err = json.NewDecoder(response.Body).Decode(&object)
		response.Body.Close()
		if err != nil {
			return err
		}
		fmt.Print(object[field], " ")
	}
	return nil
}

// replayDraft replays a draft with its marked lines deleted, and with another agent.
func replayDraft(t *testing.T, db pgtest.DB, text string, agent []string) projecttest.Run {
	t.Helper()
	text, _, _ = strings.Cut(markedLine.ReplaceAllString(text, ""), "\nagent:")
	text = strings.Replace(text, "${PRODUCTION_URL}", fmt.Sprintf("%q", db.URL()), 1)
	return projecttest.Project{Config: text + "\npostgres: {provider: local}\n", Agent: agent}.Replay(t, replay.Options{Workers: 1})
}

func TestSyncedStripeAndRefundsWithNoTicket(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t, read(t, "testdata/synced.sql"))
	text, cfg := draft(t, db)
	for _, q := range []config.Query{
		queryAt(cfg, "stripe.charges"), queryAt(cfg, "stripe.refunds"), queryAt(cfg, "stripe.disputes"),
		queryAt(cfg, "stripe.customers"), queryAt(cfg, "stripe.subscriptions"), cfg.Human[0].Query,
	} {
		documented(t, q.SQL)
	}
	run := replayDraft(t, db, text, projecttest.Go("stripe",
		"charges/ch_1:amount_refunded", "disputes/dp_1:status", "subscriptions/sub_1:status", "customers/cus_1:balance", "charges/ch_3:id"))

	var got []string
	for _, result := range run.Results {
		line := result.Case + ": " + result.Log + "|"
		for _, action := range result.Human {
			line += fmt.Sprint(" ", action.Fields["amount"])
		}
		got = append(got, line)
	}
	want := []string{ // what Stripe said then | what the person refunded
		"4: 700 lost canceled 0 <nil> |",
		"3: 100 needs_response active 0 <nil> |",
		"2: 100 needs_response active 0 <nil> | 200",
		"1: 0 needs_response active 0 <nil> | 100",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s\n%+v", diff, run.Results)
	}
}
