package page

import (
	"regexp"
	"strings"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
)

// A trial is all that the page shows of one result.
type trial struct {
	Number   int            `json:"number"`
	Verdict  differ.Verdict `json:"verdict"`
	Message  string         `json:"message,omitempty"`
	Facts    []fact         `json:"facts,omitempty"`
	Findings []finding      `json:"findings,omitempty"`
	Pairs    []pair         `json:"pairs,omitempty"`
	Events   []event        `json:"events,omitempty"`
	Log      string         `json:"log,omitempty"`
	Command  string         `json:"command,omitempty"`
}

type finding struct {
	Code        recorder.Code   `json:"code"`
	Severity    differ.Severity `json:"severity"`
	Message     string          `json:"message"`
	Fingerprint string          `json:"fingerprint"`
}

type event struct {
	Millis  float64       `json:"ms"`
	Wire    recorder.Wire `json:"wire"`
	Summary string        `json:"summary"`
	Outcome string        `json:"outcome,omitempty"`
	Failed  bool          `json:"failed,omitempty"`
	Detail  []fact        `json:"detail,omitempty"`
}

func describeTrial(result differ.Result, manifest recorder.Manifest) trial {
	t := trial{
		Number:  result.Trial,
		Verdict: result.Verdict,
		Pairs:   describePairs(result),
		Log:     result.Log,
		Command: replayCommand(result.Case, manifest),
	}
	if !result.At.IsZero() {
		t.Facts = append(t.Facts, fact{"Picked up", moment(result.At)})
	}
	if result.HandledBy != "" {
		t.Facts = append(t.Facts, fact{"Handled by", result.HandledBy})
	}
	message, input := splitInput(result.Input)
	t.Message, t.Facts = message, append(t.Facts, input...)
	for _, f := range result.Findings {
		t.Findings = append(t.Findings, finding{f.Code, f.Severity, f.Message, f.Fingerprint})
	}
	for _, e := range result.Events {
		t.Events = append(t.Events, event{e.Millis, e.Wire, e.Summary, e.Outcome, e.Failed, factsOf(e.Detail)})
	}
	return t
}

// replayCommand is empty for a run that was compared from files, which has nothing to replay.
func replayCommand(id string, manifest recorder.Manifest) string {
	if manifest.Postgres == "" {
		return ""
	}
	var flags []string
	if manifest.Config != "" {
		flags = []string{"--config", manifest.Config}
	}
	if strings.HasPrefix(id, "-") {
		return "replaydiff case " + shellLine(append(flags, "--", id)...)
	}
	return "replaydiff case " + shellLine(append([]string{id}, flags...)...)
}

var plainWord = regexp.MustCompile(`^[\w@%+:,./-]+$`)

// shellLine quotes words for a POSIX shell.
func shellLine(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
