package replay

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
	"github.com/replaydiff/replaydiff/replay/internal/agent"
	"github.com/replaydiff/replaydiff/replay/internal/app"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/settle"
	"github.com/replaydiff/replaydiff/replay/internal/trial"
)

// A Checkup says whether a config's cases can be replayed faithfully.
type Checkup struct {
	// Manifest holds the selected cases, the coverage, the unchecked sources and the warnings.
	Manifest recorder.Manifest
	// Total counts all that the cases query returns.
	Total int
	// Human has each source of the people's actions.
	Human []SourceRows
	// Stripe counts the objects of each resource that has a query.
	Stripe map[string]int
	// Grants lists what the agent's role has of each privilege, as the config spells it.
	Grants map[string][]string
	// Hidden lists the granted tables that row security hides whole, as no policy applies to the role.
	Hidden []string
	// Invalid gives the reasons for each case that a run would call invalid.
	Invalid map[string][]recorder.Problem
	// Doubtful gives, for each other case, the doubts of an agent that read all that it may about it.
	Doubtful map[string][]recorder.Doubt
	// Advice is the one step that would make most cases exact, if there is one.
	Advice string
}

// SourceRows counts a human source's rows for all cases, and for those that were selected.
type SourceRows struct {
	Source      string
	All, Staged int
}

// Check rewinds to each selected case as a run would, but starts no agent and needs none. It starts the application once.
func Check(ctx context.Context, options Options) (_ Checkup, err error) {
	if options.Last < 0 {
		return Checkup{}, errors.New("the number of cases cannot be negative")
	}
	r := &Replay{}
	if r.config, err = loadConfig(options.Config); err != nil {
		return Checkup{}, err
	}
	if r.app, err = app.New(r.config); err != nil {
		return Checkup{}, err
	}
	if r.settle, err = settle.NewPlan(r.config, app.EnvNames(r.config)); err != nil {
		return Checkup{}, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	if err := r.copySource(ctx, options); err != nil {
		return Checkup{}, err
	}
	checkup := r.count()
	options.tell("Rewinding to each case")
	checkup.Invalid, checkup.Doubtful = map[string][]recorder.Problem{}, map[string][]recorder.Doubt{}
	err = r.withWorker(ctx, 0, func(w *trial.Worker) error { return r.rewindEach(ctx, w, &checkup) })
	checkup.Advice = r.advise(checkup)
	return checkup, err
}

func (r *Replay) count() Checkup {
	c := Checkup{Manifest: r.manifest, Total: r.template.History.Total, Stripe: map[string]int{}, Grants: grants(r.config.Role)}
	maps.Copy(c.Stripe, r.loaded["stripe"])
	c.Hidden = r.template.RowSecurity.Hidden
	r.template.Describe(&c.Manifest)
	r.app.Describe(&c.Manifest)
	for _, source := range r.template.History.Queries {
		c.Human = append(c.Human, SourceRows{Source: source.Query.Place.Path, All: source.Rows, Staged: source.Selected})
	}
	for _, source := range r.template.History.Supplied {
		c.Human = append(c.Human, SourceRows{Source: source.Query.Place.Path, All: source.Rows, Staged: source.Selected})
	}
	c.Manifest.Warnings = slices.Concat(c.Manifest.Warnings, r.template.Ungranted(), r.unserved(r.template.History))
	return c
}

func grants(role config.Role) map[string][]string {
	all := map[string][]string{"execute": role.Execute, "member_of": role.MemberOf}
	for privilege, list := range map[string][]config.Grant{
		"select": role.Select, "insert": role.Insert, "update": role.Update, "delete": role.Delete,
	} {
		for _, grant := range list {
			text := grant.Table
			if len(grant.Columns) > 0 {
				text += "(" + strings.Join(grant.Columns, ", ") + ")"
			}
			all[privilege] = append(all[privilege], text)
		}
	}
	return all
}

// rewindEach runs a trial of each case, whose driver only looks.
func (r *Replay) rewindEach(ctx context.Context, w *trial.Worker, checkup *Checkup) error {
	look := func(ctx context.Context, t *trial.Trial) (agent.Exit, error) {
		if t.Case.ID == r.template.History.Cases[0].ID { // while the application runs
			if err := t.TryCounts(ctx); err != nil {
				return agent.Exit{}, err
			}
		}
		if problems := t.Invalid(); len(problems) > 0 {
			checkup.Invalid[t.Case.ID] = problems
			return agent.Exit{}, nil
		}
		doubts, problems, err := t.Foresee(ctx)
		for _, p := range problems { // only an agent that does read the row makes the case invalid
			why := "a row changed while the person was at work, and nothing takes that back: if the agent reads it, the case is invalid"
			doubts = append(doubts, recorder.Doubt{Table: p.Subject, Key: recorder.Fields{}, Why: why})
		}
		if len(doubts) > 0 {
			checkup.Doubtful[t.Case.ID] = doubts
		}
		return agent.Exit{}, err
	}
	for _, c := range r.template.History.Cases {
		if _, err := w.Run(ctx, c, tap.Take{Number: 1}, look); err != nil {
			return err
		}
		if err := w.App.Close(); err != nil { // one start shows that the application can
			return err
		}
		w.App = nil
	}
	return nil
}
