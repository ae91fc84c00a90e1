package desk

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/replaydiff/replaydiff/internal/text"
)

// A stored value is one object of the copy.
type stored struct {
	User   *User             `json:"user,omitempty"`
	Ticket *Ticket           `json:"ticket,omitempty"`
	Tags   map[string]string `json:"tag_names,omitempty"`
}

// Objects gives the history as JSON, to be masked and frozen.
func (h *History) Objects(yield func(map[string]any, error) bool) {
	emit := func(s stored) bool {
		var object map[string]any
		err := recode(s, &object)
		return yield(object, err) && err == nil
	}
	if len(h.TagNames) > 0 && !emit(stored{Tags: h.TagNames}) {
		return
	}
	for _, id := range slices.SortedFunc(maps.Keys(h.Users), CompareIDs) {
		if !emit(stored{User: h.Users[id]}) {
			return
		}
	}
	for _, t := range h.ordered {
		if !emit(stored{Ticket: t}) {
			return
		}
	}
}

// FromObjects is the inverse of [History.Objects].
func FromObjects(objects iter.Seq2[map[string]any, error]) (*History, error) {
	h := NewHistory()
	for object, err := range objects {
		var s stored
		if err == nil {
			err = recode(object, &s)
		}
		switch {
		case err != nil:
			return nil, fmt.Errorf("read the help desk's history from the copy: %w", err)
		case s.User != nil:
			h.Users[s.User.ID] = s.User
		case s.Tags != nil:
			h.TagNames = s.Tags
		case s.Ticket != nil:
			h.Tickets[s.Ticket.ID] = s.Ticket
		}
	}
	h.order()
	return h, nil
}

func recode(from, into any) error {
	encoded, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return text.DecodeJSON(encoded, into)
}

// Pack spells the history for a cache: a line for the users and tags, and one for each ticket.
func (h *History) Pack() ([]byte, error) {
	var packed bytes.Buffer
	encoder := json.NewEncoder(&packed)
	err := encoder.Encode(History{Users: h.Users, TagNames: h.TagNames})
	for _, t := range h.ordered {
		if err == nil {
			err = encoder.Encode(t)
		}
	}
	return packed.Bytes(), err
}

// Unpack is the inverse of [History.Pack], and works on all cores.
func Unpack(packed []byte) (*History, error) {
	lines := bytes.Split(bytes.TrimSpace(packed), []byte("\n"))
	h, tickets := NewHistory(), make([]*Ticket, len(lines)-1)
	var group errgroup.Group
	group.Go(func() error { return text.DecodeJSON(lines[0], h) })
	for first, step := 0, runtime.NumCPU(); first < step; first++ {
		group.Go(func() (err error) {
			for i := first; i < len(tickets) && err == nil; i += step {
				err = text.DecodeJSON(lines[i+1], &tickets[i])
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, fmt.Errorf("read the help desk's history from the cache: %w", err)
	}
	h.Tickets, h.ordered = make(map[string]*Ticket, len(tickets)), tickets
	for _, t := range tickets {
		h.Tickets[t.ID] = t
	}
	return h, nil
}
