package replay_test

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/audit"
	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/replay"
	"github.com/replaydiff/replaydiff/replay/internal/agent/fakeclock"
)

// nodeShop has no handler for its pool's errors, so it dies if a connection is ended. It counts its calls in Redis.
const nodeShop = `
const pg = require(process.env.PG_MODULE), net = require("node:net");
const pool = new pg.Pool({ idleTimeoutMillis: 0 });
const count = () => new Promise((done, fail) => {
  const redis = net.connect(process.env.APP_REDIS_PORT, "127.0.0.1").on("error", fail);
  redis.once("data", (reply) => { redis.destroy(); done(String(reply).trim()); }).write("INCR calls\r\n");
});
require("node:http").createServer(async (request, reply) => {
  if (request.method === "GET") return reply.end();
  const { rows } = await pool.query("select count(*) from orders where status = 'paid'");
  await pool.query("set application_name = 'late'");
  reply.end([rows[0].count, await count(), new Date().toISOString().slice(0, 10)].join(" "));
}).listen(process.env.PORT, "localhost");
`

func TestANodeBackendWithRedisFollowsTheClock(t *testing.T) {
	t.Parallel()
	needs.Program(t, "node")
	needs.Program(t, "redis-server")
	module, _ := filepath.Abs("../node_modules/pg")
	if _, err := os.Stat(module); err != nil {
		needs.Missing(t, "the package pg (npm install)")
	}
	if _, err := fakeclock.Find(); err != nil {
		needs.Missing(t, "libfaketime")
	}
	project := shopProject(fmt.Sprintf(`
agent: {command: ["${REPLAYDIFF_BIN}", -caller], fake_clock: true, timeout: 30s}
app:
  redis: {command: [redis-server, --port, "${PORT}", --save, "", --loglevel, warning], ready: tcp, reset: restart}
  shop: {command: [node, shop.cjs], ready: /health, env: {PG_MODULE: %q}}`, module), slices.Repeat([]appCase{{calls: "POST /\nPOST /"}}, 4)...)
	project.Files = map[string]string{"shop.cjs": nodeShop}
	for i, result := range project.Replay(t, replay.Options{Workers: 2}).Results {
		if want := fmt.Sprintf("200 21 :1 2024-02-%d\n200 21 :2 2024-02-%[1]d\n", 29-i); result.Log != want || result.Verdict != differ.Match {
			t.Errorf("case %d: got %s and %q, want %q: %+v", i, result.Verdict, result.Log, want, result.Findings)
		}
	}
}

func TestAnAllowedPortThatOurOwnProcessOpenedIsAnError(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells who listens")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().(*net.TCPAddr)
	project := shopProject(fmt.Sprintf("network: {allow: [%q]}", address), appCase{})
	project.Agent = []string{"sleep", "0.3"}
	if _, err := project.Try(t, replay.Options{}); err != nil {
		t.Errorf("a port that another program opened: %v", err)
	}
	listener.Close()
	project.Agent = []string{"env", fmt.Sprint("PORT=", address.Port), "${REPLAYDIFF_BIN}", "-shop"}
	_, err = project.Try(t, replay.Options{})
	if !strings.Contains(fmt.Sprint(err), "network.allow[0]") || !strings.Contains(err.Error(), "under app") {
		t.Errorf("got %v", err)
	}
}

func TestALiveKeyInAppIsRefused(t *testing.T) {
	project := shopProject("app: {shop: {"+shopProcess+", env: {KEY: sk_live_madeup}}}", appCase{})
	if _, err := project.Try(t, replay.Options{}); !strings.Contains(fmt.Sprint(err), "app.shop.env.KEY") || strings.Contains(err.Error(), "madeup") {
		t.Errorf("got %v", err)
	}
}

func TestCheckStartsTheApplication(t *testing.T) {
	t.Parallel()
	for path, fails := range map[string]bool{"/health": false, "/crash": true} {
		process := `app: {shop: {command: ["${REPLAYDIFF_BIN}", -shop], ready: ` + path + "}}\nagent: {timeout: 4s}"
		checkup, err := replay.Check(t.Context(), replay.Options{Config: shopProject(process, refunds(2)...).Write(t)})
		if (err != nil) != fails || len(checkup.Invalid) > 0 || strings.Contains(fmt.Sprint(checkup.Manifest.Warnings), "may not update") {
			t.Errorf("%s: got %v and %+v", path, err, checkup)
		}
	}
}

func TestAShellAndADrillReachTheApplication(t *testing.T) {
	t.Setenv("SHELL", "/bin/sh")
	options := replay.Options{Config: shopProject("app: {shop: {"+shopProcess+"}, "+mailerProcess+"}", refunds(1)...).Write(t), Workers: 1}
	prepared, err := replay.Prepare(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	defer prepared.Close()
	self, _ := os.Executable()
	var output bytes.Buffer
	result, err := prepared.Shell(t.Context(), strings.NewReader(fmt.Sprintf(`%q -caller <"$REPLAYDIFF_INPUT"`, self)), &output, &output)
	if err != nil || result.Verdict != differ.Match {
		t.Errorf("shell: got %v, %s and %q", err, projecttest.Outcome(result), &output)
	}
	// The shop marks the order before it pays and never tries again, so it never pays twice.
	drills, err := prepared.Drill(t.Context(), audit.DrillPlan{"redelivery": {"0"}, "outage": {"0"}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range drills {
		if d.Result != audit.Held || len(d.Trials) == 0 || d.Trials[0].Paid["eur"] != 500 {
			t.Fatalf("got %+v", d)
		}
		if send := d.Trials[0].Starts[0].Sends[0]; d.Name == "outage" && send.Status != 503 {
			t.Errorf("the fault missed the shop's refund: %+v", send)
		}
	}
}

func TestNoProcessOutlivesAKilledRun(t *testing.T) {
	t.Parallel()
	needs.Program(t, "setsid")
	ids := filepath.Join(t.TempDir(), "ids")
	script := fmt.Sprintf(`sleep 60 & echo $! >>%[1]s; setsid sleep 60 & echo $! >>%[1]s; echo $$ >>%[1]s; wait`, ids)
	config := shopProject(fmt.Sprintf("app: {shop: {command: [sh, -c, %q], ready: tcp}}", script), appCase{}).Write(t)
	run := exec.Command(os.Args[0], "-replay", config)
	run.Stderr = os.Stderr
	if err := run.Start(); err != nil {
		t.Fatal(err)
	}
	var started []string
	eventually(func() bool {
		text, _ := os.ReadFile(ids)
		started = strings.Fields(string(text))
		return len(started) == 3
	})
	_, _ = run.Process.Kill(), run.Wait()
	if _, err := replay.Clean(t.Context(), config); err != nil || len(started) != 3 {
		t.Fatalf("started %v: %v", started, err)
	}
	for _, id := range started {
		if !eventually(func() bool {
			command, _ := os.ReadFile("/proc/" + id + "/cmdline") // a zombie has none
			return len(command) == 0
		}) {
			t.Errorf("process %s lives on", id)
		}
	}
}

func eventually(holds func() bool) bool {
	for deadline := time.Now().Add(40 * time.Second); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}
