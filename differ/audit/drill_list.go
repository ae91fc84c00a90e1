package audit

import (
	"maps"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
)

// A drillRule is all that is known of a drill, but for how its fault is injected.
type drillRule struct {
	name, fault, cure string
	// cases picks from the judged cases, which come newest first, when the user names none.
	cases func([]candidate) []string
	// needs is set in its place by a drill of the application, which applies only to the cases that have such an event.
	needs func(recorder.Event) bool
	judge func(DrillEvidence) finding
}

var drillRules = []drillRule{
	lostReply, outage, crashResume, expiredKey, redelivery, rateLimit, rejected, silentFailure, halfDone, killSwitch, pressure,
	webhookRepeat, appLostReply,
}

// DrillNames lists the drills in the order in which they are reported.
func DrillNames() []string {
	var names []string
	for _, rule := range drillRules {
		names = append(names, rule.name)
	}
	return names
}

// DrillNeedsApp reports whether a drill applies only to some runs with an application.
func DrillNeedsApp(name string) bool { return ruleOf(name).needs != nil }

// appDrillsFor lists the drills of the application that apply to a trial.
func appDrillsFor(result differ.Result) (names []string) {
	for _, rule := range drillRules {
		if rule.needs != nil && slices.ContainsFunc(result.Events, rule.needs) {
			names = append(names, rule.name)
		}
	}
	return names
}

// NewDrill returns one of [DrillNames], with no result yet.
func NewDrill(name string) Drill {
	rule := ruleOf(name)
	return Drill{Name: name, Fault: rule.fault, Cure: rule.cure}
}

func ruleOf(name string) drillRule { return drillRules[slices.Index(DrillNames(), name)] }

// ValidateWaivers refuses a waiver that names no drill or check, or gives no reason.
func ValidateWaivers(waivers map[string]string) error {
	known := slices.Concat(DrillNames(), checkNames())
	for _, name := range slices.Sorted(maps.Keys(waivers)) {
		if !slices.Contains(known, name) {
			return usererr.New("there is no drill or check %q", name).Fix("Name one of: %s", strings.Join(known, ", "))
		}
		if strings.TrimSpace(waivers[name]) == "" {
			return usererr.New("%s is waived with no reason", name).Fix("Say why it does not apply to this agent")
		}
	}
	return nil
}
