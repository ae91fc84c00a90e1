package view

import (
	"maps"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
)

// A TrustNote says one thing about how far the replay can be trusted.
type TrustNote struct {
	Level   TrustLevel `json:"level"`
	Text    string     `json:"text"`
	Details []string   `json:"details,omitempty"`
}

// A TrustLevel says how a note bears on the run.
type TrustLevel string

// The levels. A limit is one that most set-ups have, and a caution asks the reader to act.
const (
	Sound   TrustLevel = "sound"
	Limit   TrustLevel = "limit"
	Caution TrustLevel = "caution"
)

func caution(text string, details ...string) TrustNote { return TrustNote{Caution, text, details} }

func trustNotes(d Data) []TrustNote {
	m, s := d.Manifest, d.Summary
	notes := []TrustNote{caution("Compared from files: replaydiff did not see the agent run, nor what it could read")}
	if m.Postgres != "" {
		notes = []TrustNote{rewindNote(m.Coverage), leakNote(m.NotLeakChecked), sandboxNote(m.Sandbox), clockNote(m.FakeClock)}
	}
	if s.UnsureMails > 0 {
		notes = append(notes, caution("The language of "+Count(s.UnsureMails, "mail")+" could not be told, so it was not compared"))
	}
	if s.DeclaredOnly > 0 {
		notes = append(notes, caution(Count(s.DeclaredOnly, "match")+" rested on the agent's own word: nobody saw it act"))
	}
	if len(m.Skipped) > 0 {
		note := caution("The config skips " + Count(len(m.Skipped), "case"))
		for _, id := range slices.Sorted(maps.Keys(m.Skipped)) {
			note.Details = append(note.Details, id+": "+m.Skipped[id])
		}
		notes = append(notes, note)
	}
	if warnings := slices.Concat(m.Warnings, s.Warnings); len(warnings) > 0 {
		notes = append(notes, caution(Count(len(warnings), "warning"), warnings...))
	}
	return notes
}

func rewindNote(coverage []recorder.Coverage) TrustNote {
	// The agent's own tables have no past to go back to.
	coverage = slices.DeleteFunc(slices.Clone(coverage), func(c recorder.Coverage) bool { return c.Setup })
	if len(coverage) == 0 {
		return TrustNote{Level: Sound, Text: "The agent was given no table of production's, so none had to be put back"}
	}
	tables := map[recorder.Rewind][]string{}
	for _, c := range coverage {
		tables[c.Rewind] = append(tables[c.Rewind], c.Table)
	}
	note := TrustNote{Level: Sound, Text: "The agent saw every table as it was at the time of each case"}
	if n := len(tables[recorder.AsToday]); n > 0 {
		note = caution(Sprintf("The agent saw %d of %s with today's rows, which may hold what happened later", n, Count(len(coverage), "table")))
	} else if n := len(coverage) - len(tables[recorder.Exact]); n > 0 {
		note.Level = Limit
		note.Text = Sprintf("Rows were put back to the time of each case. In %d of %s, a later edit could still show", n, Count(len(coverage), "table"))
	}
	for _, degree := range []recorder.Rewind{recorder.Exact, recorder.FromBackups, recorder.Trimmed, recorder.AsToday} {
		if names := tables[degree]; len(names) > 0 {
			note.Details = append(note.Details, rewinds[degree]+": "+strings.Join(names, ", "))
		}
	}
	return note
}

var rewinds = map[recorder.Rewind]string{
	recorder.Exact:       "Every later change taken back",
	recorder.FromBackups: "Taken from the nearest backups",
	recorder.Trimmed:     "Later rows hidden, or some changes taken back",
	recorder.AsToday:     "As they are today",
}

var sourceName = text.LazyRegexp(`^human\[\d+\] \((.+)\)$`)

func leakNote(unchecked []recorder.Unchecked) TrustNote {
	var open []string
	for _, u := range unchecked {
		if !u.Unreadable {
			open = append(open, sourceName().ReplaceAllString(u.Source, "The query for $1")+": "+u.Reason)
		}
	}
	if len(open) > 0 {
		return caution("The agent may have seen what the human did: "+Count(len(open), "record")+" of it could not be checked", open...)
	}
	return TrustNote{Level: Sound, Text: "The records of what the human did were out of the agent's sight"}
}

func sandboxNote(on bool) TrustNote {
	if on {
		return TrustNote{Level: Sound, Text: "The agent could connect only to replaydiff's ports"}
	}
	return caution("Sandbox off: calls that went round replaydiff were not seen")
}

func clockNote(fake bool) TrustNote {
	if fake {
		return TrustNote{Level: Sound, Text: "The database's clock and the agent's showed the time of each case"}
	}
	return TrustNote{
		Level:   Limit,
		Text:    "The database's clock showed the time of each case, and the agent's own showed today",
		Details: []string{"That matters only if the agent reads its own clock. Then have it read REPLAYDIFF_NOW, or set agent.fake_clock."},
	}
}
