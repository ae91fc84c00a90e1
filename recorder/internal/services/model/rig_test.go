package model

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/journal"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
	"github.com/replaydiff/replaydiff/recorder/internal/writegate"
)

const (
	realKey  = "sk-the-real-key-of-the-team"
	chatPath = "/openai/v1/chat/completions"
)

var caseMoment = time.Date(2024, 5, 1, 9, 0, 0, 0, time.UTC)

// behind returns options that send both providers' calls to a handler.
func behind(t *testing.T, handler http.HandlerFunc) Options {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	account := &Account{URL: server.URL, Key: realKey}
	return Options{OpenAI: account, Anthropic: account, Cache: t.TempDir(), Mode: Record}
}

// A Trial is the part of a [service.Trial] that tests choose.
type Trial struct {
	Case               string
	Number             int
	Secrets, Addresses map[string]string
	Restarts           bool
}

type rig struct {
	*Session
	t *testing.T
}

// begin starts trial 1 of case 7, unless the trial names another.
func begin(t *testing.T, options Options, trial Trial) rig {
	t.Helper()
	gateway, err := New(options)
	check(t, err)
	t.Cleanup(func() { check(t, gateway.Close()) })
	if trial.Case == "" {
		trial.Case, trial.Number = "7", 1
	}
	j := journal.New(caseMoment)
	return rig{gateway.begin(&service.Trial{
		Case: recorder.Case{ID: trial.Case}, Number: trial.Number, Journal: j, Gate: writegate.New(j, writegate.Options{}),
		Access: service.Access{Secrets: trial.Secrets, Addresses: trial.Addresses}, Drill: trial.Restarts,
	}, service.Worker{}), t}
}

func (r rig) post(path, body string) *httptest.ResponseRecorder {
	request, w := httptest.NewRequest(http.MethodPost, path, strings.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+openAI.madeUpKey)
	readdress(request)
	r.respond(r.gateway.find(request), w, request)
	return w
}

func (r rig) say(text string) *httptest.ResponseRecorder {
	return r.post(chatPath, `{"model": "m", "messages": [{"role": "user", "content": `+string(canonical(text))+`}]}`)
}

func (r rig) end() recorder.Recording {
	r.t.Helper()
	r.End()
	recording, err := r.trial.Journal.Recording()
	check(r.t, err)
	recording.Usage = r.trial.Gate.Ceilings.Usage()
	return recording
}

func complete(w http.ResponseWriter, text string) {
	_, _ = io.WriteString(w, `{"choices":[{"message":{"content":"`+text+`"}}],"usage":{"prompt_tokens":7,"completion_tokens":3}}`)
}

func wantProblem(t *testing.T, recording recorder.Recording, code recorder.Code, text string) {
	t.Helper()
	if p := recording.Problems; len(p) != 1 || p[0].Code != code || !strings.Contains(p[0].Message, text) {
		t.Errorf("problems = %+v, want one %s that says %q", p, code, text)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
