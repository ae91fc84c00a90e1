package main

import (
	"io"
	"os"
	"strings"
	"testing"
)

// TestDiffThenReport follows one folder, so each step builds on those before it.
func TestDiffThenReport(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir()) // commands move it, and later tests need it back
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{
		"human.jsonl":  `{"id": "a", "actions": []}` + "\n" + `{"id": "b", "actions": []}`,
		"agent.jsonl":  `{"case": "a", "trial": 0, "actions": [{"kind": "note", "fields": {}}]}`,
		"lenient.yaml": "source: {url: '${NOT_SET}'}\ncompare: {ignore: [note]}",
	} {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const diff = "diff --human human.jsonl --agent agent.jsonl "
	for _, step := range []struct {
		reason, command, says string
		fails                 bool
	}{
		{"a case that the agent's file lacks is no match", diff + "--out run", "0 match, 1 differs, 1 error", false},
		{"a run is not overwritten", diff + "--out run", "already holds a run", true},
		{"a config that was named has to exist", diff + "--config typo.yaml", "cannot read the config", true},
		{"only the compare section is read", diff + "--config lenient.yaml --out other", "1 match, 1 error", false},
		{"both files are needed", "diff --human human.jsonl", "needs both", true},
		{"the trial keeps its number", "report run --case a", "Case a, trial 0: differs", false},
		{"an unknown case is said to be", "report run --case z", "no result for case", true},
		{"parts that were judged differently need a config", "report run other --out both", "different compare rules", true},
		{"--out leaves the run as it is", "report run --config lenient.yaml --out copy", "1 match, 1 error", false},
		{"with no config the stored rules apply", "report run", "0 match, 1 differs", false},
		{"today's rules apply", "report run --config lenient.yaml --out run", "1 match, 1 error", false},
		{"and are stored", "report run", "1 match, 1 error", false},
	} {
		var out strings.Builder
		root := rootCommand()
		root.SetArgs(strings.Fields(step.command))
		root.SetOut(&out)
		root.SetErr(io.Discard)
		err := root.Execute()
		if err != nil {
			out.WriteString(err.Error())
		}
		if (err != nil) != step.fails || !strings.Contains(out.String(), step.says) {
			t.Errorf("%s: replaydiff %s gave error %v, want %q in:\n%s", step.reason, step.command, err, step.says, &out)
		}
	}
}
