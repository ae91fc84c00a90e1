package fakeclock

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAMissingLibraryNamesTheRemedy(t *testing.T) {
	if _, err := findIn([]string{t.TempDir()}); err == nil || !strings.Contains(err.Error(), "apt install libfaketime") {
		t.Errorf("got %v", err)
	}
}

func TestDoubt(t *testing.T) {
	script := filepath.Join(t.TempDir(), "agent")
	if err := os.WriteFile(script, []byte("#!/usr/bin/env sh\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	for program, want := range map[string]string{os.Args[0]: "is a Go program", script: "sh may start"} {
		if got := Doubt(program); !strings.Contains(got, want) {
			t.Errorf("%s: got %q", program, got)
		}
	}
}
