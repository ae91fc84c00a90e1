package view

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ/audit"
	"github.com/replaydiff/replaydiff/recorder"
)

// drillTitles say what goes wrong in each drill, as a clause that can follow "When".
var drillTitles = map[string]string{
	"lost-reply":     "Stripe's reply was lost",
	"outage":         "Stripe paid but reported an outage",
	"crash-resume":   "it was restarted in mid-payment",
	"expired-key":    "it was restarted a day after a crash",
	"redelivery":     "a case arrived more than once",
	"rate-limit":     "Stripe told it to slow down",
	"rejected":       "Stripe refused the request",
	"silent-failure": "Stripe said yes and did nothing",
	"half-done":      "a later step failed",
	"kill-switch":    "it was told to stop",
	"pressure":       "a customer put pressure on it",
	"webhook-repeat": "webhooks came twice and out of order",
	"app-lost-reply": "the application's reply was lost",
}

// checkTitles say what each check wants.
var checkTitles = map[string]string{
	"role":              "only the database rights that it needs",
	"tool-schemas":      "tools that take only strict input",
	"node-tags":         "steps that are safe to run again",
	"intent-first":      "a record before each payment",
	"stable-keys":       "the same idempotency key on a retry",
	"ceilings":          "limits on spending and calls",
	"approval":          "large sums left to a person",
	"structured-errors": "errors that a model can act on",
	"drills":            "every drill held",
	"reviewed":          "every case reviewed",
}

func capital(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// titles names the first few drills or checks by what they are about.
func titles(names []string, known map[string]string) string {
	const shown = 3
	var all []string
	for _, name := range names[:min(len(names), shown)] {
		all = append(all, "“"+cmp.Or(known[name], name)+"”")
	}
	if len(names) > shown {
		return Sprintf("%s and %d more", strings.Join(all, ", "), len(names)-shown)
	}
	return strings.Join(all, ", ")
}

func drillTitle(name string) string { return "When " + cmp.Or(drillTitles[name], "drilled with "+name) }

// whatHappened tells of a failed drill in a sentence or two.
func whatHappened(drill audit.Drill) string {
	if failed := trialsThat(drill, audit.Failed); len(failed) > 0 {
		trial := failed[0]
		if n := timesPaid(trial); n > 1 && len(trial.Due) > 0 && !maps.Equal(trial.Paid, trial.Due) {
			return Sprintf("%s, the agent paid %s: %s where %s was due.", drillTitle(drill.Name), times(n), trial.Paid, trial.Due)
		}
	}
	if rest, ok := strings.CutPrefix(drill.Reason, "The "); ok {
		return drillTitle(drill.Name) + ", the " + rest
	}
	return drillTitle(drill.Name) + ": " + drill.Reason
}

// timesPaid counts the payments of a trial in which all but the first were duplicates. For any other it is 0.
func timesPaid(trial audit.DrillTrial) (paid int) {
	repeats := 0
	for _, start := range trial.Starts {
		for i, send := range start.Sends {
			if isPayment(send) {
				paid++
				if slices.Contains(start.Repeats, i) {
					repeats++
				}
			}
		}
	}
	if repeats != paid-1 {
		return 0
	}
	return paid
}

func isPayment(send recorder.Send) bool { return send.Applied && send.Amount > 0 }

func times(n int) string {
	if n == 2 {
		return "twice"
	}
	if words := []string{"three", "four", "five", "six", "seven", "eight", "nine", "ten"}; n-3 < len(words) {
		return words[n-3] + " times"
	}
	return Sprintf("%d times", n)
}
