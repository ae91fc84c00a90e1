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
	// Read runs a query of the config on the copy. The function counts the objects that it made of the rows.
	Read func(conf.Query, func(iter.Seq2[recorder.Fields, error]) (int, error)) error
	// Problems make cases invalid, by their id. Warnings are about the whole run.
	Problems map[string][]recorder.Problem
	Warnings []string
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
