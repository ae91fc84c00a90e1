// Package netns runs a test where there is no network but loopback.
package netns

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
)

// marker names the test for which a process was started.
const marker = "REPLAYDIFF_TEST_NETNS"

// Enter runs the calling test again in a network namespace of its own, and reports whether this is that run:
//
//	if !netns.Enter(t) {
//		return
//	}
//
// The outer test fails or is skipped as the inner one is.
func Enter(t *testing.T) bool {
	t.Helper()
	needs.Time(t)
	if name := os.Getenv(marker); name == t.Name() || strings.HasPrefix(t.Name(), name+"/") {
		if err := onlyLoopback(); err != nil {
			t.Fatalf("set up the network namespace: %v", err)
		}
		return true
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	var output bytes.Buffer
	cmd := exec.CommandContext(t.Context(), self, arguments(t)...)
	cmd.Env = append(os.Environ(), marker+"="+t.Name())
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := startIsolated(cmd); err != nil {
		needs.Missing(t, fmt.Sprintf("this test needs a network namespace: %v", err))
	}
	err = cmd.Wait()
	switch text := output.String(); {
	case err == nil && strings.Contains(text, "--- SKIP: "+t.Name()+" ("):
		t.Skipf("in the network namespace:\n%s", text)
	case err != nil || !strings.Contains(text, "--- PASS: "+t.Name()+" ("):
		t.Fatalf("in the network namespace: %v\n%s", err, text)
	default:
		t.Logf("in the network namespace:\n%s", text)
	}
	return false
}

func arguments(t *testing.T) []string {
	var pattern []string
	for part := range strings.SplitSeq(t.Name(), "/") {
		pattern = append(pattern, "^"+regexp.QuoteMeta(part)+"$")
	}
	args := []string{"-test.v", "-test.run=" + strings.Join(pattern, "/")}
	if deadline, ok := t.Deadline(); ok {
		args = append(args, "-test.timeout="+time.Until(deadline).String())
	}
	return args
}
