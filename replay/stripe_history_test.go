package replay_test

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/replay"
)

// Tickets are picked up on 10 March 2026 at noon, which is 1773144000. The agent makes each one's call.
const stripeTickets = `
create table tickets (id text, at timestamptz default '2026-03-10 12:00Z', requester_email text, call text);
insert into tickets (id, requester_email, call) values
  ('refund', 'zelda@post.test', 'refunds -d charge=ch_1 -d amount=1900'),
  ('cancel', 'Otto@post.test', 'subscriptions/sub_2 -d cancel_at_period_end=true'),
  ('too soon', 'ida@post.test', 'subscriptions/sub_3 -X DELETE'),
  ('plan', 'plan@post.test', 'subscriptions/sub_5 -d items[0][id]=si_5 -d items[0][price]=price_b'),
  ('unprorated', 'flat@post.test', 'subscriptions/sub_6 -d items[0][id]=si_6 -d items[0][price]=price_b -d proration_behavior=none'),
  ('coupon', 'ten@post.test', 'subscriptions/sub_7 -d discounts[0][coupon]=TEN'),
  ('void', 'void@post.test', 'invoices/in_8/void -X POST'),
  ('exported', 'eve@post.test', 'refunds -d charge=ch_4 -d amount=900');
insert into tickets values ('next', '2026-03-11 12:00Z', 'zelda@post.test', 'refunds -d charge=ch_1 -d amount=100');
create table staff (name text);`

const stripeObjects = `
{"id": "cus_1", "object": "customer", "email": "zelda@post.test", "name": "Zelda Maiden"}
{"id": "cus_2", "object": "customer", "email": "otto@post.test"}
{"id": "cus_3", "object": "customer", "email": "ida@post.test"}
{"id": "evt_1", "object": "event", "type": "customer.updated", "created": 1773000000, "data": {
  "object": {"id": "cus_9", "object": "customer", "email": "only@post.test"}, "previous_attributes": {"name": "Otto Other"}}}
{"id": "ch_1", "object": "charge", "customer": "cus_1", "amount": 4900, "currency": "eur", "created": 1772000000, "description": "For Zelda"}
{"id": "re_1", "object": "refund", "charge": "ch_1", "amount": 1900, "created": 1773144600, "reason": "requested_by_customer"}
{"id": "re_2", "object": "refund", "charge": "ch_1", "amount": 100, "created": 1773231000}
{"id": "sub_2", "customer": "cus_2", "status": "active", "cancel_at_period_end": true, "canceled_at": 1773144600, "current_period_end": 1775000000}
{"id": "sub_3", "customer": "cus_3", "status": "canceled", "cancel_at_period_end": true, "canceled_at": 1773144600, "ended_at": 1775000000}
{"id": "price_a", "currency": "eur", "unit_amount": 900, "active": true, "type": "recurring", "recurring": {"interval": "month"}}
{"id": "price_b", "currency": "eur", "unit_amount": 1900, "active": true, "type": "recurring", "recurring": {"interval": "month"}}
{"id": "TEN", "object": "coupon", "percent_off": 10, "duration": "forever", "valid": true}
{"id": "sub_7", "customer": {"id": "cus_7", "email": "ten@post.test"}, "discount": {"start": 1773144600, "coupon": {"id": "TEN"}}}
{"id": "in_8", "customer": {"id": "cus_8", "email": "void@post.test"}, "status": "void", "status_transitions": {"voided_at": 1773144600}}`

// stripePlanChange is an event of the subscription N, whose customer has the address NAME.
const stripePlanChange = `{"id": "cus_N", "email": "NAME@post.test"}
{"id": "evt_N", "type": "customer.subscription.updated", "created": 1773144600, "request": {"id": "req_N"}, "data": {
  "object": {"id": "sub_N", "customer": "cus_N", "status": "active", "current_period_start": 1772500000, "current_period_end": 1775000000,
    "items": {"data": [{"id": "si_N", "price": {"id": "price_b"}}]}},
  "previous_attributes": {"items": {"data": [{"id": "si_N", "price": {"id": "price_a"}}]}}}}`

const stripePayments = `id,Created date (UTC),Amount,Amount Refunded,Currency,Refunded date (UTC),Customer ID,Customer Email
ch_4,2026-03-01 10:00:00,47.00,9.00,eur,2026-03-10 12:10:00,cus_4,eve@post.test
`

func TestStripeIsItsOwnHistory(t *testing.T) {
	needs.Time(t)
	t.Setenv("REPLAYDIFF_MASK_SECRET", "a secret for the tests")
	config := projecttest.Project{
		SQL: stripeTickets, Files: map[string]string{
			"stripe/all.jsonl": stripeObjects, "stripe/payments.csv": stripePayments,
			"stripe/5.json": strings.NewReplacer("NAME", "plan", "_N", "_5").Replace(stripePlanChange),
			"stripe/6.json": strings.NewReplacer("NAME", "flat", "_N", "_6").Replace(stripePlanChange),
		},
		Config: `
cases: {query: select * from tickets}
stripe: {history: stripe/}
human: [{from: stripe}]
mask: {tickets.requester_email: email, staff.name: name}`,
		Agent: projecttest.Sh(`curl -sS -u "$STRIPE_API_KEY:" $STRIPE_API_BASE/v1/$(sed 's/.*"call": *"\([^"]*\)".*/\1/')`),
	}.Write(t)
	frozen := filepath.Join(t.TempDir(), "frozen")
	_, err := replay.TakeSnapshot(t.Context(), frozen, replay.Options{Config: config})
	snapshotCheck(t, err)
	snapshotCheck(t, os.RemoveAll(filepath.Join(filepath.Dir(config), "stripe")))

	got := map[string]string{}
	for _, result := range projecttest.Replay(t, replay.Options{Config: config, Snapshot: frozen, Workers: 1}).Results {
		got[result.Case] = projecttest.Outcome(result) + strings.Repeat(" doubt", len(result.Doubts))
		for _, left := range result.Unjudged {
			got[result.Case] += " but " + left.Field
		}
	}
	want := map[string]string{
		"refund": "match", "next": "match", "cancel": "match", "too soon": "differs wrong_value", "exported": "match doubt",
		"plan": "match but proration_behavior", "unprorated": "differs wrong_value", "coupon": "match", "void": "match",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}

	file, err := os.Open(filepath.Join(frozen, "data.sql.gz"))
	snapshotCheck(t, err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	snapshotCheck(t, err)
	dump, err := io.ReadAll(unzipped)
	snapshotCheck(t, err)
	if left := unmasked.FindAll(dump, -1); left != nil || !strings.Contains(string(dump), "cus_9") {
		t.Errorf("the snapshot lacks the history, or has %q", left)
	}
}

func TestMajorUnitsInAStripeQueryAreRefused(t *testing.T) {
	needs.Time(t)
	_, err := projecttest.Project{SQL: stripeTickets, Config: `
cases: {query: select * from tickets}
stripe: {charges: "select 'ch_1' as id, 47.00 as amount, 'eur' as currency, 1772000000 as created"}
human: [{from: stripe}]`}.Try(t, replay.Options{})
	if err == nil || !strings.Contains(err.Error(), "major units") {
		t.Errorf("got %v", err)
	}
}
