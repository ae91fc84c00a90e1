package agent

import "testing"

func TestOwnPreloadsAreAddedToOurs(t *testing.T) {
	wires := map[string]string{"NODE_OPTIONS": "--require ours", "PYTHONPATH": "/ours"}
	for _, own := range []map[string]string{
		{"NODE_OPTIONS": "--own", "PYTHONPATH": "/ours2"},
		{"NODE_OPTIONS": "${NODE_OPTIONS} --own", "PYTHONPATH": "${PYTHONPATH}:/ours2"},
		{"NODE_OPTIONS": "--own ${NODE_OPTIONS}", "PYTHONPATH": "/ours2:${PYTHONPATH}"},
	} {
		cfg := script(t, "echo $NODE_OPTIONS $PYTHONPATH")
		cfg.Agent.Env = own
		if got := mustRun(t, mustNew(t, cfg, "NODE_OPTIONS", "PYTHONPATH"), ticket, wires).Log; got != "--require ours --own /ours:/ours2\n" {
			t.Errorf("%v: got %q", own, got)
		}
	}
}
