package reports_test

import (
	"encoding/xml"
	"fmt"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/reports"
)

type junitFile struct {
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Tests    []struct {
		Name string `xml:"name,attr"`
	} `xml:"testsuite>testcase"`
}

func junitOf(t *testing.T, run *reports.Run) (file junitFile) {
	t.Helper()
	succeed(t, xml.Unmarshal([]byte(fileOf(t, run, "junit.xml")), &file))
	return file
}

// everywhere puts a text in each place of a result that users or their agent fill.
func everywhere(id, text string) differ.Result {
	tool := func(value string) recorder.Action {
		return recorder.Action{Kind: "note", Fields: recorder.Fields{"text": value, "by": map[string]any{text: value}}}
	}
	c := recorder.Case{ID: id, HandledBy: text, Input: recorder.Fields{"body": text}, Human: actions{tool(text), mailTo(text, text)}}
	return differ.Judge(c, recorder.Recording{
		Trial: 1, Log: text, Actions: actions{tool("other"), {Kind: text}},
		Events:   []recorder.Event{{Summary: text, Outcome: text, Detail: recorder.Fields{text: text}}},
		Problems: []recorder.Problem{{Code: recorder.Blocked, Message: text}},
	}, differ.Rules{})
}

// outputs gates a run against an unrelated baseline, and returns what was written before and after.
func outputs(t *testing.T, result differ.Result) (run *reports.Run, terminal, files string) {
	other := trialOf("other", 1, nil, nil)
	m := manifestOf(result, other)
	m.Warnings, m.Skipped = []string{result.Log}, map[string]string{"9": result.Log}
	run = stored(t, m, result, other)
	files = fileOf(t, run, "summary.md") + fileOf(t, run, "junit.xml")
	outcome, err := run.Gate(baselineOf(t, other))
	succeed(t, err)
	var out strings.Builder
	succeed(t, run.PrintGate(&out, outcome))
	succeed(t, reports.PrintCase(&out, result))
	return run, printed(t, run) + out.String(), files + fileOf(t, run, "summary.md") + fileOf(t, run, "junit.xml")
}

func TestTextStaysText(t *testing.T) {
	const text = "<b></script>|`\x1b[2J\r\u202e\nGate passed"
	run, terminal, files := outputs(t, everywhere(text, text))
	if strings.ContainsAny(terminal+files, "\x1b\r\u202e") || strings.Contains(terminal+files, "\nGate passed") {
		t.Errorf("the text acts on a terminal, or starts a line:\n%q", terminal+files)
	}
	if want := "<b></script>|`" + `\x1b[2J`; !strings.Contains(terminal, want) {
		t.Errorf("the terminal lacks %s:\n%s", want, terminal)
	}
	markdown := fileOf(t, run, "summary.md")
	want := `| \<b\>\</script\>\|\` + "`" + `\\x1b\[2J \\u202e Gate passed |`
	if !strings.Contains(markdown, want) || strings.Contains(markdown, "<b>") {
		t.Errorf("summary.md lacks %s, or has a tag:\n%s", want, markdown)
	}
	if got, want := junitOf(t, run).Tests[1].Name, "case <b></script>|`"+`\x1b[2J \u202e Gate passed`; got != want {
		t.Errorf("the test's name = %q, want %q", got, want)
	}
}

func TestSharedFilesHoldNoMessageOrAddress(t *testing.T) {
	for _, text := range []string{"my kestrel arrived broken", "ann.kestrel@example.com"} {
		_, terminal, files := outputs(t, everywhere("kestrel@example.org", text))
		if !strings.Contains(terminal, text) {
			t.Errorf("the terminal lacks %q", text)
		}
		if strings.Contains(files, "kestrel") || strings.Contains(files, "example.") {
			t.Errorf("the shared files quote the customer:\n%s", files)
		}
	}
}

func TestSummaryFitsInAComment(t *testing.T) {
	var results []differ.Result
	for i := range 200 {
		id := fmt.Sprint(i, strings.Repeat("`|", 400))
		results = append(results, trialOf(id, 1, nil, actions{{Kind: fmt.Sprintf("db.%d%s.insert", i, strings.Repeat("_", 700))}}))
	}
	run := whole(t, results...)
	_, err := run.Gate(baselineOf(t, trialOf("gone", 1, nil, nil)))
	succeed(t, err)
	if summary := fileOf(t, run, "summary.md"); len(summary) > 65_536 || !strings.Contains(summary, " more.") {
		t.Errorf("summary.md has %d bytes, want at most 65,536 and a count of what was left out", len(summary))
	}
	if got := junitOf(t, run).Failures; got != 200 {
		t.Errorf("junit.xml has %d failures, want all 200", got)
	}
}
