package view

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/recorder"
)

// A Fact is a named value, as text.
type Fact struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func factsOf(fields recorder.Fields) []Fact {
	var facts []Fact
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		facts = append(facts, Fact{name, display(fields[name])})
	}
	return facts
}

// SplitInput takes the customer's message out of a case's input. Of a conversation it gives their last one.
// Otherwise it goes by the usual names, and failing those takes the longest text of several words.
func SplitInput(input recorder.Fields) (message string, rest []Fact) {
	if posts := postsOf(input); posts != nil {
		return lastAsked(posts), slices.DeleteFunc(factsOf(input), func(f Fact) bool { return f.Name == threadField })
	}
	field := ""
	for _, name := range slices.Sorted(maps.Keys(input)) {
		if text, _ := input[name].(string); len(text) > len(message) && strings.Count(text, " ") >= 2 {
			field, message = name, text
		}
	}
	for _, name := range []string{"body", "message", "text"} {
		if text, _ := input[name].(string); text != "" {
			field, message = name, text
			break
		}
	}
	return message, slices.DeleteFunc(factsOf(input), func(f Fact) bool { return message != "" && f.Name == field })
}

// display writes text as it is, and anything else as JSON.
func display(value any) string {
	if text, ok := value.(string); ok && text != "" {
		return text
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return fmt.Sprint(value)
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// flatten names nested values by their paths, as findings do.
func flatten(fields map[string]any) map[string]any {
	flat := map[string]any{}
	for name, value := range fields {
		nested, _ := value.(map[string]any)
		if len(nested) == 0 {
			flat[name] = value
		}
		for path, leaf := range flatten(nested) {
			// A name with a dot in it must not hide a nested field, nor the reverse.
			if _, taken := fields[name+"."+path]; taken {
				path = `"` + path + `"`
			}
			flat[name+"."+path] = leaf
		}
	}
	return flat
}

func moment(t time.Time) string {
	return t.UTC().Format("2 Jan 2006, 15:04 UTC")
}
