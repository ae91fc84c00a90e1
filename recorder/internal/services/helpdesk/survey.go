package helpdesk

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/replaydiff/replaydiff/internal/conf"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder/internal/services/helpdesk/desk"
)

// Survey implements [conf.Surveyor].
func (s *section) Survey(path string) (conf.Survey, error) {
	var err error
	// Intercom's reader comes first, as it passes over what is not its own.
	for _, s.Kind = range slices.Sorted(maps.Keys(faces)) {
		if s.history, err = desk.Read(path, faces[s.Kind]); !errors.Is(err, desk.ErrNoTicket) {
			break
		}
	}
	if err == nil {
		_, err = s.rows(nil, "turns")
	}
	if err != nil {
		return conf.Survey{}, err
	}
	turns, answers, tags := 0, map[string]int{}, map[string]bool{}
	for _, t := range s.history.Ordered() {
		all, _ := t.Turns(s.Handoff)
		for _, turn := range all {
			turns++
			answers[s.history.Label(turn.Answer().Author)]++
		}
		for _, tag := range everTagged(t) {
			tags[tag] = true
		}
	}
	found := []string{
		fmt.Sprintf("Help desk: %s, with %s in %s", s.Kind, text.Count(turns, "turn"), text.Count(len(s.history.Tickets), "ticket")),
		"Answered by: " + text.List(busiestFirst(answers), 5),
	}
	if skipped := s.skipped(); skipped != "" {
		found = append(found, "Help desk: "+skipped)
	}
	return conf.Survey{Kind: s.Kind, Found: found, Tags: slices.Sorted(maps.Keys(tags))}, nil
}

// everTagged has the tags that were taken off too, as that of a hand-off often is.
func everTagged(t *desk.Ticket) []string {
	tags := desk.List(t.Fields[desk.Tags])
	for _, e := range t.Events {
		for _, c := range e.Changes {
			if c.Field == desk.Tags {
				tags = append(tags, desk.List(c.To)...)
			}
		}
	}
	return tags
}

func busiestFirst(counts map[string]int) []string {
	names := slices.SortedFunc(maps.Keys(counts), func(x, y string) int { return cmp.Or(counts[y]-counts[x], cmp.Compare(x, y)) })
	for i, name := range names {
		names[i] = fmt.Sprintf("%s (%d)", name, counts[name])
	}
	return names
}
