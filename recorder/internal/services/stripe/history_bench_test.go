package stripe

import (
	"bufio"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/recorder/internal/services/stripe/saved"
)

var historySize = flag.Int("objects", 100_000, "how many objects BenchmarkHistory's larger history has")

// manyObjects writes one list reply. Of every ten objects, two are customers, six charges, one a refund and one its event.
func manyObjects(b *testing.B, count int) string {
	path := filepath.Join(b.TempDir(), "all.json")
	file := must(os.Create(path))
	defer file.Close()
	w := bufio.NewWriter(file)
	fmt.Fprint(w, `{"object": "list", "data": [{"format": 1}`)
	for i := 0; i < count; i += 10 {
		at := 1735689600 + i
		for j := range 2 {
			fmt.Fprintf(w, `,{"id":"cus_%d","object":"customer","email":"c%[1]d@example.com","created":%d}`, i+j, at)
		}
		for j := range 6 {
			fmt.Fprintf(w, `,{"id":"ch_%d","object":"charge","customer":"cus_%d","amount":900,"currency":"eur","created":%d}`, i+j, i+j%2, at)
		}
		refund := fmt.Sprintf(`{"id":"re_%d","object":"refund","charge":"ch_%[1]d","amount":100,"created":%d}`, i, day(11).Unix())
		fmt.Fprintf(w, `,%s,{"id":"evt_%d","object":"event","type":"refund.created","created":%d,"data":{"object":%[1]s}}`, refund, i, day(11).Unix())
	}
	fmt.Fprint(w, "]}")
	equal(b, "error", w.Flush(), nil)
	return path
}

// BenchmarkHistory loads a history, and one a tenth of its size, and reads what people did to a hundred customers of each.
func BenchmarkHistory(b *testing.B) {
	cost := func(count int) float64 {
		path, store, started := manyObjects(b, count), emptyStore(b), time.Now()
		equal(b, "error", store.LoadHistory(b.Context(), saved.Read(path)), nil)
		for i := range 100 {
			equal(b, "actions", len(supplied(b, store, fmt.Sprintf("c%d@example.com", i*10))), 1)
		}
		return time.Since(started).Seconds()
	}
	for b.Loop() {
		small, large := cost(*historySize/10), cost(*historySize)
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		b.ReportMetric(large, "s/large")
		b.ReportMetric(large/small, "large/small")
		b.ReportMetric(float64(memory.Sys)/1e6, "MB")
	}
}
