package page_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
)

func TestThePageTreatsBaselinesAsTheGateDoes(t *testing.T) {
	cases, err := os.Open("../../../differ/gate/testdata/baselines.json")
	if err != nil {
		t.Fatal(err)
	}
	defer cases.Close()
	node := exec.CommandContext(t.Context(), needs.Program(t, "node"), "testdata/baseline.test.js")
	node.Stdin = cases
	if output, err := node.CombinedOutput(); err != nil {
		t.Errorf("%v:\n%s", err, output)
	}
}
