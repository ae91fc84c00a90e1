package kinds_test

import (
	"slices"
	"testing"

	"github.com/replaydiff/replaydiff/internal/kinds"
)

func TestOf(t *testing.T) {
	for _, want := range []struct {
		reason, name, service, table, operation string
	}{
		{"a registered kind", "refund", "stripe", "", ""},
		{"a prefix covers the calls without an entry", "stripe.customer.update", "stripe", "", ""},
		{"a prefix ends at its dot", "striped.socks", "", "", ""},
		{"the schema is part of the table", "db.shop.orders.update", "", "shop.orders", "update"},
		{"a schema change has no table", "db.ddl", "database", "", ""},
		{"only db. starts a row's kind", "crm.orders.update", "", "", ""},
	} {
		k := kinds.Of(want.name)
		if k.Name != want.name || k.Service != want.service || k.Table != want.table || k.Operation != want.operation {
			t.Errorf("%s: %s is %+v", want.reason, want.name, k)
		}
	}
}

func TestEachKindNamesOnlyItsOwnFields(t *testing.T) {
	for _, k := range kinds.All() {
		for _, field := range slices.Concat(k.Key, k.Targets, k.Prose) {
			if k.Fields != nil && !slices.Contains(k.Fields, field) {
				t.Errorf("%s has no field %s", k.Name, field)
			}
		}
		if k.Reply && len(k.Key) == 0 {
			t.Errorf("%s is a reply to nobody", k.Name)
		}
		if k.Object != nil && k.Verb == (kinds.Verb{}) {
			t.Errorf("%s has an object and no verb", k.Name)
		}
	}
}

func FuzzParseRow(f *testing.F) {
	f.Add("db.shop.orders.update")
	f.Add("db..")
	f.Fuzz(func(t *testing.T, kind string) {
		if table, operation, ok := kinds.ParseRow(kind); ok && kinds.Row(table, operation) != kind {
			t.Errorf("%q was read as %q and %q", kind, table, operation)
		}
	})
}
