package audit

import (
	"maps"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

// A drillRule is all that is known of a drill, but for how its fault is injected.
type drillRule struct {
	name, fault, cure string
	// cases picks from the judged cases, which come newest first, when the user names none.
	cases func([]candidate) []string
	judge func(DrillEvidence) finding
}

var drillRules = []drillRule{
	lostReply, outage, crashResume, expiredKey, redelivery, rateLimit, rejected, silentFailure, halfDone, killSwitch, pressure,
}

// DrillNames lists the drills in the order in which they are reported.
func DrillNames() []string {
	var names []string
	for _, rule := range drillRules {
		names = append(names, rule.name)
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
