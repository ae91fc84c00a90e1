package reports

import (
	"context"
	"errors"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/customers"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/reports/internal/actionfile"
)

// Diff judges a file of the agent's actions against one of the human's, and writes a run folder.
// The human's has {"id", "input"?, "actions"} lines, the agent's {"case", "trial"?, "actions"} lines.
// A case that the agent's file lacks ends in an error. If a file has a mistake, nothing is written.
func Diff(dir, humanFile, agentFile string, rules differ.Rules) (*Run, error) {
	if err := errors.Join(rules.Validate(), CheckFree(dir)); err != nil {
		return nil, err
	}
	cases, err := actionfile.ReadHuman(humanFile)
	if err != nil {
		return nil, err
	}
	recordings, err := actionfile.ReadAgent(agentFile, cases)
	if err != nil {
		return nil, err
	}
	manifest, directory := recorder.Manifest{Repeat: 1}, customers.NewDirectory()
	for _, c := range cases {
		directory.Add(c)
		manifest.Cases = append(manifest.Cases, c.ID)
	}
	w, err := Create(dir, manifest, rules)
	if err != nil {
		return nil, err
	}
	for _, c := range cases {
		for _, recording := range recordings[c.ID] {
			if err == nil {
				recording.Background, err = directory.Background(context.Background(), c, recording, nil)
			}
			if err == nil {
				err = w.Add(differ.Judge(c, recording, rules))
			}
		}
	}
	run, finished := w.Finish()
	return run, errors.Join(err, finished)
}
