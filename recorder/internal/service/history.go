package service

import (
	"context"
	"iter"
	"time"

	"github.com/replaydiff/replaydiff/internal/conf"
	"github.com/replaydiff/replaydiff/recorder"
)

// A History is the copy of production and the chosen cases, before any is replayed.
type History struct {
	// Cases have the person's actions, which are completed in place.
	Cases []recorder.Case
	// Split replaces one of the person's actions, given by the indexes of case and action, with its parts.
	Split func(c, action int, parts []recorder.Action)
	// Read runs a query of the config on the copy. The function counts the objects that it made of the rows.
	Read func(conf.Query, func(iter.Seq2[recorder.Fields, error]) (int, error)) error
	// Saved gives a [conf.Saver]'s objects as the copy holds them: masked, or from a snapshot. It gives nil if the copy has none.
	Saved func(key string) iter.Seq2[map[string]any, error]
	// Loaded is told how many objects of a resource a service has from elsewhere than a query.
	Loaded func(key, resource string, count int)
	// Kept is nil without a cache. With one, the services are first loaded with no cases, and what a [conf.Saver] leaves here under
	// its key is given back in each later command, with its database. Both last only while its section and files stay the same.
	Kept map[string][]byte
	// Sources are the entries of human that have a from. A [conf.Supplier] adds the actions of its own when it loads.
	Sources []Source
	// Problems make cases invalid, by their id. Warnings are about the whole run.
	Problems map[string][]recorder.Problem
	Warnings []string
}

// SavedOr gives a service's saved objects from the copy, or else those of its files.
func (h *History) SavedOr(key string, files iter.Seq2[map[string]any, error]) iter.Seq2[map[string]any, error] {
	if h.Saved != nil {
		if copied := h.Saved(key); copied != nil {
			return copied
		}
	}
	return files
}

// A Source is an entry of human such as {from: stripe, about: …}. The cases' windows are already cut by its subjects.
type Source struct {
	From string
	// About is as in the config. Subjects has, by case id, the values of its columns.
	About    map[string]string
	Subjects map[string]map[string]string
	// Add gives one of the person's actions to the case of some index.
	Add func(index int, action recorder.Action)
	// Doubt notes that what the person did on that case, or found there, is not known for sure.
	Doubt func(index int, doubt recorder.Doubt)
}

// A Loader fills its service from the history, once a run.
type Loader interface {
	Load(context.Context, *History) error
}

// A Completer fills in the fields that an observed action would have, and a person's or a declared one leaves out.
// It returns an action of another service as it is.
type Completer interface {
	Complete(ctx context.Context, at time.Time, action recorder.Action) (recorder.Action, error)
}

// A Checker adds problems and warnings to the history, once the person's actions are complete.
type Checker interface {
	Check(context.Context, *History) error
}

// Unknown is a [Completer]'s error for an action on something that the named service did not have at the time.
type Unknown string

func (u Unknown) Error() string { return "not in the " + string(u) + " history" }
