package tap_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/replay"
)

// loopOverModel runs as many endless loops as the case's id says.
func loopOverModel(_ context.Context, c projecttest.Case) error {
	count, err := strconv.Atoi(c.ID)
	var loops sync.WaitGroup
	for range count {
		loops.Go(func() {
			for {
				reply, err := http.Post(os.Getenv("OPENAI_BASE_URL")+"/responses", "application/json", strings.NewReader(`{"input": "Go on"}`))
				if err == nil {
					reply.Body.Close()
				}
			}
		})
	}
	loops.Wait()
	return err
}

func TestEndlessModelLoopsAreStopped(t *testing.T) {
	config := fmt.Sprintf(sdkConfig, "1,8", cannedModel(t), "{tokens: 1000}")
	run := projecttest.Project{SQL: schema, Config: config, Agent: projecttest.Go("model loops")}.Replay(t, replay.Options{})
	// Each loop can have one call under way when the ceiling is reached.
	for loops, most := range map[string]int64{"1": 1000 + 111, "8": 1000 + 8*111} {
		result := run.Case(t, loops)
		if got := projecttest.Outcome(result); got != "differs over_limit" || result.Usage.Tokens > most || result.Usage.Tokens < 999 {
			t.Errorf("%s loops: %s after %d tokens", loops, got, result.Usage.Tokens)
		}
	}
}
