// Package customers tells a case's customer from the others, by the mail addresses and Stripe ids that name them.
// It gathers the [recorder.Background] against which the differ checks a reply.
package customers

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/recorder"
)

// many is how many customers make an address nobody's own: the shop's, a carrier's, or what a mask left.
const many = 3

// A Directory knows every case of a history, selected or not. Once it is filled, it is safe for concurrent use.
type Directory struct {
	cases   map[string]*entry
	byName  map[string][]*entry
	senders map[string]bool
}

type entry struct {
	id string
	at time.Time
	// names are all in the input and the person's actions. recipient is the least of those that the person wrote to.
	names     []string
	recipient string
	settled   []settlement
}

// A settlement is a refund, credit or cancellation, kept small.
type settlement struct {
	kind                     string
	amount, currency, charge any
	at                       time.Time
}

// NewDirectory returns an empty directory.
func NewDirectory() *Directory {
	return &Directory{cases: map[string]*entry{}, byName: map[string][]*entry{}, senders: map[string]bool{}}
}

// Add enters a case, with the person's actions that it has.
func (d *Directory) Add(c recorder.Case) {
	e := &entry{id: c.ID, at: c.At}
	d.cases[c.ID] = e
	d.index(e, Names(c.Input))
	if requester := Names(c.Input["requester_email"]); len(requester) == 1 { // a reply on a ticket goes there
		e.recipient = requester[0]
	}
	for _, action := range c.Human {
		d.AddAction(c.ID, action)
	}
}

// AddAction enters one more of the person's actions on a case that was added.
func (d *Directory) AddAction(caseID string, action recorder.Action) {
	e := d.cases[caseID]
	if e == nil {
		return
	}
	reply, ok := ReplyOf(action)
	if !ok {
		d.index(e, Names(action.Fields))
		e.settled = append(e.settled, settlements(action)...)
		return
	}
	for _, sender := range reply.From {
		d.senders[sender] = true
	}
	for _, to := range reply.To {
		if e.recipient == "" || to < e.recipient {
			e.recipient = to
		}
	}
	// An address that staff give out in their own words is a desk to write to, not a customer.
	d.index(e, slices.Concat(reply.To, slices.DeleteFunc(Names(reply.Prose), isAddress)))
}

func (d *Directory) index(e *entry, names []string) {
	for _, name := range names {
		if !isWord(name) && !slices.Contains(e.names, name) && len(e.names) < maxNames {
			e.names, d.byName[name] = append(e.names, name), append(d.byName[name], e)
		}
	}
}

// settlements takes a row or a tool that speaks of a credit or a cancellation for one, of no known amount.
func settlements(action recorder.Action) (found []settlement) {
	if action.Status == recorder.Refused {
		return nil
	}
	if slices.Contains([]string{kinds.Refund, "credit", "subscription.cancel"}, action.Kind) {
		return []settlement{{action.Kind, action.Fields["amount"], action.Fields["currency"], action.Fields["charge"], action.At}}
	}
	words := strings.ToLower(fmt.Sprint(action.Kind, action.Fields))
	for _, meant := range [][2]string{{"credit", "credit"}, {"cancel", "subscription.cancel"}} {
		if strings.Contains(words, meant[0]) {
			found = append(found, settlement{kind: meant[1], at: action.At})
		}
	}
	return found
}

// shared reports whether a name comes up with many customers. A case with no recipient counts as one, if strangers do.
func (d *Directory) shared(name string, strangers bool) bool {
	seen := map[string]bool{}
	for _, e := range d.byName[name] {
		if e.recipient != "" {
			seen[e.recipient] = true
		} else if strangers {
			seen[e.id] = true
		}
		if len(seen) == many {
			return true
		}
	}
	return false
}

// earlier returns what people settled, before a moment, on the other cases that have one of the names.
func (d *Directory) earlier(c recorder.Case, names []string) (actions []recorder.Action) {
	seen := map[*entry]bool{d.cases[c.ID]: true}
	for _, name := range names {
		for _, e := range d.byName[name] {
			if !seen[e] && e.at.Before(c.At) {
				actions = append(actions, e.settledBy(c.At)...)
			}
			seen[e] = true
		}
	}
	return actions
}

func (e *entry) settledBy(moment time.Time) (actions []recorder.Action) {
	for _, s := range e.settled {
		if !s.at.After(moment) {
			fields := recorder.Fields{"amount": s.amount, "currency": s.currency, "charge": s.charge}
			actions = append(actions, recorder.Action{Kind: s.kind, Fields: fields, Status: recorder.Applied, Source: recorder.Observed, At: e.at})
		}
	}
	return actions
}
