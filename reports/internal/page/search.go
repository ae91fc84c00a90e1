package page

import (
	"strings"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/reports/internal/view"
)

// maxWords bounds, in bytes, what the index holds of one case for the search.
const maxWords = 8 << 10

// addWords lets a search find the case by a trial's findings, values and calls, and by all of its input. Ids come first.
func (c *listCase) addWords(trial view.Trial) {
	var texts []string
	for _, pair := range trial.Pairs {
		for _, field := range pair.Fields {
			for _, value := range []string{field.Human, field.Agent} {
				if len(value) <= searchLength {
					texts = append(texts, value)
				}
			}
		}
	}
	for _, finding := range trial.Findings {
		texts = append(texts, string(finding.Code), finding.Message)
	}
	for _, event := range trial.Events {
		if event.Wire != recorder.WireSQL {
			texts = append(texts, event.Summary)
		}
	}
	for _, fact := range trial.Facts {
		texts = append(texts, fact.Value)
	}
	texts = append(texts, trial.Message)
	if trial.Thread != nil {
		for _, post := range trial.Thread.Posts {
			texts = append(texts, post.Body)
		}
	}
	known := map[string]bool{}
	for word := range strings.FieldsSeq(c.Gist + " " + c.Terms + c.Words) {
		known[word] = true
	}
	words := []byte(c.Words)
	for word := range strings.FieldsSeq(strings.Join(texts, " ")) {
		if !known[word] && len(words)+len(word) < maxWords {
			known[word], words = true, append(append(words, ' '), word...)
		}
	}
	c.Words = string(words)
}
