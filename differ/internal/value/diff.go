package value

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ/internal/assign"
	"github.com/replaydiff/replaydiff/internal/text"
)

// A Difference is a field that does not hold what was wanted.
type Difference struct {
	Path      string
	Want, Got any
	// Further marks a key that only got has.
	Further bool
}

// A Comparison holds the leeway that some paths get. The zero value gives none.
type Comparison struct {
	// Tolerance is how far a number may be off.
	Tolerance map[string]float64
	// Unordered lists may hold their elements in any order.
	Unordered []string
	// Presence fields need only be set.
	Presence []string
	// Cleared are the fields in and under which a wanted null is a value.
	Cleared []string
	// Further, if set, says whether a key inside a field is a difference when only got has it.
	Further func(path string) bool
	// Unrecorded, if set, is told of each value that was passed over because the wanted one is null.
	Unrecorded func(path string)
	// Scalars, if set, has the last word on two scalars. It is told whether they are the same as written.
	Scalars func(path string, want, got any, same bool) bool
}

// Diff returns, by path, the fields that want gives and got does not agree with.
// A null field in want was not recorded, and a list differs as a whole.
func (c Comparison) Diff(want, got map[string]any) []Difference {
	var found []Difference
	for name := range want {
		found = append(found, c.Field(name, want[name], got[name])...)
	}
	slices.SortFunc(found, func(x, y Difference) int { return strings.Compare(x.Path, y.Path) })
	return found
}

// Agrees reports whether got holds all that want gives for the field at path.
func (c Comparison) Agrees(path string, want, got any) bool {
	return len(c.Field(path, want, got)) == 0
}

// Field is like [Comparison.Diff] for the one field at path, in no order.
func (c Comparison) Field(path string, want, got any) []Difference {
	wantObject, wanted := want.(map[string]any)
	gotObject, given := got.(map[string]any)
	switch {
	case want != nil && got != nil && slices.Contains(c.Presence, path):
		return nil
	case wanted && given:
		return c.diffObjects(path, wantObject, gotObject)
	case c.settled(path, want, got):
		return nil
	}
	return []Difference{{Path: path, Want: want, Got: got}}
}

func (c Comparison) diffObjects(path string, want, got map[string]any) (found []Difference) {
	for name := range want {
		found = append(found, c.Field(path+"."+name, want[name], got[name])...)
	}
	if c.Further == nil {
		return found
	}
	for name, v := range got {
		if _, wanted := want[name]; !wanted && v != nil && c.Further(path+"."+name) {
			found = append(found, Difference{Path: path + "." + name, Got: v, Further: true})
		}
	}
	return found
}

// settled reports whether two values agree that are not both objects.
func (c Comparison) settled(path string, want, got any) bool {
	switch want := want.(type) {
	case nil:
		if got == nil || Covers(c.Cleared, path) {
			return got == nil
		}
		if c.Unrecorded != nil {
			c.Unrecorded(path)
		}
		return true
	case map[string]any:
		return got == nil && !Recorded(want)
	case []any:
		got, ok := got.([]any)
		return ok && c.sameList(path, want, got)
	}
	return c.sameScalars(path, want, got)
}

func (c Comparison) sameScalars(path string, want, got any) bool {
	tolerance, tolerant := c.Tolerance[path]
	same := sameScalar(want, got) || tolerant && within(tolerance, want, got)
	if c.Scalars == nil || got == nil {
		return same
	}
	if x, y := embedded(want), embedded(got); x != nil && y != nil {
		c.Cleared, c.Further = []string{path}, func(string) bool { return true }
		return c.Agrees(path, x, y)
	}
	return c.Scalars(path, want, got, same)
}

// embedded returns the object or list that a string holds as JSON, or else nil.
func embedded(v any) (decoded any) {
	s, _ := v.(string)
	if s == "" || s[0] != '{' && s[0] != '[' || !json.Valid([]byte(s)) || text.DecodeJSON([]byte(s), &decoded) != nil {
		return nil
	}
	return decoded
}

func (c Comparison) sameList(path string, want, got []any) bool {
	agree := func(want, got any) bool {
		// A null element is no field: it is a value like any other.
		return (want == nil) == (got == nil) && c.Agrees(path, want, got)
	}
	if slices.EqualFunc(want, got, agree) {
		return true
	}
	if len(want) != len(got) || !slices.Contains(c.Unordered, path) || !assign.Affordable(len(want), len(got)) {
		return false
	}
	matched := assign.Matching(len(want), len(got), func(w, g int) bool { return agree(want[w], got[g]) })
	return !slices.Contains(matched, assign.None)
}

// Covers reports whether path is one of the paths, or lies within one.
func Covers(paths []string, path string) bool {
	return slices.ContainsFunc(paths, func(outer string) bool {
		rest, ok := strings.CutPrefix(path, outer)
		return ok && (rest == "" || rest[0] == '.')
	})
}

// Same reports whether each of two values agrees with the other.
func Same(x, y any) bool {
	var exact Comparison
	return exact.Agrees("", x, y) && exact.Agrees("", y, x)
}

// Map returns a copy of v, which lies at path, with each scalar replaced. JSON within a string is read too.
func Map(path string, v any, replace func(path string, scalar any) any) any {
	switch v := v.(type) {
	case nil:
		return nil
	case map[string]any:
		mapped := make(map[string]any, len(v))
		for name, field := range v {
			mapped[name] = Map(strings.TrimPrefix(path+"."+name, "."), field, replace)
		}
		return mapped
	case []any:
		mapped := make([]any, len(v))
		for i, element := range v {
			mapped[i] = Map(path, element, replace)
		}
		return mapped
	}
	if inner := embedded(v); inner != nil {
		if mapped := Map(path, inner, replace); Canonical(mapped) != Canonical(inner) {
			return mapped
		}
		return v
	}
	return replace(path, v)
}
