package gate

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/internal/value"
	"github.com/replaydiff/replaydiff/recorder"
)

// HashRules changes when the compare rules do, but not with the order of their lists of kinds, columns and languages.
func HashRules(rules differ.Rules) string {
	for _, list := range []*[]string{&rules.Ignore, &rules.Handoff, &rules.Touch, &rules.Languages, &rules.Previews} {
		*list = slices.Clone(*list)
		slices.Sort(*list)
	}
	text, err := json.Marshal(rules)
	if err != nil { // a tolerance that is not finite
		text = fmt.Append(nil, rules)
	}
	return hash(text)
}

// hashHuman ignores the order of the actions, which a query need not keep.
func hashHuman(actions []recorder.Action) string {
	lines := make([]string, len(actions))
	for i, a := range actions {
		lines[i] = value.Canonical([]any{a.Kind, a.Status == recorder.Refused, map[string]any(a.Fields)})
	}
	slices.Sort(lines)
	return hash(fmt.Appendf(nil, "%q", lines))
}

// hash is stored in baselines: any change to it, or to what goes in, makes them all stale.
func hash(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8])
}
