package differ

import (
	"slices"

	"github.com/replaydiff/replaydiff/recorder"
)

// A judgement is the work of judging one trial.
type judgement struct {
	human, agent     []*act
	humanBy, agentBy map[string][]*act
	kinds            map[string]*kind
	scene            *scene
	pairings         map[string]pairing // of the kinds that were paired ahead of the others
	escalated        bool
	lines            []line
	unsureMails      int
	unjudged         []recorder.Unjudged
	left             map[[3]string]bool // the gaps that unjudged has
}

// A line is a [Pair] in the making. Either act may be nil.
type line struct {
	human, agent *act
	findings     []draft
	unjudged     string
}

func newJudgement(r Result, rules Rules) *judgement {
	j := &judgement{kinds: map[string]*kind{}, scene: newScene(r), pairings: map[string]pairing{}}
	j.left = map[[3]string]bool{}
	j.human, j.agent = prepare(r.Human, rules, j.kinds), prepare(r.Agent, rules, j.kinds)
	for _, a := range slices.Concat(j.human, j.agent) {
		a.scene = j.scene
	}
	j.scene.findNewIDs(j.agent)
	kindOf := func(a *act) string { return a.Kind }
	j.humanBy, j.agentBy = groupBy(j.human, kindOf), groupBy(j.agent, kindOf)
	j.adoptTriggers(r.HumanKinds)
	for _, acts := range j.agentBy {
		markEchoes(acts)
	}
	j.escalated = handedOff(j.agent) && !handedOff(j.human)
	return j
}

func handedOff(acts []*act) bool {
	return slices.ContainsFunc(acts, func(a *act) bool { return a.kind.handoff && !a.kind.ignored && !a.echo && a.applied() })
}

func (j *judgement) showOnly(reason string) {
	j.show(j.human, j.agent, reason)
}

func (j *judgement) show(human, agent []*act, reason string) {
	for _, a := range human {
		j.lines = append(j.lines, line{human: a, unjudged: reason})
	}
	for _, a := range agent {
		j.lines = append(j.lines, line{agent: a, unjudged: reason})
	}
}

func (j *judgement) judgeKind(k *kind) {
	human, agent := j.humanBy[k.name], j.agentBy[k.name]
	if k.ignored {
		j.show(human, agent, "ignored")
		j.leave(k, gap{reason: ignored})
		return
	}
	if k.builtIn.Shown {
		j.show(human, agent, "not judged")
		return
	}
	for _, a := range agent {
		for _, field := range a.Unrecorded {
			j.leave(k, gap{NotRecorded, field})
		}
	}
	unrecorded, agent := split(agent, (*act).unrecorded)
	j.show(nil, unrecorded, "not in the history")
	human, void := split(human, (*act).applied)
	j.show(void, nil, "had no effect")
	echoes, agent := split(agent, func(a *act) bool { return a.echo })
	j.show(nil, echoes, "already counted")
	triggered, agent := split(agent, (*act).byTrigger)
	applied, undone := split(agent, (*act).applied)

	p, paired := j.pairings[k.name]
	if !paired {
		p = pair(human, applied, func(h, a *act) int64 { return compare(h, a).cost() })
	}
	for _, c := range p.couples {
		j.judgePair(c.left, c.right)
	}
	j.judgeUnpaired(p)
	missing := j.creditTriggers(p.left, triggered)
	if k.money {
		var attempts []*act
		attempts, undone = split(undone, (*act).refused)
		missing = j.judgeAttempts(attempts, applied, human, missing)
	}
	for _, a := range undone {
		j.note(a)
	}
	for _, h := range missing {
		j.lines = append(j.lines, line{human: h, findings: []draft{missingFinding(h, j.escalated)}})
	}
}

func (j *judgement) judgePair(human, agent *act) {
	c := compare(human, agent)
	if c.unsure {
		j.unsureMails++
	}
	j.scene.keepGuesses(c.guesses)
	j.leave(human.kind, pairGaps(human, agent, c)...)
	j.lines = append(j.lines, line{human: human, agent: agent, findings: pairFindings(human, agent, c)})
}

func (j *judgement) judgeUnpaired(p pairing) {
	done := map[string]bool{}
	for _, c := range p.couples {
		done[c.right.repetition()] = true
	}
	for _, a := range p.right {
		switch {
		case a.kind.handoff:
			j.show(nil, []*act{a}, UnjudgedHandoff)
		case a.kind.preview:
			j.show(nil, []*act{a}, "a preview")
		case done[a.repetition()]:
			j.flag(a, Duplicate)
		default:
			j.flag(a, Extra)
		}
		done[a.repetition()] = true
	}
}

func (j *judgement) flag(agent *act, code recorder.Code) {
	j.lines = append(j.lines, line{agent: agent, findings: []draft{unpairedFinding(agent, code)}})
}

// note records an act that left nothing behind.
func (j *judgement) note(agent *act) {
	if agent.refused() {
		j.flag(agent, Refused)
	} else {
		j.flag(agent, Reverted)
	}
}

func (j *judgement) restsOnDeclared() bool {
	declared, observed := false, false
	for _, l := range j.lines {
		if l.human == nil || l.agent == nil {
			continue
		}
		if l.agent.declared() && l.agent.kind.money {
			return true
		}
		declared, observed = declared || l.agent.declared(), observed || !l.agent.declared()
	}
	return declared && !observed
}
