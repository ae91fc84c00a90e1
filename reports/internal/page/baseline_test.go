package page_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
)

func TestThePageTreatsBaselinesAsTheGateDoes(t *testing.T) {
	runScript(t, "testdata/baseline.test.js", "../../../differ/gate/testdata/baselines.json")
}

func TestThePageAnswersAsPackageLaunchDoes(t *testing.T) {
	runScript(t, "testdata/launch.test.js", "../launch/testdata/reviews.json")
}

func runScript(t *testing.T, script, fixtures string) {
	t.Helper()
	cases, err := os.Open(fixtures)
	if err != nil {
		t.Fatal(err)
	}
	defer cases.Close()
	node := exec.CommandContext(t.Context(), needs.Program(t, "node"), script)
	node.Stdin = cases
	if output, err := node.CombinedOutput(); err != nil {
		t.Errorf("%v:\n%s", err, output)
	}
}
