package helpdesk

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
	"github.com/replaydiff/replaydiff/recorder/internal/services/helpdesk/desk"
)

// Load implements [service.Loader].
func (b *backend) Load(_ context.Context, h *service.History) error {
	sources := slices.DeleteFunc(slices.Clone(h.Sources), func(s service.Source) bool { return s.From != key })
	if b.History == "" && len(sources) > 0 {
		return usererr.New("from: helpdesk has no tickets to read").At("human").Fix("Add helpdesk: {kind: zendesk, history: exports/}")
	} else if b.History == "" {
		return nil
	}
	if err := b.openOnce(h); err != nil {
		return err
	}
	b.turns, b.customers = map[string]desk.Turn{}, map[string]bool{}
	for _, u := range b.history.Users {
		b.customers[strings.ToLower(u.Email)] = u.Role == desk.Customer
	}
	unaudited := 0
	for i, c := range h.Cases {
		turn, found := b.turnOf(c)
		if b.turns[c.ID] = turn; found && !turn.Answer().Audited {
			unaudited++
		}
		for _, source := range sources {
			if found {
				b.supply(source, i, c)
				continue
			}
			h.Problems[c.ID] = append(h.Problems[c.ID], recorder.Problem{Code: recorder.BadHistory, Subject: "from: helpdesk",
				Message: "The case is no turn of a ticket. Let cases.query keep the id, or the ticket_id and at, of helpdesk.turns."})
		}
	}
	if skipped := b.skipped(); skipped != "" {
		h.Warnings = append(h.Warnings, "helpdesk: "+skipped+". The table helpdesk.tickets lists them.")
	}
	if unaudited > 0 {
		h.Warnings = append(h.Warnings, fmt.Sprintf("helpdesk: the history has no changes to fields for %s. There the agent sees no tags, "+
			"assignee or custom fields, and those that it sets are not judged.%s", text.Count(unaudited, "turn"), b.remedy()))
	}
	return nil
}

// remedy says how to get the changes that a history lacks. Intercom has no more of them to give.
func (s *section) remedy() string {
	if s.Kind == "zendesk" {
		return " replaydiff pull gets the changes."
	}
	return ""
}

// openOnce takes the history from the cache if that has it, and else leaves it there.
func (b *backend) openOnce(h *service.History) (err error) {
	if packed := h.Kept[key]; packed != nil {
		b.history, err = desk.Unpack(packed)
	} else if err = b.open(h.SavedOr(key, nil)); err == nil && h.Kept != nil {
		h.Kept[key], err = b.history.Pack()
	}
	return err
}

// turnOf finds a case's turn by its id, or else by its ticket and moment.
func (b *backend) turnOf(c recorder.Case) (desk.Turn, bool) {
	for _, id := range []string{c.ID[:max(strings.LastIndex(c.ID, "-"), 0)], desk.Text(c.Input["ticket_id"])} {
		turns, _ := cmp.Or(b.history.Tickets[id], new(desk.Ticket)).Turns(b.Handoff)
		i := slices.IndexFunc(turns, func(t desk.Turn) bool { return t.ID() == c.ID })
		if i < 0 {
			i = slices.IndexFunc(turns, func(t desk.Turn) bool { return !c.At.Before(t.At()) && !c.At.After(t.Answer().At) })
		}
		if i >= 0 {
			return turns[i], true
		}
	}
	return desk.Turn{}, false
}

func (b *backend) supply(source service.Source, index int, c recorder.Case) {
	turn := b.turns[c.ID]
	work := b.history.Work(turn, c.End, b.Handoff)
	for _, action := range work.Actions {
		source.Add(index, action)
	}
	if work.UnsureHandoff {
		source.Doubt(index, recorder.Doubt{Table: "helpdesk.tickets", Key: recorder.Fields{"id": turn.Ticket.ID},
			Why: "The history does not say whether the ticket was handed off in this turn." + b.remedy()})
	}
}

// skipped counts the tickets that have no turn, by reason. It is empty if there are none.
func (s *section) skipped() string {
	counts, total := map[desk.Reason]int{}, 0
	for _, t := range s.history.Ordered() {
		if _, reason := t.Turns(s.Handoff); reason != "" {
			counts[reason], total = counts[reason]+1, total+1
		}
	}
	if total == 0 {
		return ""
	}
	var parts []string
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(counts[reason], " ", reason))
	}
	return fmt.Sprintf("skipped %d of %s: %s", total, text.Count(len(s.history.Tickets), "ticket"), strings.Join(parts, ", "))
}

// Owners implements [customers.Accounts]. The help desk has no id for a customer that a reply could give away, so the address stands for one.
func (b *backend) Owners(_ context.Context, name string) ([]string, error) {
	if b.customers[name] {
		return []string{name}, nil
	}
	return nil, nil
}

// Settled implements [customers.Accounts]. A help desk moves no money.
func (*backend) Settled(context.Context, time.Time, []string) (recorder.Background, error) {
	return recorder.Background{}, nil
}
