package view

import (
	"maps"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/recorder"
)

// A TrustNote says one thing about how far the replay can be trusted.
type TrustNote struct {
	// Sound is false when the note is a reason for caution.
	Sound   bool     `json:"sound"`
	Text    string   `json:"text"`
	Details []string `json:"details,omitempty"`
}

func trustNotes(d Data) []TrustNote {
	m, s := d.Manifest, d.Summary
	notes := []TrustNote{{Text: "Compared from files: nothing was staged, observed or checked for leaks"}}
	if m.Postgres != "" {
		notes = []TrustNote{rewindNote(m.Coverage), leakNote(m.NotLeakChecked), sandboxNote(m.Sandbox), clockNote(m.FakeClock)}
	}
	if s.UnsureMails > 0 {
		notes = append(notes, TrustNote{Text: "Language unsure, and not compared, in " + Count(s.UnsureMails, "mail")})
	}
	if s.DeclaredOnly > 0 {
		notes = append(notes, TrustNote{Text: Count(s.DeclaredOnly, "match") + " on declared actions alone"})
	}
	if len(m.Skipped) > 0 {
		note := TrustNote{Text: Count(len(m.Skipped), "case") + " skipped"}
		for _, id := range slices.Sorted(maps.Keys(m.Skipped)) {
			note.Details = append(note.Details, id+": "+m.Skipped[id])
		}
		notes = append(notes, note)
	}
	if warnings := slices.Concat(m.Warnings, s.Warnings); len(warnings) > 0 {
		notes = append(notes, TrustNote{Text: Count(len(warnings), "warning"), Details: warnings})
	}
	return notes
}

func rewindNote(coverage []recorder.Coverage) TrustNote {
	// The agent's own tables have no past to go back to.
	coverage = slices.DeleteFunc(slices.Clone(coverage), func(c recorder.Coverage) bool { return c.Setup })
	if len(coverage) == 0 {
		return TrustNote{Text: "No table is listed as rewound"}
	}
	tables := map[recorder.Rewind][]string{}
	for _, c := range coverage {
		tables[c.Rewind] = append(tables[c.Rewind], c.Table)
	}
	note := TrustNote{Sound: len(tables[recorder.Exact]) == len(coverage)}
	var counts []string
	for _, degree := range []recorder.Rewind{recorder.Exact, recorder.FromBackups, recorder.Trimmed, recorder.AsToday} {
		if names := tables[degree]; len(names) > 0 {
			counts = append(counts, Sprintf("%d %s", len(names), degree))
			note.Details = append(note.Details, string(degree)+": "+strings.Join(names, ", "))
		}
	}
	note.Text = "Tables rewound: " + strings.Join(counts, ", ")
	return note
}

func leakNote(unchecked []recorder.Unchecked) TrustNote {
	if len(unchecked) == 0 {
		return TrustNote{Sound: true, Text: "Every source checked for leaks"}
	}
	note := TrustNote{Text: Count(len(unchecked), "source") + " not checked for leaks"}
	for _, u := range unchecked {
		note.Details = append(note.Details, u.Source+": "+u.Reason)
	}
	return note
}

func sandboxNote(on bool) TrustNote {
	if on {
		return TrustNote{Sound: true, Text: "Sandbox on"}
	}
	return TrustNote{Text: "Sandbox off: calls that went round replaydiff were not seen"}
}

func clockNote(fake bool) TrustNote {
	if fake {
		return TrustNote{Sound: true, Text: "Database's and agent's clocks rewound"}
	}
	return TrustNote{
		Text:    "Only the database's clock rewound",
		Details: []string{"The agent saw today's date unless it read REPLAYDIFF_NOW. To rewind its clock too, set agent.fake_clock."},
	}
}
