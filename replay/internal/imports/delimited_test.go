package imports

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"
)

// FuzzScanReadsWhatEncodingCSVReads holds our scanner to the standard one wherever that takes the file.
func FuzzScanReadsWhatEncodingCSVReads(f *testing.F) {
	f.Add(clean)
	f.Add("a,\"b\n\n\"\"c\"\",\",\"\"\n\n,\n\"d\"")
	f.Fuzz(func(t *testing.T, text string) {
		standard := csv.NewReader(strings.NewReader(text))
		standard.FieldsPerRecord = -1
		records, err := standard.ReadAll()
		if err != nil || strings.Contains(text, "\r") || len(text) >= maxWidth { // to us a lone CR ends a line
			return
		}
		var want, got [][]string
		for _, record := range records {
			for i := range record {
				record[i] = tidy(unwrapFormula(record[i]))
			}
			if strings.Join(record, "") != "" {
				want = append(want, record)
			}
		}
		err = scan(strings.NewReader(text), ',', func(r row) error {
			var record []string
			for _, c := range r.cells {
				record = append(record, c.text)
			}
			got = append(got, record)
			return nil
		})
		if err != nil || !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	})
}
