package review_test

import (
	"bufio"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/fixtures"
	"github.com/replaydiff/replaydiff/internal/testenv/browsertest"
	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/reports"
)

// TestDemo goes a team's whole way with the real program: review, gate, break the agent, gate again.
func TestDemo(t *testing.T) {
	pgtest.Server(t) // skips where PostgreSQL is not installed
	tab := browsertest.New(t)
	tab.AllowFailedRequests() // the page goes on asking a server that has ended
	dir := t.TempDir()
	cli := program(projecttest.Binary(t))
	fixed, flawed := filepath.Join(dir, "fixed"), filepath.Join(dir, "flawed")
	check(t, fixtures.WriteProject(dir, "fixed"))
	projecttest.Pin(t, filepath.Join(dir, "replaydiff.yaml"))
	config := filepath.Join(dir, "replaydiff.yaml")
	// The flawed build refunds the wrong customer in the first two, and answers the third in the wrong language.
	run := strings.Fields("run --workers 2 --case 4659 --case 4741 --case 4757 --case 4660 --config")
	// The others hold the people's mistakes, so that the fixed build has differences to review.
	others := strings.Fields("--case 4595 --case 4602 --case 4627 --case 4663 --case 4703 --case 4730")
	cli.run(t, 0, slices.Concat(run, []string{config, "--out", fixed}, others)...)
	text, err := os.ReadFile(config)
	check(t, err)
	check(t, os.WriteFile(config, bytes.Replace(text, []byte("demo-agent, fixed"), []byte("demo-agent, flawed"), 1), 0o600))
	cli.run(t, 0, append(run, config, "--out", flawed)...)

	open(tab, browsertest.FileURL(filepath.Join(flawed, "report.html")))
	cautions := tab.Texts(`.trust > [data-status="major"]`)
	// Whether there is a sandbox depends on the kernel.
	if cautions = slices.DeleteFunc(cautions, func(c string) bool { return strings.Contains(c, "Sandbox off") }); len(cautions) > 0 {
		t.Errorf("the demo shows warnings: %q", cautions)
	}
	for _, cause := range []struct{ run, id, column string }{{flawed, "4757", "locale"}, {fixed, "4703", "delivered_at"}} {
		open(tab, browsertest.FileURL(filepath.Join(cause.run, "report.html"))+"#case="+cause.id)
		waitFor(tab, ".reads details[open] .facts", cause.column)
		waitFor(tab, ".reads", "GET /v1/charges/")
	}

	// Each mode reviews a run on top of a baseline, which need not exist, and returns the new one.
	modes := map[string]func(t *testing.T, run, baseline string) string{
		"served": func(t *testing.T, run, baseline string) string {
			open(tab.For(t), cli.serve(t, run, baseline))
			reviewByKeyboard(t, tab.For(t))
			waitFor(tab.For(t), "#saved", "Saved")
			return baseline
		},
		"as a file": func(t *testing.T, run, baseline string) string {
			open(tab.For(t), browsertest.FileURL(filepath.Join(run, "report.html")))
			if _, err := os.Stat(baseline); err == nil {
				tab.For(t).Upload("o", baseline)
				waitFor(tab.For(t), "#toast", "Loaded 10 cases")
			}
			reviewByKeyboard(t, tab.For(t))
			return tab.For(t).Download("e", "baseline.json")
		},
	}
	// The file comes first: once a run has been gated, its report holds that baseline.
	for _, name := range []string{"as a file", "served"} {
		t.Run(name, func(t *testing.T) {
			review := modes[name]
			baseline := review(t, fixed, filepath.Join(t.TempDir(), "baseline.json"))
			cli.run(t, 0, "gate", fixed, "--baseline", baseline)

			out := cli.run(t, 1, "gate", flawed, "--baseline", baseline)
			for _, id := range criticalCases(t, flawed) {
				if !strings.Contains(out, "case "+id) {
					t.Errorf("the gate does not name case %s:\n%s", id, out)
				}
			}
			baseline = review(t, flawed, baseline)
			cli.run(t, 0, "gate", flawed, "--baseline", baseline)
			cli.run(t, 0, "gate", fixed, "--baseline", baseline) // the other cases were kept
		})
	}
}

// reviewByKeyboard reads the matches at once, and then decides group after group.
func reviewByKeyboard(t *testing.T, tab *browsertest.Tab) {
	t.Helper()
	tab.Press("Mf")
	for range len(tab.Texts(".group")) + 1 {
		if read, total, _ := strings.Cut(tab.Texts("#progress")[0], " of "); read+" read" == total {
			return
		}
		waitFor(tab, ".heading .mark", "Unread")
		if strings.Contains(tab.Texts(".eyebrow")[0], "Critical") {
			tab.Press("By")
		} else {
			tab.Press("A")
		}
		tab.Press("nLooked into" + kb.Enter)
	}
	t.Fatalf("the review ended at %s", tab.Texts("#progress"))
}

func criticalCases(t *testing.T, dir string) (ids []string) {
	t.Helper()
	run, err := reports.Open(dir)
	check(t, err)
	for result, err := range run.Results() {
		check(t, err)
		if slices.ContainsFunc(result.Findings, func(f differ.Finding) bool { return f.Severity == differ.Critical }) {
			ids = append(ids, result.Case)
		}
	}
	if len(ids) == 0 {
		t.Fatal("the flawed agent has no critical finding")
	}
	return ids
}

// A program is the path of replaydiff.
type program string

func (p program) run(t *testing.T, status int, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), string(p), args...)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		t.Fatalf("replaydiff %s: %v, want status %d\n%s", args[0], err, status, out)
	}
	return string(out)
}

// serve starts a review, which must end cleanly on Ctrl-C, and returns its address.
func (p program) serve(t *testing.T, run, baseline string) string {
	t.Helper()
	cmd := exec.Command(string(p), "review", run, "--baseline", baseline)
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	out, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		if err := cmd.Wait(); err != nil {
			t.Errorf("replaydiff review: %v\n%s", err, &complaints)
		}
	})
	address, err := bufio.NewReader(out).ReadString('\n')
	check(t, err)
	return strings.TrimSpace(address)
}
