package differ

import (
	"maps"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ/internal/assign"
	"github.com/replaydiff/replaydiff/differ/internal/value"
)

// A couple is an act of each of two lists.
type couple struct{ left, right *act }

// A pairing is what came of pairing two lists.
type pairing struct {
	couples     []couple
	left, right []*act // those without a partner
}

type costFunc func(left, right *act) int64

// pair makes as many couples as it can, at the least total cost.
//
// Lists too long for that are paired in steps: equal acts, then acts with one
// target, then the rest. A step can only miss a cheaper pairing, so it may add
// findings but never hides one.
func pair(left, right []*act, cost costFunc) pairing {
	p := pairing{left: left, right: right}
	if !assign.Affordable(len(left), len(right)) {
		given := givenFields(slices.Concat(left, right))
		p.within(func(a *act) string { return a.projection(given) }, cost)
	}
	if !assign.Affordable(len(p.left), len(p.right)) {
		p.within(func(a *act) string { return a.target }, cost)
	}
	p.within(func(*act) string { return "" }, cost)
	return p
}

// pairFitting makes only the couples that cost less than limit.
func pairFitting(left, right []*act, limit int64, cost costFunc) pairing {
	var p pairing
	for _, c := range pair(left, right, cost).couples {
		if cost(c.left, c.right) < limit {
			p.couples = append(p.couples, c)
		}
	}
	p.left, p.right = p.single(left), p.single(right)
	return p
}

// within pairs the single acts that share a label.
func (p *pairing) within(label func(*act) string, cost costFunc) {
	if len(p.left) == 0 || len(p.right) == 0 {
		return
	}
	lefts, rights := groupBy(p.left, label), groupBy(p.right, label)
	for _, name := range slices.Sorted(maps.Keys(lefts)) {
		p.couples = append(p.couples, cheapest(lefts[name], rights[name], cost)...)
	}
	p.left, p.right = p.single(p.left), p.single(p.right)
}

func cheapest(left, right []*act, cost costFunc) (couples []couple) {
	if !assign.Affordable(len(left), len(right)) {
		for i := range min(len(left), len(right)) {
			couples = append(couples, couple{left[i], right[i]})
		}
		return couples
	}
	for l, r := range assign.Cheapest(len(left), len(right), func(l, r int) int64 { return cost(left[l], right[r]) }) {
		if r != assign.None {
			couples = append(couples, couple{left[l], right[r]})
		}
	}
	return couples
}

func (p *pairing) single(acts []*act) []*act {
	taken := map[*act]bool{}
	for _, c := range p.couples {
		taken[c.left], taken[c.right] = true, true
	}
	_, single := split(acts, func(a *act) bool { return taken[a] })
	return single
}

func groupBy(acts []*act, label func(*act) string) map[string][]*act {
	groups := map[string][]*act{}
	for _, a := range acts {
		name := label(a)
		groups[name] = append(groups[name], a)
	}
	return groups
}

// givenFields names the fields that every one of the acts gives, and that compare by value.
func givenFields(acts []*act) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(acts[0].fields)), func(name string) bool {
		return slices.ContainsFunc(acts, func(a *act) bool {
			return a.state[name] == nil || a.kind.isWording(name) || slices.Contains(a.Generated, name)
		})
	})
}

func (a *act) projection(names []string) string {
	values := make([]string, len(names))
	for i, name := range names {
		values[i] = value.Canonical(a.state[name])
	}
	return strings.Join(values, ",")
}
