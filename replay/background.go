package replay

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/customers"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
)

//go:embed opinion.txt
var judgeInstructions string

// These are in characters. A longer reply is not sent to the judge, since its opinion on a part would pass for one on the whole.
const (
	maxJudged = 100_000
	maxReason = 300
)

// background gathers what the differ, which does no I/O, needs in order to judge the agent's replies.
func (r *Replay) background(ctx context.Context, c recorder.Case, recording recorder.Recording) (recorder.Background, error) {
	background, err := r.customers.Background(ctx, c, recording, r.network.Accounts())
	judge := r.Rules().Judge
	if err != nil || judge == nil {
		return background, err
	}
	humans, agents := customers.Transcript(c.Human), customers.Transcript(recording.Actions)
	if humans == "" || agents == "" || humans == agents || len(humans)+len(agents) > maxJudged {
		return background, nil
	}
	data, _ := json.Marshal(map[string]string{"person": humans, "agent": agents}) // only text
	answer, err := r.network.Ask(ctx, tap.Question{
		API: judge.API, Model: judge.Model, Instructions: judgeInstructions, Data: string(data),
		Usable: func(answer string) bool { return readOpinion(answer).Difference != "" },
	})
	if err != nil {
		return background, fmt.Errorf("compare.judge: %w", err)
	}
	background.Opinion = readOpinion(answer)
	background.Opinion.Model = judge.Model
	return background, nil
}

// readOpinion takes one JSON object, in a code fence or not. Anything more may be a quotation from a reply, and is not read.
func readOpinion(answer string) *recorder.Opinion {
	object := strings.TrimPrefix(strings.Trim(answer, "` \r\n\t"), "json")
	var opinion recorder.Opinion
	if json.Unmarshal([]byte(object), &opinion) != nil || !slices.Contains([]string{"none", "money", "time", "action", "other"}, opinion.Difference) {
		opinion = recorder.Opinion{Reason: answer}
	}
	opinion.Reason = text.Clip(opinion.Reason, maxReason)
	return &opinion
}
