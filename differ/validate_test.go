package differ_test

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/replaydiff/replaydiff/differ"
)

func TestValidate(t *testing.T) {
	for _, test := range []struct{ reason, compare, path string }{
		{"an empty pattern names nothing", `ignore: [""]`, "ignore"},
		{"a hand-off is never extra, so it must not pay", `handoff: [refund]`, "handoff"},
		{"also where a rule makes it money", `{handoff: [pay], kinds: {pay: {money: true}}}`, "handoff"},
		{"hand-offs are no patterns", `handoff: ["*"]`, "handoff"},
		{"a name is no code", `languages: [dutch]`, "languages"},
		{"kinds are no patterns", `kinds: {"db.*": {}}`, "kinds.db.*"},
		{"an empty key names nothing", `kinds: {k: {key: [""]}}`, "kinds.k.key"},
		{"an ignored key would match any target", `kinds: {k: {key: [a], ignore: [a]}}`, "kinds.k.ignore"},
		{"a number names no list", `kinds: {k: {unordered: [1]}}`, "kinds.k.unordered"},
		{"a list has one order", `kinds: {k: {unordered: [a, [a, b]]}}`, "kinds.k.unordered"},
		{"a distance is not negative", `kinds: {k: {tolerance: {a: -1}}}`, "kinds.k.tolerance.a"},
		{"an endless one would match anything", `kinds: {k: {tolerance: {a: .inf}}}`, "kinds.k.tolerance.a"},
		{"so would an empty expression", `kinds: {k: {mentions: {a: ""}}}`, "kinds.k.mentions.a"},
		{"a broken one would be skipped", `kinds: {k: {mentions: {a: "("}}}`, "kinds.k.mentions.a"},
	} {
		var rules differ.Rules
		if err := yaml.Unmarshal([]byte(test.compare), &rules); err != nil {
			t.Fatal(err)
		}
		err := rules.Validate()
		if err == nil || !strings.HasPrefix(err.Error(), "compare."+test.path+": ") || !strings.Contains(err.Error(), ".\n") {
			t.Errorf("%s: got %v, want a cause and a remedy for compare.%s", test.reason, err, test.path)
		}
	}
	if (differ.Rules{Previews: []string{"refund"}}).Validate() == nil {
		t.Error("a refund passes for a preview, so it would never be extra")
	}
}
