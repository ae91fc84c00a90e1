package main

import (
	"bufio"
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
)

const benchConfig = `
cases: {query: "select 1 as id, now() as at"}
human: [{kind: note, optional: true, query: select 1 as case_id where false}]
role: {select: [pgbench_branches]}
`

// A recordedSource is a database that can be recorded, and a project on it.
type recordedSource struct {
	testing.TB
	db  pgtest.DB
	dir string
}

func newPgbenchSource(t testing.TB, scale int) recordedSource {
	needs.Time(t)
	needs.Program(t, "pgbench")
	s := recordedSource{TB: t, db: pgtest.NewOn(t, pgtest.OwnServer(t, pgtest.Logical...))}
	s.dir = filepath.Dir(projecttest.Project{URL: s.db.URL(), Config: benchConfig}.Write(t))
	s.output(exec.Command("pgbench", "--initialize", "--scale", strconv.Itoa(scale), s.db.URL()))
	pgtest.Exec(t, s.db.Conn, s.output(s.replaydiff("record", "--print-sql")))
	return s
}

func (s recordedSource) replaydiff(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.Context(), "replaydiff", args...)
	cmd.Dir, cmd.Env = s.dir, append(os.Environ(), "GORACE="+promptExit)
	return cmd
}

func (s recordedSource) output(cmd *exec.Cmd) string {
	s.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("%s: %v\n%s", cmd.Args[0], err, out)
	}
	return string(out)
}

// record returns once the recorder has said something that starts so. wait returns all that it said after that.
func (s recordedSource) record(prefix string) (cmd *exec.Cmd, wait func() (string, error)) {
	s.Helper()
	cmd = s.replaydiff("record", "--out", "recording")
	pipe, err := cmd.StderrPipe()
	if err != nil || cmd.Start() != nil {
		s.Fatal("record did not start")
	}
	var said strings.Builder
	lines := bufio.NewScanner(pipe)
	for !strings.HasPrefix(lines.Text(), prefix) {
		if !lines.Scan() {
			s.Fatalf("record ended early:\n%s", &said)
		}
		fmt.Fprintln(&said, lines.Text())
	}
	return cmd, func() (string, error) {
		for said.Reset(); lines.Scan(); {
			fmt.Fprintln(&said, lines.Text())
		}
		return said.String(), cmd.Wait()
	}
}

func (s recordedSource) await(condition string) {
	s.Helper()
	for deadline := time.Now().Add(30 * time.Second); !pgtest.Value[bool](s, s.db.Conn, condition); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("never true: %s", condition)
		}
	}
}

const noSlots = "select count(*) = 0 from pg_replication_slots"

func TestAKilledRecorderLeavesNoSlotAndAddsNoError(t *testing.T) {
	t.Parallel()
	s := newPgbenchSource(t, 1)
	var loadOutput bytes.Buffer
	load := exec.CommandContext(t.Context(), "pgbench", "--client=2", "--rate=200", "--time=600", s.db.URL())
	load.Stdout, load.Stderr = &loadOutput, &loadOutput
	if err := load.Start(); err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, phase := range []string{"The recording", "Recording", "Copying", "The recording", "Recording", "Copying", "Recording"} {
		cmd, wait := s.record(phase)
		time.Sleep(time.Duration(random.IntN(400)) * time.Millisecond)
		_ = cmd.Process.Kill()
		_, _ = wait()
		s.await(noSlots)
	}
	cmd, wait := s.record("Recording")
	_ = cmd.Process.Signal(syscall.SIGTERM)
	if said, err := wait(); err != nil || !strings.Contains(said, "Stopped. ") {
		t.Errorf("after SIGTERM: %v\n%s", err, said)
	}
	_ = load.Process.Kill()
	if _ = load.Wait(); strings.Contains(loadOutput.String(), "error") || load.ProcessState.Exited() {
		t.Errorf("the application noticed:\n%s", &loadOutput)
	}
}

func TestARecorderKilledWhileItsSlotWaitsLeavesNone(t *testing.T) {
	t.Parallel()
	s := newPgbenchSource(t, 1)
	if s.db.Server.Major() < 14 {
		t.Skip("an older server does not look for its client while it waits")
	}
	pgtest.Exec(t, pgtest.Connect(t, s.db.Server, s.db.Name), "begin; update pgbench_branches set bbalance = 1")
	cmd, wait := s.record("The recording")
	s.await("select count(*) = 1 from pg_locks where not granted")
	time.Sleep(time.Second)
	_ = cmd.Process.Kill()
	_, _ = wait()
	s.await(noSlots)
}

func TestRecordRefusesAPooler(t *testing.T) {
	t.Parallel()
	url := startPgBouncer(t, pgtest.New(t, pooledSchema), "pool_mode = transaction")
	dir := filepath.Dir(projecttest.Project{URL: url, Config: pooledConfig}.Write(t))
	if out, err := replaydiffIn(t, dir, "record", "--out", "recording"); err == nil || !strings.Contains(out, "own host and port") {
		t.Errorf("got %v:\n%s", err, out)
	}
}

// BenchmarkRecord follows pgbench at full speed. A recorder that keeps up needs a small share of that time to catch up at the end.
func BenchmarkRecord(b *testing.B) {
	const seconds = 20
	s := newPgbenchSource(b, 10)
	for b.Loop() {
		cmd, wait := s.record("Recording")
		load := s.output(exec.Command("pgbench", "--client=4", "--jobs=2", "--time", strconv.Itoa(seconds), s.db.URL()))
		recorder, _ := process.NewProcess(int32(cmd.Process.Pid))
		memory, _ := recorder.MemoryInfo()
		stopped := time.Now()
		_ = cmd.Process.Signal(os.Interrupt)
		said, err := wait()
		done, _ := strconv.Atoi(regexp.MustCompile(`actually processed: (\d+)`).FindStringSubmatch(load)[1])
		if want := fmt.Sprintf("Stopped. Recorded %d changes", 3*done); err != nil || !strings.Contains(said, want) { // its history has no key
			b.Fatalf("want %q, got %v:\n%s", want, err, said)
		}
		b.ReportMetric(float64(done)/seconds, "tx/s")
		b.ReportMetric(time.Since(stopped).Seconds()/seconds, "catch-up/load")
		b.ReportMetric(float64(memory.RSS)/1e6, "MB")
		b.ReportMetric((cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()).Seconds()/seconds, "cores")
	}
}

const recordedShop = `
	create table customers (id int primary key, email text);
	create table tickets (id int primary key, customer_id int references customers, created_at timestamptz default now());
	insert into customers values (1, 'first@shop.test');
	create publication replaydiff for table customers, tickets`

const recordedConfig = `
cases: {query: "select id, created_at as at from tickets"}
human: [{kind: note, optional: true, query: select 1 as case_id where false}]
role: {select: [customers, tickets]}
mask: {customers.email: email}
rewind: {recorded: recording}`

// The agent fails unless it sees its ticket, and an address that is masked, of a customer who is gone today.
const seesThePast = `test "$(psql "$DATABASE_URL" -Atc "
	select count(*) from tickets t join customers c on c.id = t.customer_id and c.id = 1 and c.email like '%@example.com'")" = 1`

func TestASnapshotFreezesARecordingMasked(t *testing.T) {
	t.Parallel()
	needs.Program(t, "psql")
	s := recordedSource{TB: t, db: pgtest.NewOn(t, pgtest.OwnServer(t, pgtest.Logical...), recordedShop)}
	s.dir = filepath.Dir(projecttest.Project{URL: s.db.URL(), Config: recordedConfig, Agent: projecttest.Sh(seesThePast)}.Write(t))
	cmd, wait := s.record("Recording")
	pgtest.Exec(t, s.db.Conn, "insert into tickets values (1, 1)")
	pgtest.Exec(t, s.db.Conn, "update customers set email = 'second@shop.test'")
	pgtest.Exec(t, s.db.Conn, "update tickets set customer_id = null; delete from customers")
	_ = cmd.Process.Signal(os.Interrupt)
	if said, err := wait(); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	s.output(s.replaydiff("snapshot", "--out", "frozen"))
	if rows := s.output(exec.Command("gzip", "-dc", filepath.Join(s.dir, "frozen", "data.sql.gz"))); strings.Contains(rows, "shop.test") {
		t.Error("the snapshot holds a real address")
	}
	if err := os.RemoveAll(filepath.Join(s.dir, "recording")); err != nil {
		t.Fatal(err)
	}
	out := s.output(s.replaydiff("run", "--snapshot", "frozen", "--out", "run"))
	if results, _ := os.ReadFile(filepath.Join(s.dir, "run", "results.jsonl")); !bytes.Contains(results, []byte(`"verdict":"match"`)) {
		t.Errorf("%s\n%s", out, results)
	}
}
