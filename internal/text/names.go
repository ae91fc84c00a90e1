package text

import "strings"

// Where in a name [HasWord] looks.
const (
	Anywhere = `\d*(_|$)`
	AtEnd    = `\d*$`
)

// HasWord tests whether a name in snake case has one of the alternatives as whole words, [Anywhere] or [AtEnd].
func HasWord(alternatives, end string) func(string) bool {
	pattern := LazyRegexp(`(^|_)(` + strings.Join(strings.Fields(alternatives), "|") + `)` + end)
	return func(name string) bool { return pattern().MatchString(name) }
}

var (
	wordStart = LazyRegexp(`([a-z0-9])([A-Z])`)
	separator = LazyRegexp(`[^\pL\pN]+`)
)

// Snake writes OrderItem, "Order item" and Order::Item as order_item.
func Snake(name string) string {
	return strings.ToLower(separator().ReplaceAllString(wordStart().ReplaceAllString(name, "${1}_$2"), "_"))
}

// Singular is a name in snake case and, as far as the common English plurals go, in the singular.
func Singular(name string) string {
	name = Snake(name)
	for _, ending := range [][2]string{
		{"people", "person"}, {"ies", "y"}, {"sses", "ss"}, {"tuses", "tus"}, {"xes", "x"}, {"ches", "ch"}, {"shes", "sh"},
		{"ss", "ss"}, {"tus", "tus"}, {"s", ""},
	} {
		if start, ok := strings.CutSuffix(name, ending[0]); ok {
			return start + ending[1]
		}
	}
	return name
}
