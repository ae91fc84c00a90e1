package actionfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
)

const (
	maxActions  = 10_000
	actionShape = `Write each action as {"kind": "refund", "fields": {"charge": "ch_1", "amount": 4700}}`
)

// actions takes null for none, which is what SQL's json_agg and a nil slice give.
func (r record) actions() ([]recorder.Action, error) {
	var counted []struct{} // which take no memory, however many they are
	_ = json.Unmarshal(r["actions"], &counted)
	if len(counted) > maxActions {
		return nil, usererr.New("the record passes the limit of 10,000 actions a case").Fix("Leave out those that only read")
	}
	var items []record
	if json.Unmarshal(r["actions"], &items) != nil {
		return nil, errors.New(`the record has no "actions" that is a list of objects.` + "\n" + `If nothing was done, write "actions": []`)
	}
	actions := make([]recorder.Action, len(items))
	for i, item := range items {
		var err error
		if actions[i], err = item.action(); err != nil {
			return nil, fmt.Errorf("actions[%d] %w", i, err)
		}
	}
	return actions, nil
}

func (r record) action() (a recorder.Action, err error) {
	known := map[string]any{
		"kind": &a.Kind, "fields": &a.Fields, "status": &a.Status, "source": &a.Source,
		"idempotency_key": &a.IdempotencyKey, "refusal": &a.Refusal,
	}
	for _, key := range slices.Sorted(maps.Keys(r)) {
		switch target := known[key]; {
		case target == nil && r.has("kind") && !r.has("fields"): // its values may be there, and would not be compared
			return a, usererr.New("has %q and no \"fields\"", key).Fix(actionShape)
		case target != nil && json.Unmarshal(r[key], target) != nil:
			return a, usererr.New("has a %q of the wrong type", key).Fix(actionShape)
		}
	}
	switch {
	case a.Kind == "":
		return a, usererr.New("has no \"kind\"").Fix(actionShape)
	case !slices.Contains([]recorder.Status{"", recorder.Applied, recorder.Refused}, a.Status):
		return a, usererr.New("has the status %q", a.Status).Fix("Write applied or refused, or leave it out")
	case !slices.Contains([]recorder.Source{"", recorder.Observed, recorder.Declared}, a.Source):
		return a, usererr.New("has the source %q", a.Source).Fix("Write observed or declared, or leave it out")
	}
	return a, nil
}
