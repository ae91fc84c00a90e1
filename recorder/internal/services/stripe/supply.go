package stripe

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
)

// longestWindow ends a case of which nothing else says when the person was done.
const longestWindow = 14 * 24 * time.Hour

// supply gives each case what people did to its customer, for "from: stripe".
func (s *Store) supply(ctx context.Context, h *service.History) error {
	for _, source := range h.Sources {
		if source.From != "stripe" {
			continue
		}
		if !s.saved && !s.has(charges) && !s.has(subscriptions) {
			return usererr.New("human has from: stripe, and Stripe has no history").Fix("Add stripe: {history: FOLDER}, which replaydiff pull stripe fills.")
		}
		if err := s.supplyTo(s.view(ctx, always), h, source); err != nil {
			return fmt.Errorf("read the Stripe history: %w", err)
		}
	}
	return nil
}

func (s *Store) supplyTo(ever *view, h *service.History, source service.Source) error {
	windows, starts := make([]*window, len(h.Cases)), map[string][]time.Time{}
	for i, c := range h.Cases {
		windows[i] = newWindow(ever, c, source.Subjects[c.ID])
		for _, customer := range windows[i].customers {
			starts[customer] = append(starts[customer], c.At)
		}
	}
	var unknown, open, old []string
	for i, w := range windows {
		w.cut(starts)
		for _, action := range w.actions() {
			source.Add(i, action)
		}
		for _, doubt := range w.doubts() {
			source.Doubt(i, doubt)
		}
		c := h.Cases[i]
		if len(w.customers)+len(w.rows(charges)) == 0 {
			unknown = append(unknown, c.ID)
		}
		if c.Until.IsZero() {
			open = append(open, c.ID)
		}
		if len(w.rows(subscriptions)) > 0 && (s.firstEvent.IsZero() || s.firstEvent.After(w.end)) {
			old = append(old, c.ID)
		}
	}
	warn := func(cases []string, format string) {
		if len(cases) > 0 {
			h.Warnings = append(h.Warnings, fmt.Sprintf("from: stripe: "+format, text.Count(len(cases), "case"), text.List(cases, 3)))
		}
	}
	warn(unknown, "Stripe does not know the customer of %s (%s), so people did nothing there. Check the column in customer.")
	warn(open, "nothing says when the person was done with %s (%s), so up to 14 days count as theirs. Set cases.until.")
	warn(old, "the events do not reach back to %s (%s), so a change of plan, a pause or an undone cancellation does not show there.")
	return ever.err
}

// A window is a customer's history from a case's moment, which is left out, to its end.
type window struct {
	ever       *view
	start, end time.Time
	customers  []string
	// addresses also lead to payments that have no customer.
	addresses []string
	found     map[kind][]object
}

func newWindow(ever *view, c recorder.Case, subjects map[string]string) *window {
	w := &window{ever: ever, start: c.At, end: c.End, found: map[kind][]object{}}
	if c.Until.IsZero() && (c.End.IsZero() || c.End.Sub(c.At) > longestWindow) {
		w.end = c.At.Add(longestWindow)
	}
	for _, name := range subjects {
		if name = strings.TrimSpace(name); strings.Contains(name, "@") {
			if _, address, named := strings.Cut(name, "<"); named {
				name = strings.TrimSuffix(address, ">")
			}
			w.addresses, w.customers = append(w.addresses, name), append(w.customers, w.holdersOf(name)...)
		} else if ever.stored(customers, name) != nil {
			w.customers = append(w.customers, name)
		}
	}
	return w
}

// holdersOf gives the customers who had an address at the case's moment, or have it now.
func (w *window) holdersOf(address string) (ids []string) {
	for _, row := range w.ever.storedNear(customers, "email", address) {
		if strings.EqualFold(row.text("email"), address) || strings.EqualFold(stateAt(row, w.start).text("email"), address) {
			ids = append(ids, row.id())
		}
	}
	return ids
}

// cut ends the window at the customer's next case, which may name them in another way.
func (w *window) cut(starts map[string][]time.Time) {
	for _, customer := range w.customers {
		for _, start := range starts[customer] {
			if start.After(w.start) && start.Before(w.end) {
				w.end = start
			}
		}
	}
}

// holds includes the end, as what happened at the next case's very moment is already there for that one.
func (w *window) holds(t time.Time) bool { return t.After(w.start) && !t.After(w.end) }

// rows gives the customer's objects of a kind, of all times and not rewound.
func (w *window) rows(k kind) []object {
	if rows, known := w.found[k]; known {
		return rows
	}
	var rows []object
	through := func(parent kind) {
		for _, row := range w.rows(parent) {
			rows = append(rows, w.ever.storedWith(k, string(parent), row.id())...)
		}
	}
	switch k {
	case customers:
		for _, id := range w.customers {
			rows = append(rows, w.ever.stored(customers, id))
		}
	case refunds, disputes:
		through(charges)
	case charges:
		through(customers)
		for _, address := range w.addresses {
			guests := slices.DeleteFunc(w.ever.storedNear(charges, "receipt_email", address), func(charge object) bool {
				return charge.has("customer") || !strings.EqualFold(charge.text("receipt_email"), address)
			})
			rows = append(rows, guests...)
		}
	case creditNotes:
		through(customers)
		through(invoices)
	case discounts:
		through(customers)
		through(subscriptions)
	default:
		through(customers)
	}
	w.found[k] = distinct(rows)
	return w.found[k]
}

// at gives a view of a moment. Its errors are the window's.
func (w *window) at(t time.Time, use func(*view)) {
	v := w.ever.store.view(w.ever.ctx, t)
	use(v)
	w.ever.fail(v.err)
}

// doubts are about the objects whose undated changes may have been the person's.
func (w *window) doubts() (doubts []recorder.Doubt) {
	w.at(w.start, func(v *view) {
		for _, k := range []kind{charges, customers, subscriptions, invoices, disputes} {
			for _, row := range w.rows(k) {
				if row.flag(keyOwn) && !row.position().created.After(w.start) {
					doubts = append(doubts, doubtsOn(object{"object": string(k), "id": row.id(), keyDoubt: v.doubtOf(k, row, stateAt(row, v.at))})...)
				}
			}
		}
	})
	return doubts
}
