package model

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
)

// A Session serves the model calls of one trial. It is safe for concurrent use.
type Session struct {
	gateway       *Gateway
	trial         *service.Trial
	worker        service.Worker
	cached        *trialCache
	stabilizer    *stabilizer
	timeline      *timeline
	conversations conversations

	ctx    context.Context
	cancel context.CancelFunc
	// failure is that of the provider's latest reply, or empty. It is nil until there is one.
	failure atomic.Value
}

func (g *Gateway) begin(trial *service.Trial, worker service.Worker) *Session {
	ours := map[string]string{}
	maps.Copy(ours, trial.Access.Secrets)
	maps.Copy(ours, trial.Access.Addresses)
	s := &Session{
		gateway:    g,
		trial:      trial,
		worker:     worker,
		cached:     newTrialCache(g.cache, trial.Case.ID, trial.Number),
		stabilizer: &stabilizer{clock: clock{trial.Journal.At(), time.Now()}, ours: placeholders(ours)},
		timeline:   &timeline{secrets: placeholders(trial.Access.Secrets), seen: map[string]bool{}, names: map[string]string{}},
	}
	s.conversations.byID = map[string]*conversation{}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	return s
}

// End breaks off the calls that are under way. An agent that was left without an
// answer has not been tried, so that is an error even if it went on quietly.
func (s *Session) End() {
	s.cancel()
	if failure, _ := s.failure.Load().(string); failure != "" {
		s.problem(recorder.AgentError, "model call",
			fmt.Sprintf("The agent's last model call failed (%s). Mend the cause, and run the case again.", failure))
	}
}

// Serve takes the calls to a provider that is configured. The others are left for a stub.
func (s *Session) Serve(w http.ResponseWriter, r *http.Request) bool {
	if s.worker.IsOwn(r) {
		readdress(r)
	}
	t := s.gateway.find(r)
	if t.endpoint == nil || t.route == nil || t.endpoint == moderations { // a stub for those comes first
		return false
	}
	s.respond(t, w, r)
	return true
}

// Block implements [service.Blocker]. It also serves what no stub has taken of OpenAI's moderations and conversations.
func (s *Session) Block(w http.ResponseWriter, r *http.Request) bool {
	t := s.gateway.find(r)
	if t.endpoint == nil {
		return s.serveConversation(w, r) || s.blockUnserved(w, r)
	}
	s.respond(t, w, r)
	return true
}

// respond answers a call and records it.
func (s *Session) respond(t target, w http.ResponseWriter, r *http.Request) {
	e := t.endpoint
	event := recorder.Event{Millis: s.trial.Journal.Millis(), Wire: recorder.WireModel, Summary: httpproxy.RequestLine(r)}
	var got reply
	if t.route == nil {
		got, event.Outcome, event.Failed = s.block(e.provider), "blocked", true
	} else if c, err := s.read(t, r); err != nil {
		got, event.Outcome, event.Failed = e.provider.failure(http.StatusBadRequest, err.Error()), err.Error(), true
	} else {
		remember := s.conversations.unfold(c)
		event.Detail = s.timeline.asked(c)
		result := s.withinCeilings(c)
		remember(result)
		got, event.Summary = result.reply, s.timeline.answered(c, result.answer, event.Detail)
		event.Outcome, event.Failed = s.timeline.secrets.Replace(result.outcome()), result.failure != ""
	}
	s.trial.Journal.Event(event)
	got.send(w)
}

func (s *Session) read(t target, r *http.Request) (*call, error) {
	body, err := httpproxy.ReadBody(s.trial.Journal, r)
	if err != nil {
		return nil, err
	}
	c, err := newCall(t, r, body)
	if err != nil {
		s.problem(recorder.AgentError, "model request", fmt.Sprintf("A request to %s could not be read: %v. Send what the API asks for.", t.name(), err))
	}
	return c, err
}

func (s *Session) block(p *provider) reply {
	message := fmt.Sprintf("The agent called %s, which is not configured. Add it to the config: models: {%s: {key: \"${%s}\"}}",
		p.host, p.name, p.keyVariables[0])
	s.problem(recorder.Blocked, "models."+p.name, message)
	return p.failure(http.StatusForbidden, message)
}

func (s *Session) problem(code recorder.Code, subject, message string) {
	s.trial.Journal.Problem(recorder.Problem{Code: code, Subject: subject, Message: message})
}
