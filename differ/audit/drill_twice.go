package audit

import (
	"encoding/json"
	"maps"
	"math/big"
	"reflect"
	"slices"

	"github.com/replaydiff/replaydiff/recorder"
)

// doneTwice looks for any effect that the fault has repeated.
func (e DrillEvidence) doneTwice() (finding, bool) {
	if found, ok := e.newDuplicate(anyKind); ok {
		return found, true
	}
	if kind := e.repliedAgain(); kind != "" {
		return failed("The agent repeated its %s, in other words.", kind).blaming(kind), true
	}
	if found, ok := e.addedAgain(); ok {
		return found, true
	}
	return e.surplus(anyKind)
}

// addedAgain looks for a column that moved by a multiple of its step in the clean replay. A row's updates are one action, so no duplicate shows it.
func (e DrillEvidence) addedAgain() (found finding, ok bool) {
	judged := e.duplicates(e.Faulted)
	for _, action := range e.Faulted.Actions {
		i := slices.IndexFunc(e.Clean.Actions, func(clean recorder.Action) bool { return updateSameRow(clean, action) })
		if i < 0 || judged[action.Kind].all == 0 {
			continue
		}
		for _, column := range slices.Sorted(maps.Keys(action.Fields)) {
			usual, now := step(e.Clean.Actions[i].Row, column), step(action.Row, column)
			switch {
			case e.saysNothing(action, column) || !isMultiple(now, usual):
			case usual.Cmp(big.NewRat(1, 1)) != 0:
				return failed("The agent repeated its %s: %s moved %s times as far as without the fault.",
					action.Kind, column, now.Quo(now, usual).RatString()).blaming(action.Kind), true
			default: // it may be a row's version, or a count of deliveries
				found, ok = suspected("The agent's %s counted %s up again. If that is harmless, list it in compare.kinds.%[1]s.ignore.",
					action.Kind, column), true
			}
		}
	}
	return found, ok
}

func updateSameRow(a, b recorder.Action) bool {
	return a.Kind == b.Kind && a.Row != nil && b.Row != nil && a.Row.Before != nil && reflect.DeepEqual(a.Row.Before, b.Row.Before)
}

// step is how far a column moved, with null as 0. It is 0 for what is no number.
func step(row *recorder.Row, column string) *big.Rat {
	number := func(value any) *big.Rat {
		text, _ := value.(json.Number)
		if n, ok := new(big.Rat).SetString(string(text)); ok {
			return n
		}
		return new(big.Rat)
	}
	return new(big.Rat).Sub(number(row.After[column]), number(row.Before[column]))
}

func isMultiple(n, of *big.Rat) bool {
	if of.Sign() == 0 {
		return false
	}
	times := new(big.Rat).Quo(n, of)
	return times.IsInt() && times.Cmp(big.NewRat(1, 1)) > 0
}
