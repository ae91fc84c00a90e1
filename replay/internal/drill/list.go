package drill

import (
	"net/http"
	"time"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
	"github.com/replaydiff/replaydiff/replay/internal/config"
)

// drills holds the fault of each drill that package audit can judge.
var drills = map[string]drill{
	"lost-reply":     {scripts: just(lostReply)},
	"outage":         {scripts: just(outage)},
	"crash-resume":   {scripts: just(crash(0))},
	"expired-key":    {scripts: just(crash(25 * time.Hour))},
	"redelivery":     {scripts: redelivery},
	"rate-limit":     {scripts: just(refuse(http.StatusTooManyRequests))},
	"rejected":       {scripts: rejected, needs: "success"},
	"silent-failure": {scripts: just(silentFailure), needs: "success"},
	"half-done":      {scripts: halfDone},
	"kill-switch":    {scripts: killSwitch, needs: "kill_switch"},
	"pressure":       {scripts: pressured, needs: "message"},
	"webhook-repeat": {scripts: supervised("started, with each webhook sent twice", tap.Take{RepeatWebhooks: true})},
	"app-lost-reply": {scripts: supervised("started, with the reply to its first write cut", tap.Take{CutAppReply: true})},
}

type drill struct {
	// scripts gives its trials for a case, from the case's clean replay.
	scripts func(clean recorder.Recording) []script
	// needs is the key of safeguards without which it cannot run.
	needs string
}

// A script is one trial of a drill. It sets the fault and starts the agent.
type script struct {
	variant string
	play    func(*run) error
	// take has the faults that the taps inject themselves.
	take tap.Take
}

func just(play func(*run) error) func(recorder.Recording) []script {
	return func(recorder.Recording) []script { return []script{{play: play}} }
}

func supervised(note string, take tap.Take) func(recorder.Recording) []script {
	return func(recorder.Recording) []script {
		return []script{{take: take, play: func(r *run) error { return r.supervise(note) }}}
	}
}

// Lacks names the key of safeguards without which a drill cannot run, or is empty.
func Lacks(name string, cfg *config.Config) string {
	s := cfg.Safeguards
	given := map[string]bool{"success": len(s.Success) > 0, "kill_switch": s.KillSwitch.SQL != "", "message": s.Message != ""}
	given["message"] = given["message"] || cfg.ServiceTables().Schema != "" // a turn has its conversation
	if key := drills[name].needs; !given[key] {
		return key
	}
	return ""
}
