package page_test

import (
	"os"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/browsertest"
)

// untilPainted resolves to the page's clock once the next frame has been drawn.
const untilPainted = `new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))`

// slowestSearch types searches that find all, some and none of the cases, and times each until it is drawn.
const slowestSearch = `(async () => {
	const search = document.getElementById("search");
	let slowest = 0;
	for (const query of ["e", "refund", "hoan tien", "4711", "nothing like it", ""]) {
		const start = performance.now();
		search.value = query;
		search.dispatchEvent(new Event("input"));
		slowest = Math.max(slowest, await ` + untilPainted + ` - start);
	}
	return slowest;
})()`

// slowestKey opens a case, reads 8,000 matches at once, moves on and undoes, and times each key until it is drawn.
const slowestKey = `(async () => {
	let slowest = 0;
	for (const key of "jMju") {
		const start = performance.now();
		dispatchEvent(new KeyboardEvent("keydown", { key }));
		slowest = Math.max(slowest, await ` + untilPainted + ` - start);
	}
	return slowest;
})()`

// BenchmarkLargeReport has 10,000 cases of 20 events, of which 2,000 do not match.
// The goals are under 15 MB, usable within 2,000 ms, and filtering within 100 ms.
func BenchmarkLargeReport(b *testing.B) {
	tab := browsertest.New(b)
	path := save(b, judged(shop(10_000)))
	info, err := os.Stat(path)
	if err != nil {
		b.Fatal(err)
	}
	var usable, filter, key float64
	for b.Loop() {
		open(tab, path, "")
		usable += browsertest.Eval[float64](tab, untilPainted)
		filter += browsertest.Eval[float64](tab, slowestSearch)
		key += browsertest.Eval[float64](tab, slowestKey)
	}
	b.ReportMetric(float64(info.Size())/1e6, "MB")
	b.ReportMetric(usable/float64(b.N), "ms-to-usable")
	b.ReportMetric(filter/float64(b.N), "ms-to-filter")
	b.ReportMetric(key/float64(b.N), "ms-per-key")
}
