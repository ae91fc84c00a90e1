package replay_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/replay"
)

func TestMain(m *testing.M) {
	runShopProgram()
	projecttest.Main(m, nil)
}

// A probe is a case on which the agent runs some SQL.
type probe struct {
	reason, sql string
	// log is what the SQL prints, and outcome that of the case. The default is a match.
	log, outcome string
}

// probeMoment is when each probe is picked up. In Asia/Tokyo it is already the next day.
const probeMoment = "2024-02-29 20:00:00Z"

// replayProbes adds the cases to a project, and replays them in order on one worker.
func replayProbes(t *testing.T, project projecttest.Project, probes []probe) projecttest.Run {
	t.Helper()
	project.SQL += "\ncreate table public.probes (id int, sql text);\n"
	for i, p := range probes {
		project.SQL += fmt.Sprintf("insert into public.probes values (%d, $probe$%s$probe$);\n", len(probes)-i, p.sql)
	}
	project.Config += `
cases: {query: "select id, timestamptz '` + probeMoment + `' as at, sql from public.probes"}
human: [{kind: note, optional: true, query: select id as case_id from public.probes where false}]`
	project.Agent = projecttest.SQL()
	run := project.Replay(t, replay.Options{Workers: 1})
	for i, p := range probes {
		result := run.Case(t, fmt.Sprint(len(probes)-i))
		if p.outcome == "" {
			p.outcome = "match"
		}
		if log, outcome := strings.TrimSpace(result.Log), projecttest.Outcome(result); log != p.log || outcome != p.outcome {
			t.Errorf("%s:\n got %q, %s\nwant %q, %s\nfindings: %+v", p.reason, log, outcome, p.log, p.outcome, result.Findings)
		}
	}
	return run
}
