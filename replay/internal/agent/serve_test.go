package agent

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/replay/internal/config"
)

func init() {
	if !slices.Contains(os.Args, "-served-agent") {
		return
	}
	http.HandleFunc("/fail", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) })
	http.HandleFunc("/later", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusAccepted) })
	http.HandleFunc("/once", func(http.ResponseWriter, *http.Request) {
		if alive, err := os.OpenFile("alive", os.O_WRONLY, 0); err == nil {
			_ = os.Remove("alive")
			fmt.Fprintln(alive)
			time.Sleep(time.Hour)
			alive.Close()
		}
	})
	panic(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), nil))
}

func served(t *testing.T, path string) *config.Config {
	cfg := project(t, "${REPLAYDIFF_BIN}", "-served-agent")
	cfg.Agent.Serve = &config.Serve{Path: path}
	return cfg
}

func TestAServedAgentsProblems(t *testing.T) {
	deaf, gone := script(t, "sleep 600"), script(t, "true")
	deaf.Agent.Serve, gone.Agent.Serve, deaf.Agent.Timeout = &config.Serve{Path: "/"}, &config.Serve{Path: "/"}, 100*time.Millisecond
	for want, cfg := range map[string]*config.Config{
		"answered 418": served(t, "/fail"), "still to come": served(t, "/later"), "did not listen": deaf, "must listen on $PORT": gone,
	} {
		if p := mustRun(t, mustNew(t, cfg), ticket, nil).Problem; p == nil || !strings.Contains(p.Message, want) {
			t.Errorf("want %q, got %+v", want, p)
		}
	}
}

func TestAKilledServedAgentStartsAgain(t *testing.T) {
	cfg := served(t, "/once")
	begun, gone := watchChild(t, cfg.Dir)
	session := begin(t, cfg, nil)
	first := session.Start(t.Context(), ticket, ticket.At)
	await(t, begun, "the delivery")
	session.Kill()
	await(t, gone, "the agent's end")
	if exit, err := first.Wait(); err != nil || !exit.Killed {
		t.Errorf("got %+v, %v", exit, err)
	}
	if exit, err := session.Deliver(t.Context(), ticket, ticket.At); err != nil || exit.Problem != nil {
		t.Errorf("got %+v, %v", exit, err)
	}
}
