package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/shirou/gopsutil/v4/process"

	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/reports"
)

// patience bounds each wait. It is reached only when a test fails.
const patience = 3 * time.Minute

// A faultyProject is a copy of testdata/faults, with a temporary folder of its own. Its cases are 40 down to 31.
type faultyProject struct {
	*testing.T
	dir, temp string
	env       []string
}

func newFaultyProject(t *testing.T) *faultyProject {
	needs.Time(t)
	t.Parallel()
	install, err := pgserver.Find(t.Context(), "", 0)
	if err != nil {
		needs.Missing(t, err.Error())
	}
	p := &faultyProject{T: t, dir: t.TempDir()}
	p.temp, err = os.MkdirTemp("", "faults-") // under root the server runs as nobody, who cannot enter t.TempDir
	p.check(err)
	t.Cleanup(func() { _ = os.RemoveAll(p.temp) })
	p.check(errors.Join(os.Chmod(p.temp, 0o755), os.CopyFS(p.dir, os.DirFS("testdata/faults"))))
	p.env = append(os.Environ(), "GORACE="+promptExit, "TMPDIR="+p.temp, "PSQL="+filepath.Join(install.Bin, "psql"))
	return p
}

func (p *faultyProject) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *faultyProject) path(name string) string { return filepath.Join(p.dir, name) }

// read gives nothing for a file that is not there.
func (p *faultyProject) read(name string) string {
	text, _ := os.ReadFile(p.path(name))
	return string(text)
}

func (p *faultyProject) write(name, text string) {
	p.check(os.WriteFile(p.path(name), []byte(text), 0o600))
}

func (p *faultyProject) replace(name, old, text string) {
	p.Helper()
	p.says(p.read(name), old)
	p.write(name, strings.Replace(p.read(name), old, text, 1))
}

func (p *faultyProject) says(text string, wanted ...string) {
	p.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			p.Errorf("want %q in:\n%.3000s", want, text)
		}
	}
}

// A started is a command that may still run.
type started struct {
	*exec.Cmd
	project *faultyProject
	output  strings.Builder
	ended   chan struct{}
}

func (p *faultyProject) startProgram(program string, args ...string) *started {
	s := &started{Cmd: exec.CommandContext(p.Context(), program, args...), project: p, ended: make(chan struct{})}
	s.Dir, s.Env, s.Stdout, s.Stderr = p.dir, p.env, &s.output, &s.output
	p.check(s.Start())
	go func() {
		_ = s.Wait() // exits reads the status
		close(s.ended)
	}()
	p.Cleanup(func() { <-s.ended })
	return s
}

func (p *faultyProject) start(args string) *started {
	return p.startProgram("replaydiff", strings.Fields(args)...)
}

func (s *started) over() bool {
	select {
	case <-s.ended:
		return true
	default:
		return false
	}
}

// exits waits for the command, and returns its output. A killed one has the status -1.
func (s *started) exits(status int) string {
	s.project.Helper()
	<-s.ended
	if got := s.ProcessState.ExitCode(); got != status {
		s.project.Fatalf("%s: the exit status is %d, want %d:\n%.3000s", s.Args, got, status, s.output.String())
	}
	return s.output.String()
}

func (p *faultyProject) exits(status int, args string) string {
	p.Helper()
	return p.start(args).exits(status)
}

// startHeld returns once the agent is in that case. It goes on when release is called.
func (p *faultyProject) startHeld(id, args string) (s *started, release func()) {
	p.Helper()
	p.write("case-"+id+".sh", "rm case-$id.sh; touch held; while [ -e held ]; do sleep 0.05; done")
	s = p.start(args)
	p.await("the agent to start case "+id, func() bool {
		if s.over() {
			p.Fatalf("%s ended early:\n%s", args, s.output.String())
		}
		return exists(p.path("held"))
	})
	return s, func() { p.check(os.Remove(p.path("held"))) }
}

func (p *faultyProject) await(what string, done func() bool) {
	p.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (p *faultyProject) open(dir string) *reports.Run {
	p.Helper()
	run, err := reports.Open(p.path(dir))
	p.check(err)
	return run
}

// judged gives a line for each result, in order of case, with the verdict and each finding's code.
func (p *faultyProject) judged(dir string) (lines []string) {
	p.Helper()
	for result, err := range p.open(dir).Results() {
		p.check(err)
		line := fmt.Sprint(result.Case, " ", result.Verdict)
		for _, finding := range result.Findings {
			line += " " + string(finding.Code)
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return lines
}

// unbroken follows from the project: nobody paid on every fourth case, and the agent pays twice on every seventh.
var unbroken = []string{
	"31 match", "32 differs extra", "33 match", "34 match", "35 differs duplicate",
	"36 differs extra", "37 match", "38 match", "39 match", "40 differs extra",
}

// holdsNewest checks that the run has the right results for that many of the newest cases, and nothing else.
func (p *faultyProject) holdsNewest(dir string, count int) {
	p.Helper()
	if diff := cmp.Diff(unbroken[len(unbroken)-count:], p.judged(dir)); diff != "" {
		p.Errorf("%s (-want +got):\n%s", dir, diff)
	}
	if run := p.open(dir); run.Complete != (count == len(unbroken)) || run.Complete && run.Summary.Trials != count {
		p.Errorf("%s: complete = %t, and %d trials are counted; it has %d", dir, run.Complete, run.Summary.Trials, count)
	}
}

// leftNothing checks that no file is left, and that no process stays in the project or its temporary folder.
func (p *faultyProject) leftNothing() {
	p.Helper()
	if left, _ := filepath.Glob(filepath.Join(p.temp, "*")); len(left) > 0 {
		p.Errorf("left behind: %s", left)
	}
	p.await("every process to end", p.idle)
}

func (p *faultyProject) idle() bool {
	all, err := process.Processes()
	p.check(err)
	return !slices.ContainsFunc(all, func(other *process.Process) bool {
		dir, _ := other.Cwd() // one that cannot be read is not ours
		return strings.HasPrefix(dir, p.temp) || strings.HasPrefix(dir, p.dir)
	})
}
