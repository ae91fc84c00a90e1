package reports_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/reports"
)

func overwrite(t *testing.T, run *reports.Run, name, content string) {
	t.Helper()
	succeed(t, os.WriteFile(filepath.Join(run.Dir, name), []byte(content), 0o600))
}

func TestACutLastLineCostsOnlyItsResult(t *testing.T) {
	run := whole(t, trialOf("1", 1, nil, nil), trialOf("2", 1, nil, nil))
	results := fileOf(t, run, "results.jsonl")
	overwrite(t, run, "results.jsonl", results[:len(results)-20])
	succeed(t, run.Rejudge(run.Rules))
	if got := reopened(t, run.Dir); got.Summary.Trials != 1 || got.Complete {
		t.Errorf("%d trials, complete = %t; want one, of an incomplete run", got.Summary.Trials, got.Complete)
	}
}

func TestOpenRefusesWhatItCannotRead(t *testing.T) {
	run := whole(t, trialOf("1", 1, nil, nil))
	for content, says := range map[string]string{
		`{"format": 2, "summary": []}`: "Upgrade replaydiff",
		`{"format": 1, "compl`:         "is damaged",
		`{"name": "another tool's"}`:   "not replaydiff's",
	} {
		overwrite(t, run, "run.json", content)
		_, err := reports.Open(run.Dir)
		refused(t, err, says)
	}
	_, err := reports.Open(t.TempDir())
	refused(t, err, "is not a run folder")
}

func TestARunFolderIsPrivate(t *testing.T) {
	run := whole(t, shopResults()...)
	succeed(t, run.Rejudge(run.Rules))
	for name, want := range map[string]os.FileMode{
		".": 0o700, "run.json": 0o600, "results.jsonl": 0o600, "report.html": 0o600, "summary.md": 0o600, "junit.xml": 0o600,
	} {
		info, err := os.Stat(filepath.Join(run.Dir, name))
		succeed(t, err)
		if info.Mode().Perm() != want {
			t.Errorf("%s has mode %o, want %o", name, info.Mode().Perm(), want)
		}
	}
	if got := fileOf(t, run, ".gitignore"); got != "*\n" {
		t.Errorf(".gitignore = %q, want it to ignore everything", got)
	}
}

func TestAFolderInUseKeepsItsOwnFilesInGit(t *testing.T) {
	dir := t.TempDir()
	succeed(t, os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("bin"), 0o644))
	run, err := begin(t, dir, manifestOf()).Finish()
	succeed(t, err)
	const want = "bin\n/run.json\n/results.jsonl\n/report.html\n/summary.md\n/junit.xml\n/drills.json\n/audit.json\n/review.json\n"
	if got := fileOf(t, run, ".gitignore"); got != want {
		t.Errorf(".gitignore = %q, want %q", got, want)
	}
	refused(t, reports.CheckFree(dir), "already holds a run")
}

func TestAnIncompleteRunIsNeverGreen(t *testing.T) {
	paid := actions{refundOf("ann", "4700")}
	first, second := trialOf("1", 1, paid, paid), trialOf("2", 1, paid, paid)
	for reason, results := range map[string][]differ.Result{
		"a case is missing":                      {first},
		"a result twice does not make up for it": {first, first},
	} {
		run := stored(t, manifestOf(first, second), results...)
		if run.Complete || junitOf(t, run).Errors != 2 {
			t.Errorf("%s: complete = %t, want errors for the run and the case in:\n%s", reason, run.Complete, fileOf(t, run, "junit.xml"))
		}
		for _, output := range []string{printed(t, run), fileOf(t, run, "summary.md")} {
			if title, _, _ := strings.Cut(output, "\n"); !strings.HasSuffix(title, "Not ready") {
				t.Errorf("%s: the title is %q", reason, title)
			}
		}
	}
}

func TestAGateThatCannotJudgeIsNeverGreen(t *testing.T) {
	run := whole(t, trialOf("1", 1, nil, nil))
	_, err := run.Gate(nil)
	succeed(t, err)
	if summary := fileOf(t, run, "summary.md"); !strings.HasPrefix(summary, "## replaydiff: The gate cannot judge") || junitOf(t, run).Errors != 1 {
		t.Errorf("want an error in junit.xml, and the summary to lead with it:\n%s", summary)
	}
}
