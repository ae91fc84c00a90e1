package helpdesk

import (
	"cmp"
	_ "embed"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/internal/conf"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder/internal/services/helpdesk/desk"
)

//go:embed tables.sql
var tablesSQL string

type objects = iter.Seq2[map[string]any, error]

// Saved implements [conf.Saver].
func (s *section) Saved() (string, objects) {
	return s.History, func(yield func(map[string]any, error) bool) {
		if h, err := desk.Read(s.History, faces[s.Kind]); err != nil {
			yield(nil, err)
		} else {
			h.Objects(yield)
		}
	}
}

// open reads the history from the copy's objects or, if there are none, from the files.
func (s *section) open(copied objects) (err error) {
	switch {
	case s.history != nil:
		return nil
	case copied != nil:
		s.history, err = desk.FromObjects(copied)
	default:
		s.history, err = desk.Read(s.History, faces[s.Kind])
	}
	if err != nil {
		return fmt.Errorf("helpdesk.history: %w", err)
	}
	if unknown := s.history.MarkBots(s.Bots); unknown != nil {
		return usererr.New("the history has nobody called %s", strings.Join(unknown, " or ")).At("helpdesk.bots").
			Fix("Give each account's id, which no mask changes")
	}
	return nil
}

// Tables implements [conf.Tabler].
func (s *section) Tables() conf.Tables {
	if s.History == "" {
		return conf.Tables{}
	}
	return conf.Tables{Schema: key, Names: []string{"turns", "tickets"}, SQL: tablesSQL, Rows: s.rows}
}

func (s *section) rows(copied objects, table string) (iter.Seq[[]any], error) {
	if err := s.open(copied); err != nil {
		return nil, err
	}
	if table == "tickets" {
		return s.ticketRows, nil
	}
	for range s.turnRows {
		return s.turnRows, nil
	}
	return nil, usererr.New("no ticket has a person's answer to a customer (%s)", s.skipped()).At("helpdesk.history").
		Fix("Add the tickets' comments, as the JSON export and replaydiff pull have them")
}

func (s *section) requester(t *desk.Ticket) desk.User {
	return *cmp.Or(s.history.Users[t.Requester], new(desk.User))
}

func (s *section) turnRows(yield func([]any) bool) {
	for _, t := range s.history.Ordered() {
		turns, _ := t.Turns(s.Handoff)
		for _, turn := range turns {
			answer := turn.Answer()
			if !yield([]any{
				turn.ID(), turn.At(), answer.At, orNull(s.history.Label(answer.Author)),
				t.ID, orNull(turn.View().Fields[desk.Subject]), orNull(s.requester(t).Email), turn.Conversation(),
			}) {
				return
			}
		}
	}
}

func (s *section) ticketRows(yield func([]any) bool) {
	for _, t := range s.history.Ordered() {
		var created *time.Time
		if !t.Created.IsZero() {
			created = &t.Created
		}
		_, skipped := t.Turns(s.Handoff)
		if !yield([]any{
			t.ID, created, orNull(t.Fields[desk.Status]), append([]string{}, desk.List(t.Fields[desk.Tags])...), orNull(t.Fields[desk.Group]),
			orNull(t.Fixed["channel"]), orNull(s.requester(t).Name), orNull(s.requester(t).Phone), orNull(string(skipped)),
		}) {
			return
		}
	}
}

func orNull(value any) any {
	if text := desk.Text(value); text != "" {
		return text
	}
	return nil
}
