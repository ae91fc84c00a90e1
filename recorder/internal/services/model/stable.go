package model

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/replaydiff/replaydiff/recorder"
)

// labels are fields of a request that the model never sees. They often hold a trace's id.
var labels = []string{"metadata", "user", "safety_identifier", "prompt_cache_key"}

// numbered matches a run's temporary files and folders, and the ids of requests, which Stripe's SDKs put in their errors.
var numbered = regexp.MustCompile(`\b(replaydiff-[a-z]+-|req_)\d+\b`)

// A stabilizer takes out of a request what differs from run to run through no fault of the agent's.
// The ids that our Stripe and mail APIs make need no such care: they are the same in every run.
type stabilizer struct {
	clock clock
	ours  *strings.Replacer
	// recorded holds readings of the real clock from the run that filled the cache. Its replies may quote them.
	recorded sync.Map
}

// placeholders replaces each value with its name in angle brackets, the longest first.
func placeholders(values map[string]string) *strings.Replacer {
	names := slices.SortedFunc(maps.Keys(values), func(a, b string) int {
		return cmp.Or(len(values[b])-len(values[a]), cmp.Compare(a, b))
	})
	var pairs []string
	for _, name := range names {
		pairs = append(pairs, values[name], "<"+name+">")
	}
	return strings.NewReplacer(pairs...)
}

// stable returns a request as the cache knows it, and the readings of the real clock that it held.
func (s *stabilizer) stable(request recorder.Fields) (stable recorder.Fields, readings []string) {
	hideTime := func(text string) string {
		if placeholder, ok := s.clock.caseReading(text); ok {
			return placeholder
		}
		if _, known := s.recorded.Load(text); !known && !s.clock.isRealReading(text) {
			return text
		}
		readings = append(readings, text)
		return present
	}
	request = maps.Clone(request)
	for _, name := range labels {
		delete(request, name)
	}
	stable, _ = rewrite(request, func(text string) string {
		text = numbered.ReplaceAllString(s.ours.Replace(text), "${1}<n>")
		return timePattern.ReplaceAllStringFunc(text, hideTime)
	}).(map[string]any)
	return stable, slices.Compact(slices.Sorted(slices.Values(readings)))
}

func (s *stabilizer) remember(readings []string) {
	for _, text := range readings {
		s.recorded.Store(text, true)
	}
}
