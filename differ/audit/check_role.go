package audit

import (
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
)

var roleCheck = checkRule{
	name:  "role",
	asks:  "Nothing was denied, no statement hit a timeout, and every write grant was used.",
	ofRun: true, ofTimeline: true,
	begin: func(q *inquiry) inspector {
		return &roleInspector{inquiry: q, uses: map[grantKey]*grantUse{}, cases: map[string]bool{}}
	},
}

type roleInspector struct {
	*inquiry
	uses   map[grantKey]*grantUse
	cases  map[string]bool
	denied bool
}

func (r *roleInspector) see(result differ.Result) {
	r.cases[result.Case] = true
	for _, problem := range result.Problems {
		if problem.Code == recorder.Denied && !recorder.IsApp(problem.Actor) { // the application has roles of its own
			r.denied = true
			r.fail(sighting{id: result.Case, quote: deniedStatement(result, problem)}, problem.Message, "Postgres denied the role: %s.", problem.Subject)
		}
	}
	for _, event := range result.Events {
		if limit := timeoutOf(event); limit != "" && !recorder.IsApp(event.Actor) {
			r.fail(sighting{id: result.Case, quote: event.Summary},
				"Make the statement faster or its transaction shorter, or raise the timeout in role.settings.", "A statement hit %s.", limit)
		}
	}
	r.addUses(result)
}

func (r *roleInspector) addUses(result differ.Result) {
	for _, use := range result.Uses {
		key := grantKey{use.Privilege, use.Object}
		if r.uses[key] == nil {
			r.uses[key] = &grantUse{}
		}
		r.uses[key].add(use, result)
	}
}

// deniedStatement prefers the denial whose error names the problem's object.
func deniedStatement(result differ.Result, problem recorder.Problem) (statement string) {
	object := problem.Subject[strings.LastIndex(problem.Subject, " ")+1:]
	for _, event := range slices.Backward(result.Events) {
		if event.Detail["sqlstate"] == "42501" && !recorder.IsApp(event.Actor) && (statement == "" || strings.Contains(event.Outcome, object)) {
			statement = event.Summary
		}
	}
	return statement
}

// timeoutOf tells a timeout from a cancel request and from NOWAIT, which have the same codes.
// Only Postgres's own message does that.
func timeoutOf(event recorder.Event) string {
	switch code := event.Detail["sqlstate"]; {
	case code == "57014" && !strings.Contains(event.Outcome, "user request") && !strings.HasPrefix(event.Outcome, "COPY"):
		return "statement_timeout"
	case code == "55P03" && !strings.Contains(event.Outcome, "could not obtain"):
		return "lock_timeout"
	case code == "25P03":
		return "idle_in_transaction_session_timeout"
	case code == "25P04":
		return "transaction_timeout"
	}
	return ""
}

func (r *roleInspector) conclude() {
	if !r.watched() {
		return
	}
	role := r.Manifest.Role
	if role == nil || len(r.cases) == 0 {
		r.doubt(sighting{}, "Replay the cases with replaydiff run.", "The run does not say which grants were used.")
		return
	}
	for _, drill := range r.Drills { // recovery after a fault may need more than a clean replay
		for _, trial := range drill.Trials {
			r.addUses(differ.Result{Case: trial.Case, Uses: trial.Uses})
		}
	}
	for _, grant := range role.Grants {
		key := grantKey{grant.Privilege, grant.Object}
		if r.uses[key] == nil && r.ledgerNeeds(grant) {
			r.uses[key] = &grantUse{unsure: "the ledger"}
			r.remark(sighting{}, "The grant %s on %s was not used. role.sql keeps it, as intent-first asks the agent to use that ledger.",
				grant.Privilege, grant.Object)
		} else if grant.Schema != "" {
			r.judge(grant, r.uses[key])
		}
	}
	for _, name := range timeouts {
		if isOff(settingOf(role, name)) {
			r.fail(sighting{}, "Give both timeouts a value above 0 in role.settings, and replay.", "%s was off, so no statement could hit it.", name)
		}
	}
	r.sumUp("In %s nothing was denied or timed out, and no write grant went unused.", text.Count(len(r.cases), "case"))
	r.roleSQL = r.script()
}

// ledgerNeeds reports whether the agent will need a grant once it passes intent-first.
func (r *roleInspector) ledgerNeeds(grant recorder.Grant) bool {
	isLedger := slices.ContainsFunc(r.Project.Ledger, func(table string) bool { return plainTable(table) == plainTable(grant.Object) })
	return isLedger && grant.Privilege != "delete" && r.Project.Waive[intentFirstCheck.name] == ""
}

func (r *roleInspector) judge(grant recorder.Grant, use *grantUse) {
	name := grant.Privilege + " on " + grant.Object
	switch writes := isWrite(grant); {
	case use == nil && writes && !r.partial && !r.denied:
		r.fail(sighting{}, "Take the unused write grants out of the config's role, or replay cases that need them.", "The grant %s was never used.", name)
	case use == nil:
		r.remark(sighting{}, "The grant %s was not seen in use, and role.sql leaves it out.", name)
	case len(use.cases) == 0 && writes:
		r.doubt(sighting{id: use.unsureCase}, "Take each unsure grant out of the config's role and replay: if nothing is denied, it was not needed.",
			"The grant %s may have been used by %s, which Postgres does not analyse ahead. role.sql keeps it.", name, use.unsure)
	case len(use.cases) == 0:
		r.remark(sighting{id: use.unsureCase}, "The grant %s may have been used by %s. role.sql keeps it.", name, use.unsure)
	default:
		r.noteUsed(grant, use, name)
	}
}

func (r *roleInspector) noteUsed(grant recorder.Grant, use *grantUse, name string) {
	kept, _ := use.columnsOf(grant)
	unused := slices.DeleteFunc(slices.Clone(grant.Columns), func(column string) bool { return slices.Contains(kept, column) })
	text := "The grant " + name + " was used."
	if len(unused) > 0 {
		text = "The grant " + name + " was used, but not for " + strings.Join(unused, ", ") + "."
	}
	for _, id := range use.cases {
		r.pass(sighting{id: id}, "%s", text)
	}
}

func isWrite(grant recorder.Grant) bool {
	return slices.Contains([]string{"insert", "update", "delete"}, grant.Privilege)
}
