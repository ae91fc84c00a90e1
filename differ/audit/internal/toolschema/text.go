package toolschema

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"

	"github.com/google/jsonschema-go/jsonschema"
)

var (
	// shortFormats fix a string's length, and targetFormats make it an address whatever its name.
	shortFormats  = strings.Fields("date date-time time uuid ipv4 ipv6")
	targetFormats = strings.Fields("uri uri-reference iri iri-reference url hostname path file-path directory-path")

	targetWords = strings.Fields("table tablename path filepath pathname file filename dir directory folder " +
		"url uri href link endpoint webhook host hostname command cmd shell script executable sql")

	// strangers are values that no allowlist lets through.
	strangers = []string{
		"zq_other_table", "zqother", "zq.other", "ZQOTHER", "/zq/other", "../zq", "zq/other.txt", "zq.txt", "zq --other; zq",
		"https://zq.example/", "https://zq.example/other", "http://zq.example", "zq.example",
	}
)

func (w *walker) text(s shape, target bool) {
	target = target || s.any(func(n node) bool { return slices.Contains(targetFormats, n.Format) })
	if target && !s.any(isAllowlist) {
		w.report(Gap{Path: s.place(), Flaw: NoAllowlist})
	}
	bounded := func(n node) bool {
		return n.MaxLength != nil || slices.Contains(shortFormats, n.Format) || boundsLength(n.Pattern)
	}
	if !s.any(bounded) {
		w.report(Gap{Path: s.place(), Flaw: FreeString})
	}
}

// namesTarget reads a property's name by its last word, so that "file_names" is a target and "file_id" is not.
func namesTarget(name string) bool {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	words := strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
	for _, word := range slices.Backward(words) {
		word = strings.TrimSuffix(word, "s")
		if !slices.Contains([]string{"name", "line", "string", "list", "query", "statement"}, word) {
			return slices.Contains(targetWords, word)
		}
	}
	return false
}

// isAllowlist reports whether a pattern holds a string to a known start, and turns every stranger away.
func isAllowlist(n node) bool {
	parsed, err := syntax.Parse(n.Pattern, syntax.Perl)
	if err != nil || !anchored(parsed, syntax.OpBeginText) {
		return false
	}
	resolved, err := (&jsonschema.Schema{Pattern: n.Pattern}).Resolve(nil)
	return err == nil && !slices.ContainsFunc(strangers, func(value string) bool { return resolved.Validate(value) == nil })
}

// boundsLength reports whether a pattern matches no string beyond some length.
func boundsLength(pattern string) bool {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	return err == nil && anchored(parsed, syntax.OpBeginText) && anchored(parsed, syntax.OpEndText) && !endless(parsed)
}

func anchored(re *syntax.Regexp, anchor syntax.Op) bool {
	switch re.Op {
	case syntax.OpCapture, syntax.OpAlternate:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !anchored(sub, anchor) })
	case syntax.OpConcat:
		if anchor == syntax.OpBeginText {
			return anchored(re.Sub[0], anchor)
		}
		return anchored(re.Sub[len(re.Sub)-1], anchor)
	}
	return re.Op == anchor
}

func endless(re *syntax.Regexp) bool {
	return re.Op == syntax.OpStar || re.Op == syntax.OpPlus || re.Op == syntax.OpRepeat && re.Max < 0 || slices.ContainsFunc(re.Sub, endless)
}
