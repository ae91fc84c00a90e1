package desk

import (
	"bytes"
	"encoding/json"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/replaydiff/replaydiff/internal/text"
)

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
