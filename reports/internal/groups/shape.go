package groups

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
)

// A shape is what is left of a result when its values are taken away.
type shape struct {
	verdict differ.Verdict
	traits  []trait // worst first
}

type trait struct {
	severity differ.Severity
	code     recorder.Code
	kind     string
	field    string
}

var (
	severities = []differ.Severity{differ.Critical, differ.Major, differ.Note}

	// codes ranks the findings of one severity. What kept a case from being judged comes first.
	codes = []recorder.Code{
		recorder.Leak, recorder.BadHistory, recorder.AgentError, recorder.Timeout,
		differ.WrongTarget, differ.Duplicate, differ.WrongAmount, differ.Disclosure, recorder.OverLimit, differ.FalseClaim,
		differ.Extra, differ.Missing, recorder.Denied, recorder.Blocked, differ.WrongMessage, differ.WrongLanguage, differ.WrongValue,
	}

	// fieldNames matches a path up to its first step that is data rather than a
	// name, such as a position in a list or an address used as a key.
	fieldNames = text.LazyRegexp(`^([\pL_][\pL\d_-]*(?:\.[\pL_][\pL\d_-]*)*)(?:$|[.\[])`)
)

func shapeOf(result differ.Result) shape {
	var traits []trait
	for _, finding := range result.Findings {
		if finding.Severity == differ.Note {
			continue
		}
		traits = append(traits, traitOf(finding))
	}
	slices.SortFunc(traits, func(a, b trait) int {
		return cmp.Or(a.compare(b), cmp.Compare(a.code, b.code), cmp.Compare(a.kind, b.kind), cmp.Compare(a.field, b.field))
	})
	return shape{verdict: result.Verdict, traits: slices.Compact(traits)}
}

func traitOf(finding differ.Finding) trait {
	return trait{finding.Severity, finding.Code, finding.Kind, fieldName(finding.Field)}
}

// Headline returns the finding that the title of a result's group is about. Notes make no title.
func Headline(result differ.Result) (differ.Finding, bool) {
	worst := shapeOf(result).worst()
	for _, finding := range result.Findings {
		if traitOf(finding) == worst {
			return finding, true
		}
	}
	return differ.Finding{}, false
}

func fieldName(path string) string {
	if strings.Contains(path, "@") { // the dots in an address pass for steps
		path, _, _ = strings.Cut(path, ".")
	}
	if match := fieldNames().FindStringSubmatch(path); match != nil {
		return match[1]
	}
	return ""
}

func (s shape) key() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q", s.verdict, s.traits))
	return fmt.Sprintf("%x", sum[:6])
}

func (s shape) worst() trait {
	if len(s.traits) == 0 {
		return trait{severity: differ.Note}
	}
	return s.traits[0]
}

func (s shape) compare(other shape) int {
	return s.worst().compare(other.worst())
}

func (t trait) compare(other trait) int {
	return cmp.Or(
		cmp.Compare(rank(severities, t.severity), rank(severities, other.severity)),
		cmp.Compare(rank(codes, t.code), rank(codes, other.code)),
		cmp.Compare(t.order(), other.order()),
	)
}

// order puts what a customer notices before the rows that follow from it. A change of schema follows from nothing.
func (t trait) order() int {
	if t.kind == kinds.DDL || t.kind == kinds.Notify {
		return 0
	}
	return kinds.ReadingOrder(t.kind)
}

// rank puts what the order does not know last.
func rank[T comparable](order []T, value T) int {
	if i := slices.Index(order, value); i >= 0 {
		return i
	}
	return len(order)
}
