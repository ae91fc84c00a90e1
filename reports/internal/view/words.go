package view

import (
	"strings"
	"unicode"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/replaydiff/replaydiff/internal/text"
)

// A Span is a stretch of a mail that both sides wrote, or only one.
type Span struct {
	Text string `json:"text"`
	// Only is "human", "agent" or empty.
	Only string `json:"only,omitempty"`
}

var wordPattern = text.LazyRegexp(`(?s)[\pL\pM\pN]+(?:[.,'’][\pL\pM\pN]+)*|\s+|.`)

// firstSymbol lies above the surrogates, which do not survive in a string.
const firstSymbol = 0xE000

// wordDiff compares two texts by word. The library compares runes, so each word becomes one.
func wordDiff(human, agent string) []Span {
	var words []string
	symbols := map[string]rune{}
	encode := func(text string) []rune {
		var encoded []rune
		for _, word := range wordPattern().FindAllString(strings.ReplaceAll(text, "\r\n", "\n"), -1) {
			if _, known := symbols[word]; !known {
				symbols[word] = firstSymbol + rune(len(words))
				words = append(words, word)
			}
			encoded = append(encoded, symbols[word])
		}
		return encoded
	}
	left, right := encode(human), encode(agent)
	if firstSymbol+len(words) > unicode.MaxRune {
		return []Span{{human, "human"}, {agent, "agent"}}
	}

	library := diffmatchpatch.New()
	writers := map[diffmatchpatch.Operation]string{diffmatchpatch.DiffDelete: "human", diffmatchpatch.DiffInsert: "agent"}
	var spans []Span
	for _, diff := range library.DiffCleanupSemantic(library.DiffMainRunes(left, right, false)) {
		var text strings.Builder
		for _, symbol := range diff.Text {
			text.WriteString(words[symbol-firstSymbol])
		}
		spans = append(spans, Span{Text: text.String(), Only: writers[diff.Type]})
	}
	return spans
}
