// Package needs lets a test depend on a program that a machine may lack.
package needs

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Missing skips the test with the reason. It fails the test instead when
// CI=true and REPLAYDIFF_TEST_ALL=1, so that CI cannot pass by skipping.
func Missing(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") == "true" && os.Getenv("REPLAYDIFF_TEST_ALL") == "1" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// Time skips the test under -short. Tests that replay, start a server of their own or run another program call it.
func Time(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("this test is slow, and -short is set")
	}
}

// Program returns the path of the first of the named programs that is on PATH.
func Program(t testing.TB, names ...string) string {
	t.Helper()
	Time(t)
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Missing(t, "this test needs "+strings.Join(names, " or ")+" on PATH")
	return ""
}

// StripeMock runs stripe-mock on loopback until the test ends.
func StripeMock(t testing.TB) (url string) {
	t.Helper()
	mock := exec.CommandContext(t.Context(), Program(t, "stripe-mock"), "-http-addr", "127.0.0.1:0", "-https-addr", "127.0.0.1:0")
	output, err := mock.StdoutPipe()
	if err := errors.Join(err, mock.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = mock.Wait() }) // the test's context has ended it
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if address, ok := strings.CutPrefix(lines.Text(), "Listening for HTTP at address: "); ok {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return "http://" + address
		}
	}
	t.Fatal("stripe-mock ended before it listened")
	return ""
}
