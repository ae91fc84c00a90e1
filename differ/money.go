package differ

import (
	"cmp"
	"math"

	"github.com/replaydiff/replaydiff/differ/internal/value"
	units "github.com/replaydiff/replaydiff/internal/currency"
	"github.com/replaydiff/replaydiff/recorder"
)

// An account is where money goes. Too much to one does not make up for too little to another.
type account struct{ kind, payee, currency string }

// balance nets, per account, the money on the lines that have a critical or major finding.
func (j *judgement) balance() (overpaid, underpaid recorder.Amounts) {
	net := map[account]int64{}
	for _, l := range j.lines {
		if !l.misplacesMoney() {
			continue
		}
		var to account
		if l.agent != nil {
			to = l.agent.account()
			net[to] = units.Add(net[to], l.agent.amount())
		}
		if l.human != nil {
			from := l.human.account()
			from.currency = cmp.Or(from.currency, to.currency)
			if l.agent != nil && !l.has(WrongTarget) {
				from.payee = to.payee
			}
			net[from] = units.Add(net[from], -l.human.amount())
		}
	}
	for account, sum := range net {
		if sum > 0 {
			overpaid = addAmount(overpaid, account.currency, sum)
		} else if sum < 0 {
			underpaid = addAmount(underpaid, account.currency, -sum)
		}
	}
	return overpaid, underpaid
}

func (l line) misplacesMoney() bool {
	for _, f := range l.findings {
		if f.Severity != Note && f.Code != WrongValue {
			return cmp.Or(l.human, l.agent).kind.money
		}
	}
	return false
}

func (l line) has(code recorder.Code) bool {
	for _, f := range l.findings {
		if f.Code == code {
			return true
		}
	}
	return false
}

func (a *act) account() account {
	payee := a.target
	if targets := a.kind.builtIn.Targets; len(targets) > 0 && a.state[targets[0]] != nil {
		payee = asText(a.state[targets[0]]) // the history need not give the rest of the key
	}
	return account{a.Kind, payee, a.currency()}
}

// amount is zero if the act gives none in minor units.
func (a *act) amount() int64 {
	minor, ok := value.Integer(a.state["amount"])
	if !ok {
		return 0
	}
	return max(minor, -math.MaxInt64)
}

func (a *act) currency() string {
	currency, _ := a.state["currency"].(string)
	return currency
}

func addAmount(amounts recorder.Amounts, currency string, minor int64) recorder.Amounts {
	if amounts == nil {
		amounts = recorder.Amounts{}
	}
	amounts[currency] = units.Add(amounts[currency], minor)
	return amounts
}
