package app

import (
	"errors"
	"testing"

	"github.com/replaydiff/replaydiff/replay/internal/config"
)

func TestNoApplicationWithoutASandboxUnlessItIsOff(t *testing.T) {
	missing := errors.New("no Landlock")
	for setting, refused := range map[string]bool{"auto": true, "required": true, "off": false} {
		err := requireSandbox(&config.Config{Agent: config.Agent{Sandbox: setting}}, func() error { return missing })
		if errors.Is(err, missing) != refused {
			t.Errorf("%s: got %v", setting, err)
		}
	}
}

func TestNoPortIsClaimedTwice(t *testing.T) {
	claimed := map[int]bool{}
	for range 500 { // by chance alone, some ten would be the same
		port, err := claimPort(nil)
		if err != nil || claimed[port.number] {
			t.Fatalf("got port %d, %v", port.number, err)
		}
		claimed[port.number] = true
		defer port.claim.Close()
	}
}
