package history

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// warnOfEmptyInputs catches an export without its texts, or a join that finds nothing.
func (h *History) warnOfEmptyInputs() {
	if len(h.Cases) == 1 && h.Total > 1 { // one case out of many says nothing about a column
		return
	}
	for _, name := range slices.Sorted(maps.Keys(h.Cases[0].Input)) {
		if !slices.ContainsFunc(h.Cases, func(c *Case) bool { return hasContent(c.Input[name]) }) {
			h.Warnings = append(h.Warnings, fmt.Sprintf("The input %q is empty for every case, so the agent learns nothing from it. "+
				"Check the cases query and what it reads, or leave the column out.", name))
		}
	}
}

func hasContent(value any) bool {
	switch value := value.(type) {
	case string:
		return strings.ContainsFunc(value, func(r rune) bool { return unicode.IsGraphic(r) && !unicode.IsSpace(r) })
	case []any:
		return slices.ContainsFunc(value, hasContent)
	case map[string]any:
		return hasContent(slices.Collect(maps.Values(value)))
	}
	return value != nil
}
