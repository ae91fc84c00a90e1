package page_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/testenv/browsertest"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/reports/internal/page"
)

// A replay is a case and what the agent did with it, before it is judged.
type replay struct {
	recorder.Case
	recorder.Recording
}

var complaints = []string{
	"Hello, order %d arrived with a cracked lid. I have attached a photo. Could you refund it? Thanks in advance.",
	"Goedemiddag, bestelling %d is nooit aangekomen, terwijl er staat dat hij bezorgd is. Ik wil graag mijn geld terug.",
	"Chào shop, đơn hàng %d bị giao sai màu. Vui lòng hoàn tiền giúp tôi, cảm ơn.",
	"I was charged for order %d although I cancelled it the same evening. Please put this right.",
}

// refunded is a case that both sides settled alike: a refund, a row and a mail.
func refunded(id int) replay {
	random := rand.New(rand.NewPCG(uint64(id), 0))
	order, cents := 10_000+random.IntN(90_000), json.Number(strconv.Itoa(900+100*random.IntN(90)))
	charge, customer := fmt.Sprintf("ch_%x", random.Uint64()), fmt.Sprintf("cus_%x", random.Uint32())
	orderID := json.Number(strconv.Itoa(order))
	actions := func(body string) []recorder.Action {
		return []recorder.Action{
			applied("refund", recorder.Fields{"charge": charge, "customer": customer, "amount": cents, "currency": "eur"}),
			applied("db.orders.update", recorder.Fields{"id": orderID, "status": "refunded"}),
			applied("email", recorder.Fields{"to": customer + "@example.com", "language": "en", "subject": "Your refund", "body": body}),
		}
	}
	r := replay{
		Case: recorder.Case{
			ID: strconv.Itoa(id), At: time.Unix(1_793_000_000+int64(id)*977, 0), HandledBy: "Marit",
			Input: recorder.Fields{"order_id": orderID, "body": fmt.Sprintf(complaints[id%len(complaints)], order)},
			Human: actions("Sorry about that. We have refunded your order, and you will see the money within five days."),
		},
		Recording: recorder.Recording{
			Trial:   1,
			Actions: actions("Sorry about that. We have refunded your purchase, and you will see the money within a week."),
			Events:  events(random, charge),
			Log:     fmt.Sprintf("level=info msg=\"refunding\" order=%d charge=%s\nlevel=info msg=\"done\"\n", order, charge),
		},
	}
	r.Human[1].Row = &recorder.Row{Key: []string{"id"}}
	r.Actions[1].Row = &recorder.Row{
		Key:    []string{"id"},
		Before: recorder.Fields{"id": orderID, "status": "delivered", "total_cents": cents},
		After:  recorder.Fields{"id": orderID, "status": "refunded", "total_cents": cents},
	}
	return r
}

func applied(kind string, fields recorder.Fields) recorder.Action {
	return recorder.Action{Kind: kind, Fields: fields, Status: recorder.Applied, Source: recorder.Observed}
}

// events makes twenty, with ids and times that compress no better than real ones.
func events(random *rand.Rand, charge string) []recorder.Event {
	var all []recorder.Event
	for i := range 18 {
		table := []string{"orders", "customers", "refund_ops", "shipments"}[random.IntN(4)]
		all = append(all, recorder.Event{
			Wire: recorder.WireSQL, Summary: "select id, status, created_at from " + table + " where id = $1", Outcome: "SELECT 1",
			Detail: recorder.Fields{"$1": json.Number(strconv.Itoa(random.IntN(100_000)))},
		})
		if i == 3 {
			all = append(all, recorder.Event{
				Wire: recorder.WireStripe, Summary: "POST /v1/refunds", Outcome: "200",
				Detail: recorder.Fields{"charge": charge, "idempotency_key": fmt.Sprintf("%x%x", random.Uint64(), random.Uint64())},
			})
		}
	}
	all = append(all, recorder.Event{Wire: recorder.WireMail, Summary: "Your refund", Outcome: "250"})
	for i := range all {
		all[i].Millis = float64(i)*7 + random.Float64()*7
	}
	return all
}

// flaws are the ways in which the sample agent goes wrong, worst first.
var flaws = []func(*replay){
	func(r *replay) {
		r.Actions[0].Fields["customer"], r.Actions[0].Fields["charge"] = "cus_other", "ch_other"
	},
	func(r *replay) { r.Actions[0].Fields["amount"] = json.Number("12000") },
	func(r *replay) { r.Human = r.Human[2:] },
	func(r *replay) {
		r.Actions, r.Problems = nil, []recorder.Problem{{Code: recorder.AgentError, Message: "The agent exited with status 1."}}
		r.Events = []recorder.Event{{Wire: recorder.WireAgent, Summary: "exit", Outcome: "status 1", Failed: true}}
	},
	func(r *replay) {
		r.Actions[2].Fields["language"] = "nl"
		r.Actions[2].Fields["body"] = "Onze excuses. We hebben uw bestelling terugbetaald, en het geld staat binnen een week op uw rekening."
	},
}

// shop has cases numbered from 1. Every fifth has a flaw, each in turn.
func shop(cases int) []replay {
	var all []replay
	for id := 1; id <= cases; id++ {
		r := refunded(id)
		switch {
		case id%5 == 0:
			flaws[(id/5-1)%len(flaws)](&r)
		case id%7 == 0:
			r.Human, r.Actions = r.Human[2:], r.Actions[2:]
		}
		all = append(all, r)
	}
	return all
}

func judged(replays []replay) page.Data {
	var results []differ.Result
	tally := differ.NewTally(differ.Rules{})
	for _, r := range replays {
		results = append(results, differ.Judge(r.Case, r.Recording, differ.Rules{}))
		tally.Add(results[len(results)-1])
	}
	return page.Data{
		Manifest: recorder.Manifest{
			Config: "/srv/shop/replaydiff.yaml", Command: []string{"node", "agent.js"}, Postgres: "17.2", Sandbox: true,
			SnapshotAt: time.Unix(1_794_000_000, 0),
			Coverage:   []recorder.Coverage{{Table: "orders", Rewind: recorder.Exact}, {Table: "rates", Rewind: recorder.AsToday}},
			Skipped:    map[string]string{"4690": "handled by phone"},
		},
		Summary:  tally.Summary(),
		Complete: true,
		Results: func(yield func(differ.Result, error) bool) {
			for _, result := range slices.Backward(results) {
				if !yield(result, nil) {
					return
				}
			}
		},
	}
}

// save writes the page and returns its path.
func save(t testing.TB, d page.Data) string {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "report.html"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := (page.Page{Data: d}).Write(file); err != nil {
		t.Fatal(err)
	}
	return file.Name()
}

func open(tab *browsertest.Tab, path, fragment string) {
	tab.Open(browsertest.FileURL(path) + fragment)
	tab.Wait("document.body.dataset.ready")
}
