package stripe

import (
	"fmt"
	"net/url"
	"testing"

	sdk "github.com/stripe/stripe-go/v76"
)

func TestFilters(t *testing.T) {
	tr := open(t, shop(t), day(10))
	search := func(resource, query string) string { return resource + "/search?query=" + url.QueryEscape(query) }
	tr.call("POST /v1/charges/ch_2", "metadata[order]=89")
	for path, want := range map[string]string{
		"charges":                               "ch_3 ch_2 ch_1",
		"charges?customer=cus_ann":              "ch_2 ch_1",
		"charges?limit=0":                       "ch_3",
		"charges?starting_after=ch_3&limit=1":   "ch_2",
		"charges?ending_before=ch_1&limit=1":    "ch_2",
		"charges?ending_before=ch_1":            "ch_3 ch_2",
		"charges?created=1772452800":            "ch_2",
		"charges?created[gt]=1772452800":        "ch_3",
		"charges?created[lte]=1772452800":       "ch_2 ch_1",
		"refunds?payment_intent=pi_1":           "",
		"disputes?charge=ch_3":                  "dp_1",
		"customers?email=Ann@example.com":       "cus_ann",
		"customers?email=ann@example.com":       "",
		"subscriptions?customer=cus_ann":        "sub_1",
		"subscriptions?status=canceled":         "",
		"payment_intents?created=1772366400":    "pi_1",
		search("charges", `refunded:"true"`):    "",
		search("charges", `refunded:"false"`):   "ch_2",
		search("charges", `refunded:null`):      "ch_3 ch_1",
		search("charges", `disputed:"true"`):    "ch_3",
		search("charges", `created>1772452800`): "ch_3",

		search("charges", `metadata["order"]:"89"`):         "ch_2",
		search("charges", `customer:"cus_ann" amount<9000`): "ch_1",
		search("charges", `amount:1200 OR amount:4700`):     "ch_3 ch_1",
		search("customers", `email:"ann@EXAMPLE.com"`):      "cus_ann",
		search("payment_intents", `metadata["order"]:"88"`): "pi_1",
	} {
		status, list := tr.call("GET /v1/"+path, "")
		if status != 200 {
			t.Fatalf("%s: %v", path, list)
		}
		equal(t, path, ids(list), want)
	}
}

func TestPagingCrossesHistoryAndWrites(t *testing.T) {
	store := emptyStore(t)
	must(store.Load(t.Context(), "charges", manyCharges(40)))
	tr := open(t, store, day(10))
	must(tr.Charges.Update("ch_20", &sdk.ChargeParams{Description: new("changed")}))
	want := []string{must(tr.Charges.New(&sdk.ChargeParams{Amount: sdk.Int64(900), Currency: new("eur"), Customer: new("cus_0")})).ID}
	for i := range 40 {
		want = append(want, fmt.Sprint("ch_", 39-i))
	}
	var listed, found []string
	for list := tr.Charges.List(&sdk.ChargeListParams{ListParams: sdk.ListParams{Limit: sdk.Int64(7)}}); list.Next(); {
		listed = append(listed, list.Charge().ID)
	}
	equal(t, "listed", listed, want)
	query := sdk.SearchParams{Query: "amount<1005", Limit: sdk.Int64(2)}
	for list := tr.Charges.Search(&sdk.ChargeSearchParams{SearchParams: query}); list.Next(); {
		found = append(found, list.Charge().ID)
	}
	equal(t, "found", found, []string{want[0], "ch_4", "ch_3", "ch_2", "ch_1", "ch_0"})
}
