package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
)

// BenchmarkCache times whole case commands on a 2 GB database in which each order is a Stripe charge: the first, which fills
// the cache, then the same case, a middle one and the oldest. For those the source takes no connection.
func BenchmarkCache(b *testing.B) {
	s, binary, dir := newShop(b, usual(ordersIn2GB)), projecttest.Binary(b), b.TempDir()
	check(b, os.CopyFS(dir, os.DirFS("testdata")))
	config, agent := filepath.Join(dir, "replaydiff.yaml"), filepath.Join(dir, "agent")
	text, err := os.ReadFile(config)
	check(b, err)
	check(b, os.WriteFile(config, append(text, "cache: {max_age: 1h}\n"...), 0o600))
	run(b, exec.CommandContext(b.Context(), "go", "build", "-o", agent, "./agent"))

	replayCase := func(id int) time.Duration {
		cmd := exec.CommandContext(b.Context(), binary, "case", fmt.Sprint(id), "--config", config)
		cmd.Env = append(os.Environ(), "BENCH_SOURCE="+s.url(), "BENCH_AGENT="+agent, "BENCH_WAIT=0s", "BENCH_EVERY=1",
			"BENCH_UNEVEN=false", "BENCH_CHARGES=2147483647")
		start := time.Now()
		if out, _, _ := strings.Cut(string(run(b, cmd)), "\n"); !strings.Contains(out, "match") {
			b.Fatal(out) // a case that went wrong would be quick for the wrong reason
		}
		return time.Since(start)
	}
	first := replayCase(usualCases)
	pgtest.Exec(b, s.admin, "alter database "+source+" allow_connections false")
	same, other, oldest := replayCase(usualCases), replayCase(usualCases/2), replayCase(1)
	report(b, map[string]float64{
		"MB": s.megabytes(b), "first-s": first.Seconds(), "same-s": same.Seconds(), "other-s": other.Seconds(), "oldest-s": oldest.Seconds(),
		"first/same": ratio(first, same), "first/other": ratio(first, other), "first/oldest": ratio(first, oldest),
	})
}
