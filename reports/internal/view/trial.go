package view

import (
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
)

// A Trial is all that is shown of one result.
type Trial struct {
	Number   int            `json:"number"`
	Verdict  differ.Verdict `json:"verdict"`
	Message  string         `json:"message,omitempty"`
	Thread   *Thread        `json:"thread,omitempty"`
	Facts    []Fact         `json:"facts,omitempty"`
	Findings []Finding      `json:"findings,omitempty"`
	Doubts   []Doubt        `json:"doubts,omitempty"`
	Pairs    []Pair         `json:"pairs,omitempty"`
	Unjudged []string       `json:"unjudged,omitempty"`
	Events   []Event        `json:"events,omitempty"`
	Log      string         `json:"log,omitempty"`
	Command  string         `json:"command,omitempty"`
}

// A Finding is one difference. Its message may quote customer data.
type Finding struct {
	Code        recorder.Code   `json:"code"`
	Severity    differ.Severity `json:"severity"`
	Message     string          `json:"message"`
	Fingerprint string          `json:"fingerprint"`
	// Hints are what may explain it.
	Hints []string `json:"hints,omitempty"`
}

// DescribeTrial turns every value of a result into text.
func DescribeTrial(result differ.Result, manifest recorder.Manifest) Trial {
	t := Trial{
		Number:   result.Trial,
		Verdict:  result.Verdict,
		Thread:   describeThread(result),
		Pairs:    describePairs(result),
		Doubts:   describeDoubts(result),
		Unjudged: describeUnjudged(result.Unjudged),
		Log:      result.Log,
		Command:  ReplayCommand(result.Case, manifest),
	}
	if !result.At.IsZero() {
		t.Facts = append(t.Facts, Fact{"Picked up", moment(result.At)})
	}
	if result.HandledBy != "" {
		t.Facts = append(t.Facts, Fact{"Handled by", result.HandledBy})
	}
	if result.Usage.Tokens > 0 {
		t.Facts = append(t.Facts, Fact{"Tokens", Sprintf("%d", result.Usage.Tokens)})
	}
	message, input := SplitInput(result.Input)
	t.Message, t.Facts = message, append(t.Facts, input...)
	for i, f := range result.Findings {
		t.Findings = append(t.Findings, Finding{f.Code, f.Severity, f.Message, f.Fingerprint, undelivered(result, i)})
	}
	t.Events = describeTimeline(result.Events)
	return t
}

// describeUnjudged gives the fields of one kind that the history lacks one sentence, to keep the list short.
func describeUnjudged(all []recorder.Unjudged) (sentences []string) {
	lacking := map[string][]string{}
	for _, u := range all {
		if u.Reason == differ.NotRecorded && !u.Observed {
			lacking[u.Kind] = append(lacking[u.Kind], u.Field)
		}
	}
	for _, u := range all {
		sentence := u.Message
		if fields := lacking[u.Kind]; u.Reason == differ.NotRecorded && !u.Observed && len(fields) > 1 {
			sentence = Sprintf("The history does not give these fields of %s, so they were not compared: %s.", u.Kind, List(fields))
		}
		if !slices.Contains(sentences, sentence) {
			sentences = append(sentences, sentence)
		}
	}
	return sentences
}

// ReplayCommand is empty for a run that was compared from files, which has nothing to replay.
func ReplayCommand(id string, manifest recorder.Manifest) string {
	if manifest.Postgres == "" {
		return ""
	}
	var flags []string
	if manifest.Config != "" {
		flags = []string{"--config", manifest.Config}
	}
	if manifest.SnapshotDir != "" {
		flags = append(flags, "--snapshot", manifest.SnapshotDir)
	}
	if strings.HasPrefix(id, "-") {
		return "replaydiff case " + text.ShellLine(append(flags, "--", id)...)
	}
	return "replaydiff case " + text.ShellLine(append([]string{id}, flags...)...)
}
