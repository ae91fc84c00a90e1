// Package bench measures replaydiff against its performance targets, each with its baseline in the same run:
//
//	go test ./internal/testenv/bench -bench . -benchtime 1x -timeout 1h
//
// Add -scale 0.02 for a quick version. docs/figures.md explains the figures.
package bench

import (
	"flag"
	"math"
	"testing"
	"time"
)

var scale = flag.Float64("scale", 1, "multiply the sizes, the numbers of cases and the agent's wait by this")

const (
	ordersIn2GB = 1_000_000
	usualCases  = 200
)

func scaled(n int) int { return max(int(float64(n)**scale), 1) }

// usual is a shop with 200 cases, and 10 other audited changes from one case to the next.
func usual(orders int) size { return size{scaled(orders), usualCases, 10 * usualCases} }

// BenchmarkSize compares a 2 GB database with one of 20 MB, with a template copy for each case, and with pg_dump and pg_restore.
// The first result is timed twice: with every order a Stripe charge, and with one in a hundred.
func BenchmarkSize(b *testing.B) {
	small, large := newShop(b, usual(ordersIn2GB/170)), newShop(b, usual(ordersIn2GB))
	alone := plan{Cases: usualCases, Workers: 1}
	onSmall, onLarge := small.replay(b, alone), large.replay(b, alone)
	fewCharges := large.replay(b, plan{Cases: usualCases, Workers: 1, Charges: max(scaled(ordersIn2GB/100), usualCases)})
	copying := large.templateCopy(b)
	plain := large.dumpAndRestore(b)

	report(b, map[string]float64{
		"small-MB": small.megabytes(b), "large-MB": large.megabytes(b), "peak-MB": onLarge.PeakMB,

		"case-small-ms": 1000 * perCase(onSmall), "case-large-ms": 1000 * perCase(onLarge), "case-copy-ms": 1000 * copying.Seconds(),
		"case-large/small": perCase(onLarge) / perCase(onSmall), "case-copy/large": copying.Seconds() / perCase(onLarge),

		"first-s": onLarge.FirstResult.Seconds(), "first-plain-s": plain.Seconds(), "first/plain": ratio(onLarge.FirstResult, plain),
		"first-few-charges-s": fewCharges.FirstResult.Seconds(), "first-few-charges/plain": ratio(fewCharges.FirstResult, plain),
	})
}

// BenchmarkReach replays a 2 GB database of which the config leads to a tenth, on 8 workers.
func BenchmarkReach(b *testing.B) {
	s := newShop(b, usual(ordersIn2GB/10), archiveSQL)
	t := s.replay(b, plan{Cases: usualCases, Workers: 8, WatchDisk: true})
	plain, megabytes := s.dumpAndRestore(b), s.megabytes(b)
	report(b, map[string]float64{
		"first-s": t.FirstResult.Seconds(), "plain-s": plain.Seconds(), "plain/first": ratio(plain, t.FirstResult),
		"source-MB": megabytes, "disk-MB": t.DiskMB, "disk/source": t.DiskMB / megabytes,
	})
}

// BenchmarkUneven runs an agent that waits 1 s, and 10 s in every tenth case, on 8 workers. The ideal is the waits shared out evenly.
func BenchmarkUneven(b *testing.B) {
	p := plan{Cases: usualCases, Workers: 8, Wait: time.Duration(scaled(1000)) * time.Millisecond, Uneven: true}
	t := newShop(b, usual(ordersIn2GB/170)).replay(b, p)
	took, ideal := t.LastResult-t.Prepared, p.Wait*time.Duration(p.Cases+p.Cases/10*9)/time.Duration(p.Workers)
	report(b, map[string]float64{"took-s": took.Seconds(), "ideal-s": ideal.Seconds(), "took/ideal": ratio(took, ideal)})
}

// perCase is the mean number of seconds from one result to the next in which no agent ran.
func perCase(t timing) float64 {
	return (t.LastResult - t.FirstResult - (t.Agents - t.FirstAgent)).Seconds() / (usualCases - 1)
}

// BenchmarkWorkers runs an agent that waits 2 s on 16 workers. The time includes the making of their copies, of a 200 MB database.
func BenchmarkWorkers(b *testing.B) {
	p := plan{Cases: usualCases, Workers: 16, Wait: time.Duration(scaled(2000)) * time.Millisecond}
	t := newShop(b, usual(ordersIn2GB/10)).replay(b, p)
	took, ideal := t.LastResult-t.Prepared, p.Wait*time.Duration(math.Ceil(float64(p.Cases)/float64(p.Workers)))
	report(b, map[string]float64{"took-s": took.Seconds(), "ideal-s": ideal.Seconds(), "took/ideal": ratio(took, ideal), "peak-MB": t.PeakMB})
}

// BenchmarkGrowth times whole runs, report included, with one thing ten times as large.
func BenchmarkGrowth(b *testing.B) {
	for _, growth := range []struct {
		name         string
		small, large size
		every        int
	}{
		{"cases", size{scaled(20_000), scaled(2_000), 0}, size{scaled(20_000), scaled(20_000), 0}, 10}, // most differ, which fills the report
		{"audit", size{scaled(20_000), usualCases, scaled(100_000)}, size{scaled(20_000), usualCases, scaled(1_000_000)}, 1},
		{"charges", usual(100_000), usual(1_000_000), 1},
	} {
		b.Run(growth.name, func(b *testing.B) {
			small := newShop(b, growth.small).replay(b, plan{Cases: growth.small.cases, Workers: 2, Every: growth.every})
			large := newShop(b, growth.large).replay(b, plan{Cases: growth.large.cases, Workers: 2, Every: growth.every})
			report(b, map[string]float64{
				"small-s": small.Done.Seconds(), "large-s": large.Done.Seconds(), "large/small": ratio(large.Done, small.Done),
				"cpu-large/small": ratio(large.CPU, small.CPU), "peak-MB": large.PeakMB,
			})
		})
	}
}

func ratio(a, b time.Duration) float64 { return a.Seconds() / b.Seconds() }

func report(b *testing.B, figures map[string]float64) {
	b.Helper()
	b.ReportMetric(0, "ns/op") // hides it: it would count the making of the shops
	for unit, figure := range figures {
		b.ReportMetric(figure, unit)
	}
}
