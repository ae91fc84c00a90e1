package bench

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff"
	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/replay"
)

var profile = flag.String("profile", "", "write the CPU profile of the last replay to this `file`")

// planVariable makes the test binary replay a plan. Each replay has a process to itself, so that the peak memory is its own.
const planVariable = "BENCH_PLAN"

// loadVariable makes it replay the config that the variable names, into BENCH_OUT, and print its peak memory.
const loadVariable = "BENCH_LOAD"

// A plan is one replay of a shop.
type plan struct {
	Cases, Workers int
	// Wait is how long the agent waits in each case. With Uneven it waits ten times as long in every tenth.
	Wait              time.Duration
	Uneven, WatchDisk bool
	// Every makes the agent act on one case in so many, and leave the others to differ.
	Every int
	// Charges, if set, keeps only so many orders' charges in Stripe.
	Charges      int
	Dir, Profile string
	// Config replaces the usual one. With PrepareOnly no case is run.
	Config      string
	PrepareOnly bool
	// Restore, unless nil, lists dumps to restore instead of a replay.
	Restore []string
}

// A timing holds the moments of a replay, counted from its start.
type timing struct {
	Prepared, FirstResult, LastResult, Done time.Duration
	// FirstAgent is the agent's time in the first result, and Agents its time in all.
	FirstAgent, Agents time.Duration
	// CPU is that of all its processes, the server and the agents included. A busy machine changes it little.
	CPU    time.Duration
	PeakMB float64
	// DiskMB is the most that its temporary folder held, the server and its log included.
	DiskMB float64
}

func TestMain(m *testing.M) {
	var err error
	if text, ok := os.LookupEnv(planVariable); ok {
		err = replayPlan(text)
	} else if config, ok := os.LookupEnv(loadVariable); ok {
		err = replayLoad(config)
	} else {
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func replayLoad(config string) error {
	j := replaydiff.Job{Options: replay.Options{Config: config}, Dir: os.Getenv("BENCH_OUT")}
	_, err := j.Do(context.Background())
	peak, peakErr := peakMB()
	fmt.Println(peak)
	return errors.Join(err, peakErr)
}

// replay does all that the run command does, from the live source to the report.
func (s shop) replay(b *testing.B, p plan) (t timing) {
	b.Helper()
	agent := filepath.Join(b.TempDir(), "agent")
	run(b, exec.CommandContext(b.Context(), "go", "build", "-o", agent, "./agent"))
	p.Dir, p.Profile, p.Every = filepath.Join(b.TempDir(), "run"), *profile, max(p.Every, 1)
	text, err := json.Marshal(p)
	check(b, err)
	cmd := exec.CommandContext(b.Context(), os.Args[0])
	cmd.Env = append(os.Environ(), planVariable+"="+string(text), "BENCH_SOURCE="+s.url(),
		"BENCH_AGENT="+agent, "BENCH_WAIT="+p.Wait.String(), "BENCH_EVERY="+strconv.Itoa(p.Every), "BENCH_UNEVEN="+strconv.FormatBool(p.Uneven),
		"BENCH_CHARGES="+strconv.Itoa(cmp.Or(p.Charges, math.MaxInt32)))
	if p.WatchDisk {
		dir, peak := watchDisk(b)
		cmd.Env = append(cmd.Env, "TMPDIR="+dir)
		defer func() { t.DiskMB = peak() }()
	}
	check(b, json.Unmarshal(run(b, cmd), &t))
	t.CPU = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	return t
}

// watchDisk makes a folder, and sizes it five times a second until peak is called.
func watchDisk(b *testing.B) (dir string, peak func() (megabytes float64)) {
	b.Helper()
	dir, err := os.MkdirTemp("", "bench") //nolint:usetesting // the server may run as another user, who cannot enter b.TempDir
	check(b, err)
	b.Cleanup(func() { check(b, os.RemoveAll(dir)) })
	check(b, os.Chmod(dir, 0o755))
	done := make(chan int64)
	go func() {
		for most := int64(0); ; {
			select {
			case done <- most:
				return
			case <-time.After(200 * time.Millisecond):
				most = max(most, sizeOf(dir))
			}
		}
	}()
	return dir, func() float64 { return float64(<-done) / 1e6 }
}

// sizeOf passes over the files that go while it looks.
func sizeOf(dir string) (size int64) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() {
			size += sizeOf(filepath.Join(dir, entry.Name()))
		} else if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
	}
	return size
}

func replayPlan(text string) error {
	var p plan
	if err := json.Unmarshal([]byte(text), &p); err != nil {
		return err
	}
	if p.Profile != "" {
		file, err := os.Create(p.Profile)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	t, err := p.measure(context.Background())
	return errors.Join(err, json.NewEncoder(os.Stdout).Encode(t))
}

func (p plan) measure(ctx context.Context) (t timing, err error) {
	if p.Restore != nil {
		return t, restoreAll(ctx, p.Restore)
	}
	start := time.Now()
	config := cmp.Or(p.Config, "testdata/replaydiff.yaml")
	j := replaydiff.Job{Options: replay.Options{Config: config, Last: p.Cases, Workers: p.Workers}, Dir: p.Dir}
	if p.PrepareOnly {
		prepared, err := replay.Prepare(ctx, j.Options)
		if t.Prepared = time.Since(start); err != nil {
			return t, err
		}
		return t, prepared.Close()
	}
	j.Started = func(int) { t.Prepared = time.Since(start) }
	j.Ended = func(differ.Verdict) {
		if t.LastResult = time.Since(start); t.FirstResult == 0 {
			t.FirstResult = t.LastResult
		}
	}
	finished, err := j.Do(ctx)
	if err != nil {
		return t, err
	}
	t.Done = time.Since(start)
	for result, err := range finished.Results() {
		if err != nil {
			return t, err
		}
		if result.Verdict != p.expected(result.Case) { // a case that went wrong would be quick for the wrong reason
			return t, fmt.Errorf("case %s is %s: %+v\n%s", result.Case, result.Verdict, result.Findings, result.Log)
		}
		if t.Agents += time.Duration(result.Millis * float64(time.Millisecond)); t.FirstAgent == 0 {
			t.FirstAgent = t.Agents
		}
	}
	if finished.Summary.Trials != p.Cases {
		return t, fmt.Errorf("%d of %d cases were replayed", finished.Summary.Trials, p.Cases)
	}
	t.PeakMB, err = peakMB()
	return t, err
}

// expected relies on each case having the number of its order.
func (p plan) expected(id string) differ.Verdict {
	if order, _ := strconv.Atoi(id); order%p.Every != 0 {
		return differ.Differs
	}
	return differ.Match
}

func peakMB() (float64, error) {
	// Linux's Maxrss starts at what the parent process had.
	if status, err := os.ReadFile("/proc/self/status"); err == nil {
		var kibibytes float64
		_, after, _ := strings.Cut(string(status), "VmHWM:")
		_, err := fmt.Sscan(after, &kibibytes)
		return kibibytes * 1024 / 1e6, err
	}
	var usage syscall.Rusage
	err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	if runtime.GOOS == "darwin" { // counts bytes, where Linux counts KiB
		return float64(usage.Maxrss) / 1e6, err
	}
	return float64(usage.Maxrss) * 1024 / 1e6, err
}

func run(b *testing.B, cmd *exec.Cmd) []byte {
	b.Helper()
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	check(b, err)
	return out
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
