package value

import (
	"reflect"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/differ/internal/assign"
)

// A Difference is a field that does not hold what was wanted.
type Difference struct {
	Path      string
	Want, Got any
}

// A Comparison holds the leeway that some paths get. The zero value gives none.
type Comparison struct {
	// Tolerance is how far a number may be off.
	Tolerance map[string]float64
	// Unordered lists may hold their elements in any order.
	Unordered []string
	// Presence fields need only be set.
	Presence []string
}

// Diff returns, by path, the fields that want gives and got does not agree with.
// A null field in want was not recorded, and a list differs as a whole.
func (c Comparison) Diff(want, got map[string]any) []Difference {
	var found []Difference
	for name := range want {
		found = append(found, c.diff(name, want[name], got[name])...)
	}
	slices.SortFunc(found, func(x, y Difference) int { return strings.Compare(x.Path, y.Path) })
	return found
}

// Agrees reports whether got holds all that want gives for the field at path.
func (c Comparison) Agrees(path string, want, got any) bool {
	return len(c.diff(path, want, got)) == 0
}

func (c Comparison) diff(path string, want, got any) []Difference {
	if c.settled(path, want, got) {
		return nil
	}
	if !bothObjects(want, got) {
		return []Difference{{path, want, got}}
	}
	walk := &objectWalk{comparison: c, root: path}
	cmp.Equal(want, got, cmp.FilterPath(walk.visit, cmp.Ignore()))
	return walk.found
}

// settled reports whether two values agree, without looking into a pair of objects.
func (c Comparison) settled(path string, want, got any) bool {
	if want == nil || got != nil && slices.Contains(c.Presence, path) {
		return true
	}
	switch want := want.(type) {
	case map[string]any:
		return got == nil && !Recorded(want)
	case []any:
		got, ok := got.([]any)
		return ok && c.sameList(path, want, got)
	}
	tolerance, tolerant := c.Tolerance[path]
	return sameScalar(want, got) || tolerant && within(tolerance, want, got)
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

// An objectWalk lets cmp descend into objects, and decides all else itself.
type objectWalk struct {
	comparison Comparison
	root       string
	found      []Difference
}

func (w *objectWalk) visit(steps cmp.Path) (done bool) {
	if _, ok := steps.Last().(cmp.MapIndex); !ok {
		return false
	}
	path := w.root
	for _, step := range steps {
		if field, ok := step.(cmp.MapIndex); ok {
			path += "." + field.Key().String()
		}
	}
	x, y := steps.Last().Values()
	want, got := held(x), held(y)
	if w.comparison.settled(path, want, got) {
		return true
	}
	if bothObjects(want, got) {
		return false
	}
	w.found = append(w.found, Difference{path, want, got})
	return true
}

func held(v reflect.Value) any {
	if !v.IsValid() {
		return nil
	}
	return v.Interface()
}

func bothObjects(x, y any) bool {
	_, first := x.(map[string]any)
	_, second := y.(map[string]any)
	return first && second
}

// Same reports whether each of two values agrees with the other.
func Same(x, y any) bool {
	var exact Comparison
	return exact.Agrees("", x, y) && exact.Agrees("", y, x)
}
