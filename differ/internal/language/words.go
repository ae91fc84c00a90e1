package language

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

// Each line is a language's code and its commonest words. Close relatives are
// listed too, so that Portuguese does not pass for Spanish, or Afrikaans for Dutch.
//
//go:embed words.txt
var wordLists string

const (
	// minHits is how many different small words it takes to speak for a language.
	minHits = 2
	// vetoHits is how many it takes to speak against one that has no list, where a few may occur by chance.
	vetoHits = 4
)

type lexicon struct {
	languages []string
	speakers  map[string][]string // the languages of each word
}

var smallWords = sync.OnceValue(func() lexicon {
	l := lexicon{speakers: map[string][]string{}}
	for line := range strings.Lines(wordLists) {
		code, words, _ := strings.Cut(line, " ")
		if !slices.Contains(l.languages, code) {
			l.languages = append(l.languages, code)
		}
		for word := range strings.FieldsSeq(words) {
			l.speakers[word] = append(l.speakers[word], code)
		}
	}
	return l
})

// A vote counts, per language, the different small words of a text.
type vote struct {
	hits   map[string]int
	leader string
	lead   int
}

func countSmallWords(words []string) vote {
	v := vote{hits: map[string]int{}}
	for _, word := range slices.Compact(slices.Sorted(slices.Values(words))) {
		for _, code := range smallWords().speakers[word] {
			v.hits[code]++
		}
	}
	ranked := slices.Clone(smallWords().languages)
	slices.SortStableFunc(ranked, func(x, y string) int { return v.hits[y] - v.hits[x] })
	v.leader, v.lead = ranked[0], v.hits[ranked[0]]-v.hits[ranked[1]]
	return v
}

func hasWords(code string) bool {
	return slices.Contains(smallWords().languages, code)
}

// allows reports whether the words do not speak against a language.
func (v vote) allows(code string) bool {
	if !hasWords(code) {
		return v.hits[v.leader] < vetoHits
	}
	return v.hits[code] > 0 && v.hits[code] == v.hits[v.leader]
}
