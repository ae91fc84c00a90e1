package reports_test

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/testenv/browsertest"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/reports"
)

// versionRun stores a run in which the agent answers each case with a reply and a refund. The person refunded EUR 47.00.
func versionRun(t testing.TB, reply string, amounts map[string]int) *reports.Run {
	t.Helper()
	actions := func(amount int, body string) []recorder.Action {
		return []recorder.Action{
			{Kind: "refund", Fields: recorder.Fields{"charge": "ch_1", "amount": amount, "currency": "eur"}},
			{Kind: "email", Fields: recorder.Fields{"to": []any{"ann@example.com"}, "body": body, "language": "en"}},
		}
	}
	w, err := reports.Create(t.TempDir(), recorder.Manifest{Repeat: 1}, differ.Rules{})
	if err != nil {
		t.Fatal(err)
	}
	for id, amount := range amounts {
		input := recorder.Fields{"body": "iPhone وصل مكسورا اليوم\nPlease help."}
		c := recorder.Case{ID: id, Input: input, Human: actions(4700, "We are sorry.")}
		rec := recorder.Recording{Trial: 1, Actions: actions(amount, reply), Millis: 250, Usage: recorder.Usage{Tokens: int64(len(reply))}}
		if err := w.Add(differ.Judge(c, rec, differ.Rules{})); err != nil {
			t.Fatal(err)
		}
	}
	run, err := w.Finish()
	if err != nil {
		t.Fatal(err)
	}
	return run
}

// compareRuns returns the comparison's folder, and what it printed.
func compareRuns(t testing.TB, before, after *reports.Run) (dir, printed string) {
	t.Helper()
	var out strings.Builder
	dir = t.TempDir()
	if err := reports.Compare(&out, dir, before, after); err != nil {
		t.Fatal(err)
	}
	return dir, out.String()
}

func readComparison(t *testing.T, dir string) (file map[string]any) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, "compare.json"))
	if err == nil {
		err = json.Unmarshal(data, &file)
	}
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// keptIn leaves out of got the keys that the frozen value lacks, since fields may be added. A title may be reworded.
func keptIn(frozen, got any) any {
	switch got := got.(type) {
	case map[string]any:
		kept := map[string]any{}
		object, _ := frozen.(map[string]any)
		for key, value := range object {
			if kept[key] = keptIn(value, got[key]); key == "title" && got[key] != nil {
				kept[key] = value
			}
		}
		return kept
	case []any:
		list, _ := frozen.([]any)
		for i := range min(len(list), len(got)) {
			got[i] = keptIn(list[i], got[i])
		}
	}
	return got
}

// testdata/compare1 is never rewritten: programs read these fields.
func TestCompareJSONKeepsItsFirstFormat(t *testing.T) {
	before := versionRun(t, "Sorry.", map[string]int{"1": 5000, "2": 4700, "3": 4700, "4": 4700})
	after := versionRun(t, "So sorry.", map[string]int{"1": 4700, "2": 700, "3": 4700, "5": 4700})
	frozen, dir := readComparison(t, "testdata/compare1"), t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/compare1")); err != nil {
		t.Fatal(err)
	}
	if err := reports.Compare(io.Discard, dir, before, after); err != nil {
		t.Fatalf("a stored comparison was not known as one: %v", err)
	}
	got := readComparison(t, dir)
	for side, run := range map[string]*reports.Run{"before": before, "after": after} {
		stored, _ := frozen[side].(map[string]any)
		stored["dir"], stored["started_at"] = run.Dir, run.StartedAt.Format(time.RFC3339Nano)
	}
	if diff := cmp.Diff(any(frozen), keptIn(frozen, got)); diff != "" {
		t.Error(diff)
	}
}

func TestCompareTakesARunOfTheFirstRelease(t *testing.T) {
	before, err := reports.Open("../testdata/format1/run")
	if err != nil {
		t.Fatal(err)
	}
	// The same agent, as it would be stored today.
	w, err := reports.Create(t.TempDir(), before.Manifest, before.Rules)
	if err != nil {
		t.Fatal(err)
	}
	for result, err := range before.Results() {
		if result.Started = before.StartedAt; err != nil || w.Add(differ.Rejudge(result, before.Rules)) != nil {
			t.Fatal("copy the run:", err)
		}
	}
	after, err := w.Finish()
	if err != nil {
		t.Fatal(err)
	}
	_, printed := compareRuns(t, before, after)
	for _, want := range []string{"3 stayed the same", "first release", "Still different: 1 case"} {
		if !strings.Contains(printed, want) {
			t.Errorf("lacks %q:\n%s", want, printed)
		}
	}
}

func manyAmounts(cases, amount int) map[string]int {
	amounts := map[string]int{}
	for i := range cases {
		amounts[fmt.Sprint("t", i)] = amount
	}
	return amounts
}

func TestComparePageNamesEveryCaseAndShowsSome(t *testing.T) {
	dir, _ := compareRuns(t, versionRun(t, "Sorry.", manyAmounts(210, 4700)), versionRun(t, "Sorry.", manyAmounts(210, 1)))
	page, err := os.ReadFile(filepath.Join(dir, "report.html"))
	if err != nil {
		t.Fatal(err)
	}
	if shown, named := strings.Count(string(page), `class="case"`), strings.Count(string(page), "<li><bdi>t"); shown != 200 || named != 10 {
		t.Errorf("shows %d cases, and names %d", shown, named)
	}
}

func TestComparePageInABrowser(t *testing.T) {
	const id, markup = `</summary><img src=x>`, `<script>alert(1)</script>`
	before := versionRun(t, "We are sorry.", map[string]int{id: 4700, "2": 5000})
	after := versionRun(t, "We are glad. "+markup, map[string]int{id: 9000, "2": 4700})
	dir, _ := compareRuns(t, before, after)
	tab := browsertest.New(t)
	tab.Open(browsertest.FileURL(filepath.Join(dir, "report.html")))
	for selector, want := range map[string][]string{
		"h1":                                 {"1 case regressed, 1 fixed"},
		"#regressed .case[open] strong":      {"Case " + id},
		"#regressed .replies .text":          {"We are sorry.", "We are glad. " + markup, "We are sorry."},
		"#fixed blockquote .text:dir(rtl)":   {"iPhone وصل مكسورا اليوم"},
		"#fixed blockquote .text:dir(ltr)":   {"Please help."},
		".figures tr:nth-child(4) td":        {"EUR 3.00", "EUR 43.00", "+EUR 40.00"},
		"#regressed .findings td:last-child": {"yes"},
		"script, img":                        {},
	} {
		if got := tab.Texts(selector); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", selector, got, want)
		}
	}
	backgrounds := map[string]bool{}
	for _, scheme := range []string{"light", "dark"} {
		tab.Emulate(400, 800, scheme)
		backgrounds[browsertest.Eval[string](tab, "getComputedStyle(document.body).backgroundColor")] = true
	}
	if len(backgrounds) != 2 || browsertest.Eval[bool](tab, "document.documentElement.scrollWidth > innerWidth") {
		t.Errorf("the page is too wide for a phone, or its backgrounds are %v", backgrounds)
	}
}

func BenchmarkCompare(b *testing.B) {
	for _, cases := range []int{1000, 10000} {
		b.Run(fmt.Sprint(cases), func(b *testing.B) {
			before, after := versionRun(b, "Sorry.", manyAmounts(cases, 4700)), versionRun(b, "So sorry.", manyAmounts(cases, 1))
			for b.Loop() {
				compareRuns(b, before, after)
			}
		})
	}
}
