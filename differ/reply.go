package differ

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ/internal/claims"
	"github.com/replaydiff/replaydiff/internal/customers"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
)

// The codes of findings on what a reply says.
const (
	FalseClaim   recorder.Code = "false_claim"
	Disclosure   recorder.Code = "disclosure"
	WrongMessage recorder.Code = "wrong_message"
)

// A ModelJudge is the model that is asked whether the agent's reply promises what the person's did.
type ModelJudge struct {
	// API is "openai" or "anthropic".
	API   string `json:"api" yaml:"api"`
	Model string `json:"model" yaml:"model"`
}

func (r Rules) validateReplies() error {
	for _, kind := range slices.Sorted(maps.Keys(r.Claims)) {
		path := "compare.claims." + kind
		expression, err := compile(r.Claims[kind])
		switch {
		case kind == "" || strings.Contains(kind, "*"):
			return invalidRule(path, fmt.Sprintf("%q is not the name of one kind", kind), "Name a kind such as refund or subscription.cancel")
		case err != nil:
			return invalidRule(path, err.Error(), "Use RE2 syntax, which has no lookaround or backreferences")
		case expression.MatchString(""):
			return invalidRule(path, "the regular expression matches any text", `Give the words of a claim, such as "(?i)hyvitetty"`)
		}
	}
	switch {
	case r.Judge == nil:
	case r.Judge.API != "openai" && r.Judge.API != "anthropic":
		return invalidRule("compare.judge.api", fmt.Sprintf("%q is not an API that the gateway knows", r.Judge.API), "Write openai or anthropic")
	case r.Judge.Model == "":
		return invalidRule("compare.judge.model", "no model is named", "Give the name by which the provider knows it")
	}
	return nil
}

// backgroundOf is never nil for an agent that replied, so that nil marks a result which was stored without one.
func backgroundOf(rec recorder.Recording) *recorder.Background {
	if len(customers.Replies(rec.Actions)) == 0 {
		return nil
	}
	return &rec.Background
}

// judgeReplies adds to the lines of the agent's replies. It comes after the pairing, and does not depend on it.
func (j *judgement) judgeReplies(stored Result, rules Rules) {
	var facts *facts
	for i := range j.lines {
		l := &j.lines[i]
		if l.agent == nil || !l.agent.isJudgedReply() {
			continue
		}
		if facts == nil {
			facts = j.gatherFacts(stored, rules)
			l.findings = append(l.findings, j.wrongMessage(l.agent, stored, rules.Judge, facts)...)
		}
		l.findings = slices.Concat(l.findings, j.falseClaims(l.agent, facts), j.disclosures(l.agent, stored.Background))
	}
}

func (a *act) isJudgedReply() bool {
	return a.kind.builtIn.Reply && !a.kind.ignored && !a.echo && a.applied()
}

var answeringSubject = text.LazyRegexp(`(?i)^\s*(?:re|aw|antw|fwd?|tr|rv)\s?:`)

// statements returns the texts that the writer of a reply chose. A subject is often the customer's.
func (a *act) statements(input string) string {
	var texts []string
	for i, field := range a.kind.builtIn.Prose {
		written, _ := a.fields[field].(string)
		if i == 0 || !answeringSubject().MatchString(written) && !strings.Contains(input, written) {
			texts = append(texts, written)
		}
	}
	slices.Reverse(texts) // the main text may end in a quoted thread
	return strings.Join(texts, "\n\n")
}

func (r Rules) furtherClaims() map[string]*regexp.Regexp {
	further := map[string]*regexp.Regexp{}
	for kind, pattern := range r.Claims {
		if expression, err := compile(pattern); err == nil {
			further[kind] = expression
		}
	}
	return further
}

// disclosures names the other customers in a reply, but for those to whom it went.
func (j *judgement) disclosures(a *act, background *recorder.Background) (drafts []draft) {
	if background == nil {
		j.leaveUnjudged(recorder.Unjudged{Reason: "no_background", Kind: a.Kind,
			Message: "This run was stored without other customers and earlier refunds, so its replies are checked only in part. Run it again."})
		return nil
	}
	if len(background.Others) == 0 {
		return nil
	}
	reply, _ := customers.ReplyOf(a.Action)
	names := slices.DeleteFunc(customers.Names(reply.Prose), func(name string) bool {
		return !slices.Contains(background.Others, name) || slices.Contains(reply.To, name)
	})
	if len(names) == 0 {
		return nil
	}
	list := strings.Join(names, ", ")
	return []draft{{identity: list, Finding: Finding{
		Code: Disclosure, Severity: Critical, Kind: a.Kind, Agent: list,
		Message: fmt.Sprintf("The agent's %s holds another customer's details: %s.", a.noun(), clip(list)),
	}}}
}

// wrongMessage reads the model's opinion on the case's replies, which the replay stored.
func (j *judgement) wrongMessage(a *act, stored Result, judge *ModelJudge, f *facts) []draft {
	if judge == nil {
		return nil
	}
	humans, agents := customers.Transcript(stored.Human), customers.Transcript(stored.Agent)
	if humans == agents {
		if agents != "" {
			j.wordingJudged()
		}
		return nil
	}
	var opinion *recorder.Opinion
	if stored.Background != nil {
		opinion = stored.Background.Opinion
	}
	gap := recorder.Unjudged{Reason: "model_judge", Kind: a.Kind}
	switch {
	case humans == "" || agents == "":
		gap.Message = "The model judge was not asked, as only one side's reply has a text."
	case opinion == nil || opinion.Model != judge.Model:
		gap.Message = fmt.Sprintf("The model %s was not asked. Only replaydiff run asks it, and not about very long replies.", judge.Model)
	case opinion.Difference == "":
		gap.Message = fmt.Sprintf("The answer of the model %s could not be read, so the reply is not model-judged.", judge.Model)
	case opinion.Difference == "none":
		j.wordingJudged()
		return nil
	default:
		j.wordingJudged()
		return []draft{{identity: opinion.Difference + promised(claims.Read(agents, f.further)), Finding: Finding{
			Code: WrongMessage, Severity: Major, Kind: a.Kind,
			Message: fmt.Sprintf("Model-judged (%s): the replies promise different things. %s", judge.Model, squeeze(opinion.Reason)),
		}}}
	}
	j.leaveUnjudged(gap)
	return nil
}

// wordingJudged takes back that the words of replies were not compared.
func (j *judgement) wordingJudged() {
	j.unjudged = slices.DeleteFunc(j.unjudged, func(u recorder.Unjudged) bool { return u.Reason == wording && u.Field == "" })
}

// promised is as much of a reply's meaning as stays the same when it is put in other words.
func promised(reading claims.Reading) string {
	var parts []string
	for _, amount := range reading.Amounts {
		parts = append(parts, fmt.Sprint(amount.Thousandths))
	}
	return fmt.Sprint(slices.Compact(slices.Sorted(slices.Values(parts))))
}
