package saved

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

func parsed(content string) (string, error) {
	var out strings.Builder
	err := parse(strings.NewReader(content), func(o map[string]any) error { return json.NewEncoder(&out).Encode(o) })
	return out.String(), err
}

const (
	payments = "id,Created date (UTC),Amount,Currency,Status\nch_1,2026-07-10 18:37:00,1049.50,eur,Paid\nch_2,2026-07-20 08:00:00,4900,jpy,Paid\n"
	objects  = `{"id": "ch_1", "object": "charge"}` + "\n" + `{"id": "evt_1", "object": "event", "data": {"object": {"id": "ch_1"}}}`
)

func TestSpellingsGiveOneResult(t *testing.T) {
	both := strings.Replace(objects, "\n", ",", 1)
	for plain, others := range map[string][]string{
		payments: {
			"\ufeff" + strings.ReplaceAll(payments, "\n", "\r\n"),
			strings.ReplaceAll(payments, "\n", "\r"),
			"sep=;\nID;Created (UTC);Amount;Currency;Status\nch_1;10.07.2026 18:37;1.049,50;EUR;Paid\n;;;;\nch_2;20.07.2026 8:00;4.900;JPY;Paid",
			"Payments\n\nid\tcreated_date_utc\tamount\tcurrency\nch_1\t7/10/26 6:37 PM\t€1,049.5\teur\nch_2\t7/20/26 8:00 AM\t4900.00\tjpy\n",
		},
		objects: {
			"[" + both + "]", `{"data": [` + both + `], "object": "list"}`, `[{"object": "list", "data": [` + both + `]}]`, `{"format": 1}` + objects,
		},
	} {
		want, err := parsed(plain)
		if err != nil || plain == payments && (!strings.Contains(want, `"amount":104950,`) || !strings.Contains(want, `"amount":4900,`)) {
			t.Fatalf("got %s, %v", want, err)
		}
		for _, other := range others {
			got, err := parsed(other)
			if lines := strings.SplitAfter(got, "\n"); len(lines) == 3 && lines[1]+lines[0] == want { // the first waited for its date's order
				continue
			}
			if got != want || err != nil {
				t.Errorf("%q:\ngot  %s%v\nwant %s", other, got, err, want)
			}
		}
	}
}

func TestACancellationToTheMinuteCountsAtItsEnd(t *testing.T) {
	for cell, want := range map[string]string{"1970-01-01 00:01": "119", "1970-01-01 00:01:00": "60"} {
		got, err := parsed("id,Customer ID,Plan,Canceled At (UTC),Ended At (UTC)\nsub_1,cus_1,price_1," + cell + "," + cell)
		if err != nil || !strings.Contains(got, `"canceled_at":`+want) || !strings.Contains(got, `"ended_at":`+want) {
			t.Errorf("%s: got %s, %v", cell, got, err)
		}
	}
}

func TestMinorUnits(t *testing.T) {
	for _, c := range []struct {
		cell   string
		places int
		want   int64 // -1 for an error
	}{
		{"49", 2, 4900}, {"49,00", 2, 4900}, {"0.29", 2, 29}, {"1,234", 2, 123400}, {"1,234,567", 0, 1234567}, {"1.234,5", 2, 123450},
		{"1 234,50 €", 2, 123450}, {"1,23,456.00", 2, 12345600}, {"(9.00)", 2, -900}, {"1.250", 3, 1250}, {"1,234.250", 3, 1234250},
		{"49.5", 0, -1}, {"0.125", 2, -1}, {"1.2.3", 2, -1}, {"4.9e1", 2, -1}, {"many", 2, -1},
	} {
		if got, ok := minorUnits(c.cell, c.places); ok != (c.want != -1) || ok && got != c.want {
			t.Errorf("%q with %d places: got %d, %t", c.cell, c.places, got, ok)
		}
	}
}

func TestFaultsNameTheFileAndARemedy(t *testing.T) {
	for _, content := range []string{
		"name,city\nAnn,Delft\n", "PK\x03\x04", `{"hello": 1}`, `[1]`, objects[:60], "[" + objects[:34], `{"error": {"message": "no key"}}`,
		`{"object": "charge"}`, payments + "ch_3,2026-07-20 08:00:00,,eur,Paid", payments + "17,2026-07-20 08:00:00,1,eur,Paid",
		payments + `ch_3,"2026`, payments + "ch_3,2026-07-20 08:00:00,49,00,eur,Paid", "id,Created,Amount,Currency\nch_1,7/10/26 8:00,1,eur",
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "odd.txt"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		var last error
		for _, last = range Read(dir) {
		}
		if last == nil || !strings.Contains(last.Error(), "odd.txt") || usererr.Remedy(last) == "" {
			t.Errorf("%q: got %v", content, last)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		payments, objects, "id,Type,Source,Amount,Currency,Created\ntxn_1,refund,re_1,-1,eur,1.2.2026 3:04",
		"id,Customer ID,Plan,Quantity,Amount,Currency\nsub_1,cus_1,price_1,1,9,usd", "id,Customer,Amount Due,Currency,Date\nin_1,cus_1,1,usd,1783708620",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		_ = parse(strings.NewReader(content), func(o map[string]any) error { // any content may be refused
			if _, err := json.Marshal(o); err != nil || o["object"] == "" || o["object"] == nil {
				t.Errorf("got %v, %v", o, err)
			}
			return nil
		})
	})
}

func TestTidy(t *testing.T) {
	o := map[string]any{"amount": json.Number("4900.0"), "created": "12", "name": "7\x00", "metadata": map[string]any{"amount": "1"}}
	got, _ := json.Marshal(tidy("", o))
	if want := `{"amount":4900,"created":12,"metadata":{"amount":"1"},"name":"7"}`; string(got) != want {
		t.Errorf("got %s", got)
	}
}
