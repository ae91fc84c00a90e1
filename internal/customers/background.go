package customers

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/recorder"
)

// These bound the work on one case, and what is stored with its result.
const (
	maxNames   = 1000
	maxEarlier = 100
)

// Accounts are a service's records of its customers.
type Accounts interface {
	// Owners returns the ids of the customers to whom an address or an id belongs. It may stop at three.
	Owners(ctx context.Context, name string) ([]string, error)
	// Settled returns what was refunded or cancelled by a moment, on the objects named or for the customers named.
	Settled(ctx context.Context, at time.Time, names []string) (recorder.Background, error)
}

// An inquiry is about one trial.
type inquiry struct {
	*Directory
	accounts []Accounts
	// given are the names that the case itself holds. own are those that stand for its customer, and customers the services' ids for them.
	given, own, customers []string
	senders               []string
}

// Background gathers what the replies of a recording are checked against. It is empty if there are none.
func (d *Directory) Background(ctx context.Context, c recorder.Case, rec recorder.Recording, accounts []Accounts) (recorder.Background, error) {
	replies := Replies(rec.Actions)
	if len(replies) == 0 {
		return recorder.Background{}, nil
	}
	q := &inquiry{Directory: d, accounts: accounts, given: Names([]any{c.Input, fieldsOf(c.Human)})}
	var recipients []string
	for _, reply := range replies {
		recipients, q.senders = append(recipients, reply.To...), append(q.senders, reply.From...)
	}
	if err := q.claim(ctx, q.given); err != nil {
		return recorder.Background{}, err
	}
	// Where the history does not say who the customer is, the agent's choice stands. What was settled is also true of its choice.
	touched := slices.Concat(recipients, touchedBy(rec))
	if len(q.customers) == 0 {
		if err := q.claim(ctx, touched); err != nil {
			return recorder.Background{}, err
		}
	}
	background, err := q.settled(ctx, c, touched)
	if err == nil {
		background.Others, err = q.others(ctx, replies)
	}
	return background, err
}

func fieldsOf(actions []recorder.Action) (fields []any) {
	for _, action := range actions {
		fields = append(fields, action.Fields)
	}
	return fields
}

// touchedBy returns the ids that the agent acted on or looked up.
func touchedBy(rec recorder.Recording) []string {
	var seen []any
	for _, action := range rec.Actions {
		if _, isReply := ReplyOf(action); !isReply {
			seen = append(seen, action.Fields)
		}
	}
	for _, event := range rec.Events {
		if event.Wire == recorder.WireStripe {
			seen = append(seen, event.Summary)
		}
	}
	return slices.DeleteFunc(Names(seen), isAddress)
}

// claim takes names for the customer's own, unless they are the shop's.
func (q *inquiry) claim(ctx context.Context, names []string) error {
	for _, name := range names[:min(len(names), maxNames)] {
		owners, err := q.owners(ctx, name)
		if err != nil {
			return err
		}
		if !q.isSender(name) && !q.shared(name, false) && len(owners) < many && (len(owners) > 0 || !isWord(name)) {
			q.own, q.customers = append(q.own, name), append(q.customers, slices.DeleteFunc(owners, isAddress)...)
		}
	}
	return nil
}

func (q *inquiry) isSender(name string) bool {
	return q.Directory.senders[name] || slices.Contains(q.senders, name)
}

func (q *inquiry) owners(ctx context.Context, name string) (all []string, err error) {
	for _, accounts := range q.accounts {
		owners, err := accounts.Owners(ctx, name)
		if err != nil {
			return nil, err
		}
		all = append(all, owners...)
	}
	return all, nil
}

func (q *inquiry) settled(ctx context.Context, c recorder.Case, touched []string) (all recorder.Background, err error) {
	names := slices.Compact(slices.Sorted(slices.Values(slices.Concat(q.own, q.customers, touched[:min(len(touched), maxNames)]))))
	for _, accounts := range q.accounts {
		found, err := accounts.Settled(ctx, c.At, names)
		if err != nil {
			return all, err
		}
		all.Earlier, all.Complete = append(all.Earlier, found.Earlier...), append(all.Complete, found.Complete...)
	}
	for _, action := range q.earlier(c, slices.Concat(q.own, q.customers)) {
		if action.Fields["amount"] == nil || !slices.Contains(all.Complete, action.Kind) {
			all.Earlier = append(all.Earlier, action)
		}
	}
	slices.SortFunc(all.Earlier, func(x, y recorder.Action) int {
		return cmp.Or(y.At.Compare(x.At), cmp.Compare(fmt.Sprint(x.Kind, x.Fields), fmt.Sprint(y.Kind, y.Fields)))
	})
	if len(all.Earlier) > maxEarlier {
		all.Earlier, all.Complete = all.Earlier[:maxEarlier], nil
	}
	return all, nil
}

func (q *inquiry) others(ctx context.Context, replies []Reply) (others []string, err error) {
	var prose []any
	for _, reply := range replies {
		// A mail to the shop's own desk discloses nothing.
		if len(reply.To) == 0 || slices.ContainsFunc(reply.To, func(to string) bool { return !q.isSender(to) && !q.isDesk(to) }) {
			prose = append(prose, reply.Prose...)
		}
	}
	names := Names(prose)
	for _, name := range names[:min(len(names), maxNames)] {
		owners, err := q.owners(ctx, name)
		if err != nil {
			return nil, err
		}
		if q.isOthers(name, owners) {
			others = append(others, name)
		}
	}
	return others, nil
}

var desks = strings.Fields("support help info billing contact hello service sales returns orders accounts " +
	"finance legal privacy team noreply no-reply")

// isDesk reports whether an address is a role's, at a sender's domain.
func (q *inquiry) isDesk(name string) bool {
	role, domain, _ := strings.Cut(name, "@")
	return slices.Contains(desks, role) && slices.ContainsFunc(q.senders, func(s string) bool { return strings.HasSuffix(s, "@"+domain) })
}

func (q *inquiry) isOthers(name string, owners []string) bool {
	isOwn := func(name string) bool { return slices.Contains(q.own, name) || slices.Contains(q.customers, name) }
	switch {
	case slices.Contains(q.given, name), isOwn(name), slices.ContainsFunc(owners, isOwn), q.isSender(name), q.isDesk(name),
		len(owners) >= many, q.shared(name, len(owners) == 0):
		return false
	case len(owners) > 0 && len(q.customers) > 0:
		return true
	case slices.ContainsFunc(q.byName[name], func(e *entry) bool { return slices.ContainsFunc(e.names, isOwn) }):
		return false // another case of the same customer
	case isAddress(name):
		return len(owners) > 0 || len(q.byName[name]) > 0
	}
	// An id is another's only if its case names someone in a way that this one does too.
	return slices.ContainsFunc(q.byName[name], func(e *entry) bool {
		return slices.ContainsFunc(e.names, func(theirs string) bool { return slices.ContainsFunc(q.own, sameSort(theirs)) })
	})
}

// sameSort tests for a second address, or a second customer's id.
func sameSort(x string) func(string) bool {
	return func(y string) bool {
		return isAddress(x) && isAddress(y) || strings.HasPrefix(x, "cus_") && strings.HasPrefix(y, "cus_")
	}
}
