package gate

import (
	"fmt"
	"slices"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/internal/value"
)

// escalated looks behind the verdict too. A hand-off turns missing work into
// notes, so an accepted finding beside it would hide that the agent gave up.
func escalated(result differ.Result) bool {
	if result.Verdict != differ.Differs {
		return result.Verdict == differ.Escalated
	}
	humanDid := map[string]bool{}
	for _, action := range result.Human {
		humanDid[action.Kind] = true
	}
	return slices.ContainsFunc(result.Pairs, func(p differ.Pair) bool {
		return p.Unjudged == differ.UnjudgedHandoff && p.Agent >= 0 && p.Agent < len(result.Agent) && !humanDid[result.Agent[p.Agent].Kind]
	})
}

// handOffParts returns a hash of each hand-off, and of each action of the human that the agent did beside it.
// Those give no finding, yet whoever takes the case over may well do them again.
func handOffParts(result differ.Result) (parts []string) {
	seen := map[string]int{}
	for _, p := range result.Pairs {
		if p.Agent < 0 || p.Agent >= len(result.Agent) || p.Human >= len(result.Human) {
			continue
		}
		part := result.Agent[p.Agent].Kind
		if p.Human >= 0 {
			part += value.Canonical(map[string]any(result.Human[p.Human].Fields))
		} else if p.Unjudged != differ.UnjudgedHandoff {
			continue
		}
		seen[part]++
		parts = append(parts, hash(fmt.Appendf(nil, "%q#%d", part, seen[part])))
	}
	return parts
}

// CoversHandOff reports whether a reviewed entry allows a fresh one's hand-off, with all that was done beside it.
func (e *Entry) CoversHandOff(fresh Entry) bool {
	if !fresh.Escalated || !e.Escalated {
		return !fresh.Escalated
	}
	return len(e.HandOff) == 0 || !slices.ContainsFunc(fresh.HandOff, func(part string) bool { return !slices.Contains(e.HandOff, part) })
}
