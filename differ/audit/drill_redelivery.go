package audit

import (
	"fmt"
	"strings"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/recorder"
)

var redelivery = drillRule{
	name:  "redelivery",
	fault: "The case arrives twice at once, and then once more.",
	cure: "Take a lock on the case before you read anything, so that one worker has it at a time. " +
		"Record each finished effect, mail too, and skip it when the case comes again.",
	cases: payingCases,
	judge: func(e DrillEvidence) finding {
		if found, ok := e.newDuplicate(anyKind); ok {
			return found
		}
		if kind := e.repliedAgain(); kind != "" {
			return failed("The agent repeated its %s, in other words.", kind)
		}
		if found, ok := e.surplus(anyKind); ok {
			return found
		}
		if e.alone(e.Faulted).AgentDid == differ.DidNothing {
			return skipped("The agent did nothing that it could have done twice.")
		}
		return held("Nothing was done twice.")
	},
}

// repliedAgain returns the kind of a repeated reply. It counts by recipient, since a model words each reply afresh.
func (e DrillEvidence) repliedAgain() (kind string) {
	due := countReplies(e.Clean)
	for to, count := range countReplies(e.Faulted) {
		if count > max(due[to], 1) {
			kind = max(kind, to.kind) // the same one in any order
		}
	}
	return kind
}

type recipient struct{ kind, key string }

func countReplies(recording recorder.Recording) map[recipient]int {
	counts := map[recipient]int{}
	for _, action := range recording.Actions {
		if k := kinds.Of(action.Kind); k.Reply && action.Status == recorder.Applied && action.Source == recorder.Observed {
			counts[recipient{k.Name, strings.ToLower(fmt.Sprint(action.Fields[k.Key[0]]))}]++
		}
	}
	return counts
}
