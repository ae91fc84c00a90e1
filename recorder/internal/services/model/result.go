package model

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/replaydiff/replaydiff/recorder"
)

// A result is how a call ended.
type result struct {
	reply reply
	answer
	cached bool
}

func refusal(c *call, status int, message string) result {
	return result{reply: c.endpoint.provider.failure(status, message), answer: answer{failure: message}}
}

func (r result) outcome() string {
	switch {
	case r.failure != "":
		return fmt.Sprintf("%.500s", r.failure)
	case r.cached:
		return fmt.Sprintf("%d tokens, from the cache", r.tokens)
	case !r.counted:
		return fmt.Sprintf("about %d tokens", r.tokens)
	}
	return fmt.Sprintf("%d tokens", r.tokens)
}

// withinCeilings counts a reply from the cache too, so that a replay meets the same ceilings.
func (s *Session) withinCeilings(c *call) result {
	guess := estimate(c.fields)
	if reason := s.trial.Gate.Ceilings.AdmitModelCall(guess); reason != "" {
		return refusal(c, http.StatusForbidden, reason)
	}
	r, err := s.fetch(c)
	if err != nil {
		s.trial.Journal.Fail(err)
		r = refusal(c, http.StatusBadRequest, "The model cache cannot be used.")
	}
	s.trial.Gate.Ceilings.SettleModelCall(guess, r.tokens)
	return r
}

// fetch gets a reply from where the mode says. An error is the cache's.
func (s *Session) fetch(c *call) (result, error) {
	if s.gateway.mode == Live {
		return s.ask(c), nil
	}
	e := entry{Format: cacheFormat, Endpoint: c.name()}
	e.Request, e.Readings = s.stabilizer.stable(c.fields)
	at := s.cached.claim(e)
	found, err := s.cached.load(at.file())
	if found == nil && err == nil && s.gateway.mode == Replay && s.trial.Drill {
		found, err = s.cached.load(slot{at.digest, 1}.file())
	}
	switch {
	case err != nil:
		return result{}, err
	case found != nil:
		return s.recall(c, found), nil
	case s.gateway.mode == Replay:
		s.cached.release(at)
		return s.miss(c, e, at), nil
	}
	r := s.ask(c)
	if r.failure != "" {
		s.cached.release(at)
		return r, nil
	}
	e.Tokens, e.Header, e.Reply, e.Events = r.tokens, r.reply.header, r.reply.body, r.reply.events
	return r, s.cached.store(at, e)
}

func (s *Session) recall(c *call, e *entry) result {
	s.stabilizer.remember(e.Readings)
	s.failure.Store("")
	r := result{reply: e.reply(), answer: c.endpoint.read(e.reply()), cached: true}
	r.tokens = e.Tokens
	return r
}

func (s *Session) miss(c *call, wanted entry, at slot) result {
	const headline = "The model cache has no reply to this request."
	s.problem(recorder.AgentError, "model cache",
		headline+" "+s.cached.explainMiss(wanted, at)+" If the change is meant, run the case again with models.mode: record.")
	return refusal(c, http.StatusBadRequest, headline)
}

func (s *Session) ask(c *call) result {
	if c.conversationID() != "" {
		s.problem(recorder.Blocked, "OpenAI conversation", foreignConversation)
		return refusal(c, http.StatusForbidden, foreignConversation)
	}
	r := result{reply: s.gateway.ask(s.ctx, c)}
	r.answer = c.endpoint.read(r.reply)
	if c.lacksUsage() {
		r.reply.events = slices.DeleteFunc(r.reply.events, isUsageChunk)
	}
	if !r.counted { // a server that reports no usage must not lift the ceiling
		said := []any{r.text}
		for _, call := range r.calls {
			said = append(said, call.arguments)
		}
		r.tokens = max(estimate(c.fields)+estimate(said), 1)
	}
	if r.failure == "" || s.ctx.Err() == nil {
		s.failure.Store(s.timeline.secrets.Replace(fmt.Sprintf("%.300s", r.failure)))
	} else if s.failure.Load() == nil {
		s.problem(recorder.AgentError, "model call", "The agent ended before any reply of the model came. Give it more time, and run the case again.")
	}
	return r
}
