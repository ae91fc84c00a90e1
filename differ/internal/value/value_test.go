package value_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/replaydiff/replaydiff/differ/internal/value"
	"github.com/replaydiff/replaydiff/recorder"
)

func object(t *testing.T, text string) map[string]any {
	t.Helper()
	var fields recorder.Fields
	if err := json.Unmarshal([]byte(text), &fields); err != nil {
		t.Fatal(err)
	}
	return fields
}

func TestDiff(t *testing.T) {
	tolerant := value.Comparison{Tolerance: map[string]float64{"a": 0.1}}
	unordered, present := value.Comparison{Unordered: []string{"a"}}, value.Comparison{Presence: []string{"a"}}
	for _, test := range []struct {
		reason, want, got string
		leeway            value.Comparison
		paths             []string
	}{
		{reason: "numbers compare by value", want: `{"a": 47.0, "b": 1e2}`, got: `{"a": 47, "b": "100"}`},
		{reason: "no digit is lost", want: `{"a": 9007199254740993}`, got: `{"a": 9007199254740992}`, paths: []string{"a"}},
		{reason: "two strings compare as text", want: `{"a": "1.0"}`, got: `{"a": "1"}`, paths: []string{"a"}},
		{reason: "a leading zero makes a code", want: `{"a": 7}`, got: `{"a": "007"}`, paths: []string{"a"}},
		{reason: "times compare by instant", want: `{"a": "2026-03-01 12:00:00"}`, got: `{"a": "2026-03-01T13:00:00+01"}`},
		{reason: "null was not recorded", want: `{"a": null, "b": {"c": null}}`, got: `{"a": 1, "d": 2}`},
		{reason: "false is recorded", want: `{"a": false}`, got: `{}`, paths: []string{"a"}},
		{reason: "objects differ by field", want: `{"a": {"c": 1, "b": 1, "d": 1}}`, got: `{"a": {"d": 1}}`, paths: []string{"a.b", "a.c"}},
		{reason: "a list has an order", want: `{"a": [1, 2]}`, got: `{"a": [2, 1]}`, paths: []string{"a"}},
		{reason: "a null element is a value", want: `{"a": [null]}`, got: `{"a": [1]}`, paths: []string{"a"}},
		{
			reason: "a vague element leaves the exact one its partner", leeway: unordered,
			want: `{"a": [{"x": 1}, {"x": 1, "y": 2}]}`, got: `{"a": [{"x": 1, "y": 2}, {"x": 1, "y": 3}]}`,
		},
		{reason: "an element pairs once", leeway: unordered, want: `{"a": [1, 1]}`, got: `{"a": [1, 2]}`, paths: []string{"a"}},
		{reason: "the tolerance is exact at its edge", leeway: tolerant, want: `{"a": 1.0}`, got: `{"a": 1.1}`},
		{reason: "and ends there", leeway: tolerant, want: `{"a": 1.0}`, got: `{"a": 1.1001}`, paths: []string{"a"}},
		{reason: "a huge exponent is not spelled out", leeway: tolerant, want: `{"a": 1}`, got: `{"a": 1e999999999}`, paths: []string{"a"}},
		{reason: "presence takes any value", leeway: present, want: `{"a": 1}`, got: `{"a": 2}`},
		{reason: "but not null", leeway: present, want: `{"a": 1}`, got: `{"a": null}`, paths: []string{"a"}},
	} {
		var paths []string
		for _, d := range test.leeway.Diff(object(t, test.want), object(t, test.got)) {
			paths = append(paths, d.Path)
		}
		if !slices.Equal(paths, test.paths) {
			t.Errorf("%s: differs in %q, want %q", test.reason, paths, test.paths)
		}
	}
}

func TestInteger(t *testing.T) {
	for text, want := range map[json.Number]bool{"4700": true, "4700.00": true, "47e2": true, "47.5": false, "9223372036854775808": false} {
		if n, ok := value.Integer(text); ok != want || ok && n != 4700 {
			t.Errorf("%s gives %d, %t", text, n, ok)
		}
	}
}

func TestAt(t *testing.T) {
	fields := object(t, `{"a.b": "whole", "a": {"b": "nested", "c": null}, "items": [{"sku": "x"}, {}, {"sku": "y"}]}`)
	for path, want := range map[string]any{"a.b": "whole", "items.sku": []any{"x", "y"}, "a.c": nil, "a.d": nil} {
		if diff := cmp.Diff(want, value.At(fields, path)); diff != "" || value.Has(fields, path) != (path != "a.d") {
			t.Errorf("%s: Has is %t\n%s", path, value.Has(fields, path), diff)
		}
	}
}

func TestSortTogether(t *testing.T) {
	for _, test := range []struct{ reason, before, after string }{
		{"rows stay whole", `{"a": [2, 1], "b": ["x", "y"]}`, `{"a": [1, 2], "b": ["y", "x"]}`},
		{"lists of two lengths form no rows", `{"a": [2, 1], "b": ["x"]}`, `{"a": [2, 1], "b": ["x"]}`},
	} {
		fields := object(t, test.before)
		value.SortTogether(fields, []string{"a", "b"})
		if diff := cmp.Diff(object(t, test.after), fields); diff != "" {
			t.Errorf("%s:\n%s", test.reason, diff)
		}
	}
}

// Fingerprints are made from these spellings, so a change would void the decisions in baselines.
func TestSpellings(t *testing.T) {
	fields := object(t, `{"b": [1.50, "2", "02", null], "a": "2026-03-01T13:00:00+01:00"}`)
	if got, want := value.Canonical(fields), `{"a":2026-03-01T12:00:00Z,"b":[1.5,2,"02",<nil>]}`; got != want {
		t.Errorf("Canonical gives %s, want %s", got, want)
	}
	if got, want := value.Timeless(fields), `{"a":time,"b":[1.5,2,"02",<nil>]}`; got != want {
		t.Errorf("Timeless gives %s, want %s", got, want)
	}
}

func TestACloneIsWhatJSONGivesBack(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		scalar := rapid.OneOf(rapid.Int64().AsAny(), rapid.String().AsAny(), rapid.Bool().AsAny(), rapid.Just[any](nil))
		fields := rapid.MapOf(rapid.String(), rapid.OneOf(scalar, rapid.SliceOf(scalar).AsAny())).Draw(r, "fields")
		text, _ := json.Marshal(fields)
		if diff := cmp.Diff(object(t, string(text)), value.Clone(fields)); diff != "" {
			r.Fatal(diff)
		}
	})
}
