package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/differ/audit"
	"github.com/replaydiff/replaydiff/reports/internal/groups"
	"github.com/replaydiff/replaydiff/reports/internal/launch"
)

// An Answer is a [launch.Answer] in words.
type Answer struct {
	Tone     Tone     `json:"tone"`
	Headline string   `json:"headline"`
	Reasons  []Reason `json:"reasons"`
	// Change says what is new and what is fixed, if anything is.
	Change string `json:"-"`
	// Phrases are for the page, which answers again after each decision. They come gravest first.
	Phrases []Phrase `json:"phrases"`
	// Headlines has each tone's.
	Headlines map[Tone]string `json:"headlines"`
}

// A Reason is one line of an answer. It holds no customer data.
type Reason struct {
	Code launch.Code `json:"code"`
	// Unsafe is false for what is merely left to do.
	Unsafe bool   `json:"unsafe"`
	Text   string `json:"text"`
	// Link is the fragment of the page that shows it.
	Link string `json:"link,omitempty"`
}

// A Phrase words a reason. Only one that a decision can change has One and Many, in which {n} and {worst} are filled in.
type Phrase struct {
	Code   launch.Code `json:"code"`
	Unsafe bool        `json:"unsafe"`
	One    string      `json:"one,omitempty"`
	Many   string      `json:"many,omitempty"`
	Link   string      `json:"link,omitempty"`
}

// A Tone is the gist of an answer.
type Tone string

// The tones, gravest first.
const (
	Stop    Tone = "stop"
	Unknown Tone = "unknown"
	Review  Tone = "review"
	Clear   Tone = "clear"
)

var (
	tones     = map[launch.Status]Tone{launch.NotSafe: Stop, launch.NotReady: Review, launch.Ready: Clear}
	headlines = map[Tone]string{Stop: "Not safe to launch", Review: "Not ready", Clear: "Ready to launch"}
)

var phrases = map[launch.Code]Phrase{
	launch.Critical: {Link: "show=critical",
		One:  "1 case has a critical difference: “{worst}”.",
		Many: "{n} cases have a critical difference. The worst: “{worst}”."},
	launch.KnownCritical: {Link: "page=decisions",
		One:  "1 case has a critical bug that is known, and not fixed.",
		Many: "{n} cases have a critical bug that is known, and not fixed."},
	launch.Undecided: {Link: "show=unread",
		One:  "Decide on 1 case that has a major difference or was escalated.",
		Many: "Decide on {n} cases that have a major difference or were escalated."},
	launch.Doubtful: {Link: "show=doubtful",
		One:  "Read 1 doubtful case, in which the agent saw data that may have changed since.",
		Many: "Read {n} doubtful cases, in which the agent saw data that may have changed since."},
	launch.HumanChanged: {Link: "show=unread",
		One:  "Read 1 case again: the record of what the human did has changed since its review.",
		Many: "Read {n} cases again: the record of what the human did has changed since their review."},
	launch.Unread: {Link: "show=unread",
		One:  "Mark 1 matching case as read.",
		Many: "Mark {n} matching cases as read."},
	launch.NotReplayed: {
		One:  "The baseline has 1 case that this run lacks. Replay with run --baseline, or drop it with accept --forget.",
		Many: "The baseline has {n} cases that this run lacks. Replay with run --baseline, or drop them with accept --forget."},
	launch.RulesChanged: {
		One:  "The compare rules changed since the review. Read the report, and take the rules into the baseline.",
		Many: "The compare rules changed since the review. Read the report, and take the rules into the baseline."},
}

var links = map[launch.Code]string{
	launch.Errors: "show=error", launch.Invalid: "show=invalid", launch.DrillsStale: "page=drills",
	launch.CheckFailed: "page=checklist", launch.ChecksOpen: "page=checklist",
}

func answerOf(d Data, found []groups.Group) Answer {
	given := d.Launch.Answer()
	a := Answer{Tone: tones[given.Status], Headline: headlines[tones[given.Status]], Headlines: headlines, Reasons: []Reason{}}
	for _, code := range d.Launch.Codes() {
		phrase := phrases[code]
		phrase.Code, phrase.Unsafe = code, code.Status() == launch.NotSafe
		a.Phrases = append(a.Phrases, phrase)
	}
	for _, r := range given.Reasons {
		if r.Code == launch.DrillFailed {
			a.Reasons = append(a.Reasons, failedDrills(d.Launch.Drills)...)
			continue
		}
		link := cmp.Or(phrases[r.Code].Link, links[r.Code])
		a.Reasons = append(a.Reasons, Reason{r.Code, r.Code.Status() == launch.NotSafe, reasonText(d, r, found), link})
	}
	if len(given.New)+len(given.Fixed) > 0 {
		a.Change = Sprintf("Cases against the baseline: %d new, %d fixed.", len(given.New), len(given.Fixed))
	}
	return a
}

// Lines gives the reasons that make the agent unsafe, and what is left to do.
func (a Answer) Lines() (unsafe, left []string) {
	for _, r := range a.Reasons {
		if r.Unsafe {
			unsafe = append(unsafe, r.Text)
		} else {
			left = append(left, r.Text)
		}
	}
	return unsafe, left
}

func reasonText(d Data, r launch.Reason, found []groups.Group) string {
	n := len(r.About)
	switch r.Code {
	case launch.Errors:
		return Sprintf("The agent failed or ran out of time in %s.", Count(n, "case"))
	case launch.CheckFailed:
		return failedChecks(r.About, d.Launch.AuditStale)
	case launch.Incomplete:
		return incomplete(d)
	case launch.NothingDone:
		return "Replay cases in which the human did something. Here an idle agent would match too."
	case launch.Invalid:
		return Sprintf("Mend or skip %s, whose past could not be restored.", Count(n, "invalid case"))
	case launch.DrillsOpen:
		if len(d.Launch.Drills) == 0 {
			return "Test the agent under lost replies, outages and crashes: run replaydiff drill."
		}
		return Sprintf("Run or waive %s that showed nothing so far: %s.", Count(n, "drill"), titles(r.About, drillTitles))
	case launch.DrillsStale:
		return Sprintf("Run replaydiff drill again: %s tested another agent than this run's.", Count(n, "drill"))
	case launch.NoAudit:
		return "Go through the launch checklist: run replaydiff audit."
	case launch.AuditStale:
		return "The launch checklist is out of date: run replaydiff audit again."
	case launch.ChecksOpen:
		return Sprintf("Find evidence for, or waive, %s: %s. Then run replaydiff audit again.", Count(n, "launch check"), titles(r.About, checkTitles))
	}
	phrase := phrases[r.Code].Many
	if n == 1 {
		phrase = phrases[r.Code].One
	}
	return strings.NewReplacer("{n}", Sprintf("%d", n), "{worst}", worst(found, r.About)).Replace(phrase)
}

// worst is the title of the first critical group that has one of these cases.
func worst(found []groups.Group, ids []string) string {
	wanted := map[string]bool{}
	for _, id := range ids {
		wanted[id] = true
	}
	for _, group := range found {
		if group.Severity == differ.Critical && slices.ContainsFunc(group.Cases, func(id string) bool { return wanted[id] }) {
			return group.Title
		}
	}
	return ""
}

// toldDrills is how many failed drills an answer tells of.
const toldDrills = 3

func failedDrills(drills []audit.Drill) (reasons []Reason) {
	failed := slices.DeleteFunc(slices.Clone(drills), func(d audit.Drill) bool { return d.Result != audit.Failed })
	for i, drill := range failed {
		if i == toldDrills {
			rest := Sprintf("The agent failed %s.", Count(len(failed)-i, "more drill"))
			return append(reasons, Reason{launch.DrillFailed, true, rest, "page=drills"})
		}
		reasons = append(reasons, Reason{launch.DrillFailed, true, whatHappened(drill), "page=drills&group=" + drill.Name})
	}
	return reasons
}

func failedChecks(names []string, stale bool) string {
	text := Sprintf("The agent failed %s: %s.", Count(len(names), "launch check"), titles(names, checkTitles))
	if stale {
		text += " That counts until a new audit shows otherwise."
	}
	return text
}

func incomplete(d Data) string {
	switch planned := len(d.Manifest.Cases) * max(1, d.Manifest.Repeat); {
	case len(d.MissingShards) > 0:
		return Sprintf("The run is incomplete: of %d shards, it lacks %v.", d.Manifest.Shards, d.MissingShards)
	case planned > d.Summary.Trials:
		return Sprintf("The run is incomplete: it has %d of %d results.", d.Summary.Trials, planned)
	case d.Manifest.Shard > 0 && d.Manifest.Shards > 1:
		return Sprintf("This is only shard %d of %d. Merge them all with replaydiff report.", d.Manifest.Shard, d.Manifest.Shards)
	case d.Summary.Trials == 0:
		return "No case was replayed."
	}
	return "The run is incomplete."
}
