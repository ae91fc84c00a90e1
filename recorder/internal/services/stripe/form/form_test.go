package form

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type hash = map[string]any

func TestParse(t *testing.T) {
	for _, c := range []struct {
		reason, encoded string
		want            hash
	}{
		{"a space comes as + or %20", "a=x+y&b=x%20y&c=", hash{"a": "x y", "b": "x y", "c": ""}},
		{"brackets nest, escaped or not", "m[a]=1&m%5Bb%5D=2", hash{"m": hash{"a": "1", "b": "2"}}},
		{"empty brackets append", "e[]=a&e[]=b", hash{"e": hash{"0": "a", "1": "b"}}},
		{"appending overwrites no numbered item", "e[1]=a&e[]=b", hash{"e": hash{"1": "a", "2": "b"}}},
		{
			"an item ends when a key repeats", "l[][a]=1&l[][b]=2&l[][a]=3",
			hash{"l": hash{"0": hash{"a": "1", "b": "2"}, "1": hash{"a": "3"}}},
		},
	} {
		got, err := Parse(c.encoded)
		if diff := cmp.Diff(c.want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", c.reason, err, diff)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for encoded, want := range map[string]string{
		"a=1&a[b]=2":                          "both as a value and as a hash",
		"a[b]=2&a=1":                          "both as a value and as a hash",
		"a[b=1":                               "do not pair up",
		"a[b]c=1":                             "do not pair up",
		"[a]=1":                               "no name",
		"a=%zz":                               "invalid URL escape",
		"a=%00":                               "not UTF-8",
		"a=%ff":                               "not UTF-8",
		"a" + strings.Repeat("[b]", MaxDepth): "deep",
		strings.Repeat("a[]=1&", MaxPairs+1):  "more than 2000",
	} {
		if _, err := Parse(encoded); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", encoded, err, want)
		}
	}
}

func TestList(t *testing.T) {
	got, _ := List(hash{"10": "c", "2": "b", "0": "a"})
	if diff := cmp.Diff([]any{"a", "b", "c"}, got); diff != "" {
		t.Error(diff)
	}
	for _, key := range []string{"x", "-1", "01", "1001", "99999999999999999999"} {
		if _, ok := List(hash{key: "a"}); ok {
			t.Errorf("%q was taken for an index", key)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"a[0][b]=1&a[][b]=2", "e[999999999]=x", "e[1000]=x&e[]=y", "a[][][]=1&a[][][]=2", "a" + strings.Repeat("[]", MaxDepth), "%5B=]",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, encoded string) {
		tree, err := Parse(encoded)
		if err != nil {
			return
		}
		if values, pairs := countValues(t, tree, 1), strings.Count(encoded, "&")+1; values > min(pairs, MaxPairs) {
			t.Errorf("%d values from %d pairs", values, pairs)
		}
	})
}

func countValues(t *testing.T, node hash, depth int) (count int) {
	if depth > MaxDepth {
		t.Fatalf("nested %d deep", depth)
	}
	if items, ok := List(node); ok && (len(items) != len(node) || len(items) > MaxIndex+1) {
		t.Fatalf("%d items from %d keys", len(items), len(node))
	}
	for _, value := range node {
		switch value := value.(type) {
		case hash:
			count += countValues(t, value, depth+1)
		case string:
			count++
		default:
			t.Fatalf("a value of type %T", value)
		}
	}
	return count
}
