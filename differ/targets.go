package differ

import (
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/text"
)

var idWord = text.LazyRegexp(`[\w+@-]+(?:\.[\w+@-]+)*`)

// namesIn returns the words of a case's id, its input and the person's actions.
func namesIn(r Result) map[string]bool {
	values := []any{r.Case, r.Input}
	for _, action := range r.Human {
		values = append(values, action.Fields)
	}
	names := map[string]bool{}
	for _, word := range idWord().FindAllString(asText(values), -1) {
		names[word] = true
	}
	return names
}

// steadyTargets spells whom a denied statement or a blocked call was aimed at.
// An id that the case does not name may be one that the agent made up, so all those are alike.
func (s *scene) steadyTargets(targets string) string {
	all := strings.Fields(targets)
	named := slices.DeleteFunc(slices.Clone(all), func(id string) bool { return !s.names()[id] })
	if len(named) == 0 {
		return ""
	}
	if len(named) < len(all) {
		named = append(named, generated)
	}
	return "\n" + strings.Join(slices.Sorted(slices.Values(named)), " ")
}
