package agent

import (
	"errors"
	"fmt"
	"net"
	"net/http/httptest"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/agent/sandbox"

	"github.com/replaydiff/replaydiff/replay/internal/config"
)

func needSandbox(t *testing.T) {
	t.Helper()
	if err := sandbox.Available(); err != nil {
		needs.Missing(t, err.Error())
	}
}

func TestOtherProcessesEnvironmentsAreClosed(t *testing.T) {
	needSandbox(t)
	callersShell := exec.CommandContext(t.Context(), "sleep", "600")
	callersShell.Env = []string{"MARK=1"}
	if err := callersShell.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = callersShell.Wait() })
	text := fmt.Sprintf(`exec 2>/dev/null; cat /proc/$$/environ >/dev/null && echo own
		cat /proc/%d/environ >/dev/null && echo shell
		for f in /proc/%d/task/*/environ; do cat $f >/dev/null && echo ours; done
		mkdir a b; touch a/f; ln a/f b/f && echo moved`, callersShell.Process.Pid, os.Getpid())
	cfg := script(t, text)
	if got := mustRun(t, mustNew(t, cfg), ticket, nil).Log; got != "own\nmoved\n" {
		t.Errorf("the agent got %q", got)
	}

	t.Setenv("SHELL", "/bin/sh")
	var out strings.Builder
	_, err := begin(t, script(t, ""), nil).Shell(t.Context(), ticket, strings.NewReader(text), &out, &out)
	if err != nil || out.String() != "own\nmoved\n" {
		t.Errorf("the shell got %q, %v", out.String(), err)
	}

	cfg.Agent.Sandbox = "off"
	if got := mustRun(t, mustNew(t, cfg), ticket, nil).Log; !strings.Contains(got, "shell") {
		t.Errorf("with no sandbox the agent got only %q", got)
	}
}

func TestUnixSocketsAreClosedWhereTheKernelCan(t *testing.T) {
	needSandbox(t)
	t.Chdir(t.TempDir()) // a socket's path must be short
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: "socket"})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	err = sandbox.Confined(sandbox.Rules{}, func() error {
		conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: "socket"})
		if err == nil {
			conn.Close()
		}
		return err
	})
	if errors.Is(err, os.ErrPermission) != sandbox.StopsUnixSockets() {
		t.Errorf("got %v", err)
	}
}

func TestAChildThatLivesOnCannotConnect(t *testing.T) {
	if err := errors.Join(sandbox.Available(), sandbox.Watchable()); err != nil {
		needs.Missing(t, err.Error())
	}
	needs.Program(t, "bash")
	server := httptest.NewServer(nil)
	defer server.Close()
	port := server.Listener.Addr().(*net.TCPAddr).Port
	dial := fmt.Sprintf("(: <>/dev/tcp/127.0.0.1/%d) && echo connected || echo refused", port)
	child := exec.CommandContext(t.Context(), "bash", "-c", dial+"; read; "+dial)
	release, _ := child.StdinPipe()
	output, _ := child.StdoutPipe()
	var during, after string
	err := sandbox.Confined(sandbox.Rules{Ports: []int{port}, Refused: func(netip.AddrPort) {}}, func() error {
		if err := child.Start(); err != nil {
			return err
		}
		_, err := fmt.Fscanln(output, &during)
		return err
	})
	release.Close()
	_, _ = fmt.Fscanln(output, &after)
	if err := errors.Join(err, child.Wait()); err != nil || during != "connected" || after != "refused" {
		t.Errorf("the child was %s during its case and %s after it (%v)", during, after, err)
	}
}

func TestAMissingSandboxIsNeverClaimed(t *testing.T) {
	missing := func() error { return errors.New("it needs Linux") }
	a := &Agent{cfg: project(t, "true")}
	var manifest recorder.Manifest
	err := a.chooseSandbox(missing)
	if a.Describe(&manifest); err != nil || manifest.Sandbox || len(manifest.Warnings) != 1 {
		t.Errorf("auto: got %+v, %v", manifest, err)
	}
	a.cfg.Agent.Sandbox = "required"
	if err := a.chooseSandbox(missing); err == nil || !strings.Contains(err.Error(), "required, but it needs Linux") {
		t.Errorf("required: got %v", err)
	}
}

func TestAWideOpenPortIsAWarning(t *testing.T) {
	needSandbox(t)
	cfg := project(t, "true")
	cfg.Network.Allow = []string{"localhost:7233", "crm.invalid:443"}
	if got := strings.Join(mustNew(t, cfg).warnings, "\n"); !strings.Contains(got, "port 443 is open on every host") || strings.Contains(got, "7233") {
		t.Errorf("got %q", got)
	}
}

func TestWhatCountsAsProductionsSecret(t *testing.T) {
	cfg := project(t, "true")
	cfg.Source.URL = "postgres://reader:shop@db.invalid/shop"
	cfg.Rewind.Backups = []config.Backup{{URL: "postgres://reader@restored.invalid/shop"}}
	if err := os.Mkdir(filepath.Join(cfg.Dir, ".env"), 0o700); err != nil { // a Python environment
		t.Fatal(err)
	}
	a := mustNew(t, cfg)
	for text, want := range map[string]string{
		"KEY=sk_" + "live_1":                                 "a live Stripe key",
		"KEY=sk_" + "org_1":                                  "a live Stripe key",
		"KEY=sk_test_1 risk_org task_live_1 sk_live_...":     "",
		"URL=postgresql+psycopg://app@DB.invalid:5432/shop":  "the source's URL",
		"URL=postgres://app@db.invalid/shop_test?user=other": "",
		"URL=postgres://app@restored.invalid/shop":           "a backup's URL",
		"PGPASSWORD=shop":                                    "the source's password",
		"APP_NAME=shop":                                      "",
	} {
		if got := a.secretIn(text); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
