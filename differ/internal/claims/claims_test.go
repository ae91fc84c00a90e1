package claims

import (
	"regexp"
	"testing"
)

var further = map[string]*regexp.Regexp{Refund: regexp.MustCompile(`(?i)hyvitetty|made good|\d,`)}

func TestEveryPhrasebookIsWhole(t *testing.T) {
	for _, book := range phrasebooks() {
		for _, cue := range []string{"joint", "not", "unsure", "general", "partly", "earlier", "inexact", "other_amount",
			"total", "filler", "asks", "tag", "same_sum", "other_sum"} {
			if book.Cues[cue] == "" {
				t.Errorf("%s lacks the cue %s", book.Language, cue)
			}
		}
		for _, kind := range builtIn {
			if len(book.patterns().phrases[kind]) == 0 || len(book.Kinds[kind].Stems) == 0 {
				t.Errorf("%s lacks the kind %s", book.Language, kind)
			}
		}
	}
}

func TestFurtherClaimsKeepTheDoubts(t *testing.T) {
	for body, want := range map[string]int{
		"Tilauksesi on hyvitetty.": 1, "Onko tilaus hyvitetty?": 0, "> Tilaus on hyvitetty.": 0,
		"Your loss was made good.": 1, "Your loss was not made good.": 0, "If it was made good, tell us.": 0,
	} {
		if got := Read(body, further).Claims; len(got) != want {
			t.Errorf("%s: got %+v, want %d claims", body, got, want)
		}
	}
}
