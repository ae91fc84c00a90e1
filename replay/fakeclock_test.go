package replay_test

import (
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/replay"
	"github.com/replaydiff/replaydiff/replay/internal/agent/fakeclock"
)

func TestTheFakeClockReadsEachCasesDay(t *testing.T) {
	t.Parallel()
	if _, err := fakeclock.Find(); err != nil {
		needs.Missing(t, err.Error())
	}
	for program, agent := range map[string]string{
		"python3": "{command: [python3, agent.py], fake_clock: true, env: {PYTHONPATH: own}}",
		"node":    "{command: [node, agent.js], fake_clock: true, serve: {path: /}, env: {NODE_OPTIONS: --require ./own/preload.js}}",
	} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			needs.Program(t, program)
			run := casesOf(projecttest.Project{Config: "agent: " + agent, Files: map[string]string{
				"own/sitecustomize.py": "import os; os.environ['OWN'] = 'own'",
				"agent.py":             "import os, time; time.sleep(0.01); print(time.strftime('%F', time.gmtime()), os.environ['OWN'])",
				"own/preload.js":       "process.env.OWN = 'own'",
				"agent.js": `require("http").createServer((_, reply) => setTimeout(() => {
					console.log(new Date().toISOString().slice(0, 10), process.env.OWN); reply.end() }, 10)).listen(process.env.PORT)`,
			}}, "", "").Replay(t, replay.Options{Workers: 1})
			for id, want := range map[string]string{"0": "2024-02-29 own\n", "1": "2024-02-28 own\n"} {
				if result := run.Case(t, id); result.Log != want {
					t.Errorf("case %s: got %q and %+v", id, result.Log, result.Problems)
				}
			}
		})
	}
}
