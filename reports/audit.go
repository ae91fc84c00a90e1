package reports

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/replaydiff/replaydiff/differ/audit"
	"github.com/replaydiff/replaydiff/differ/gate"
	"github.com/replaydiff/replaydiff/internal/files"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/reports/internal/console"
	"github.com/replaydiff/replaydiff/reports/internal/view"
)

const (
	auditFile   = "audit.json"
	roleFile    = "role.sql"
	auditFormat = 1
	// roleMarker starts each role.sql that any release has written.
	roleMarker = "-- The least-privilege role for the agent, written by replaydiff audit."
)

type storedAudit struct {
	Format int `json:"format"`
	// Basis changes when the run is resumed, drilled or judged by other rules.
	Basis  string        `json:"basis"`
	Checks []audit.Check `json:"checks"`
}

// Audit answers the launch checklist, writes audit.json and role.sql, and renders the run again.
// A check that fails is no error. The baseline may be nil.
func (r *Run) Audit(project audit.Project, baseline *gate.Baseline) ([]audit.Check, error) {
	unlock, err := lockFolder(r.Dir)
	if err != nil {
		return nil, err
	}
	defer unlock()
	drills, err := r.Drills()
	if err != nil {
		return nil, err
	}
	list, err := audit.Answer(audit.Facts{
		Manifest: r.Manifest, Complete: r.Complete, Rules: r.Rules, Results: r.Results(), Drills: drills, Baseline: baseline, Project: project,
	})
	if err != nil {
		return nil, err
	}
	if err := r.saveRole(list.RoleSQL); err != nil {
		return nil, err
	}
	stored := storedAudit{Format: auditFormat, Basis: r.basis(drills), Checks: list.Checks}
	if err := files.ReplaceJSON(r.path(auditFile), privateFile, stored); err != nil {
		return nil, err
	}
	r.baseline = baseline
	return list.Checks, r.render()
}

// saveRole never replaces a role.sql that is the user's own: a run's folder may be their project's.
func (r *Run) saveRole(script string) error {
	if script == "" {
		return nil
	}
	old, err := os.ReadFile(r.path(roleFile))
	if err == nil && !strings.HasPrefix(string(old), roleMarker) {
		return usererr.New("%s was not written by replaydiff", r.path(roleFile)).Fix("Move it away, and audit again")
	}
	return files.ReplaceBytes(r.path(roleFile), privateFile, []byte(script))
}

func (r *Run) basis(drills []audit.Drill) string {
	data, _ := json.Marshal([]any{r.Complete, r.Summary.Trials, r.Summary.Verdicts, gate.HashRules(r.Rules), drills}) // they came from JSON
	return fmt.Sprintf("%.8x", sha256.Sum256(data))
}

// PrintAudit writes the checklist for people, with the evidence of each check that did not pass.
func (r *Run) PrintAudit(w io.Writer, checks []audit.Check) error {
	role := ""
	if _, err := os.Stat(r.path(roleFile)); err == nil {
		role = r.path(roleFile)
	}
	return console.Checklist(w, view.ChecklistOf(checks), role, r.path(pageFile))
}

// PrintNextSteps writes the commands that lead from a run to its audit. The program is the words that start replaydiff.
func (r *Run) PrintNextSteps(w io.Writer, program []string) error {
	return console.NextSteps(w, view.NextSteps(program, r.Dir))
}

// storedChecks are those of the last audit. They are stale if the run has moved on since, or their file is damaged.
func (r *Run) storedChecks(drills []audit.Drill) (checks []audit.Check, stale bool, err error) {
	data, err := os.ReadFile(r.path(auditFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	} else if err != nil {
		return nil, false, err
	}
	var stored storedAudit
	sound := json.Unmarshal(data, &stored) == nil && stored.Format == auditFormat
	return stored.Checks, !sound || stored.Basis != r.basis(drills), nil
}
