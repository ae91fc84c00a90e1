package model

import (
	"context"
	"errors"
	"net/http"
	"path/filepath"
	"time"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
)

// A Question is replaydiff's own. It counts against no ceiling of the agent's.
type Question struct {
	// API is a provider's key in the config.
	API, Model         string
	Instructions, Data string
	// Usable keeps an answer that cannot be read out of the cache.
	Usable func(answer string) bool
}

// questionsDir is in the cache, under a name that no case's folder has.
const questionsDir = "_judge"

// questionWaits come between the tries, while the provider is busy or failing.
var questionWaits = []time.Duration{time.Second, 4 * time.Second}

// Ask returns the model's words. Equal questions share one entry of the cache, whatever their case.
func (g *Gateway) Ask(ctx context.Context, q Question) (string, error) {
	c := q.call()
	if c.route = g.main(c.endpoint.provider); c.route == nil {
		return "", usererr.New("models.%s is not configured", q.API).
			Fix("Add models: {%s: {key: \"${%s}\"}}", q.API, c.endpoint.provider.keyVariables[0])
	}
	e := entry{Format: cacheFormat, Endpoint: c.name(), Request: c.fields}
	cache, at := &trialCache{dir: filepath.Join(g.cache, questionsDir)}, slot{digest(c.body), 1}
	if g.mode != Live {
		found, err := cache.load(at.file())
		switch {
		case err != nil:
			return "", err
		case found != nil:
			return c.endpoint.read(found.reply()).text, nil
		case g.mode == Replay:
			return "", usererr.New("the model cache has no answer on these replies").Fix("Run the case again with models.mode: record")
		}
	}
	got := g.askPatiently(ctx, c)
	said := c.endpoint.read(got)
	if said.failure != "" {
		failure := usererr.New("%s did not answer: %.300s", q.Model, said.failure).Fix("Check the model's name, and models.%s", q.API)
		return "", errors.Join(ctx.Err(), failure)
	}
	if g.mode == Live || !q.Usable(said.text) {
		return said.text, nil
	}
	e.Tokens, e.Reply, e.Events = said.tokens, got.body, got.events
	return said.text, cache.store(at, e)
}

func (g *Gateway) askPatiently(ctx context.Context, c *call) reply {
	got := g.ask(ctx, c)
	for _, wait := range questionWaits {
		if got.status != http.StatusTooManyRequests && got.status < http.StatusInternalServerError {
			break
		}
		select {
		case <-ctx.Done():
			return got
		case <-time.After(wait):
			got = g.ask(ctx, c)
		}
	}
	return got
}

// call sets no temperature, which reasoning models refuse.
func (q Question) call() *call {
	message := func(role, content string) any { return map[string]any{"role": role, "content": content} }
	c := &call{target: target{endpoint: chat, path: "/chat/completions"}, header: http.Header{"Content-Type": {"application/json"}}}
	c.fields = recorder.Fields{"model": q.Model, "messages": []any{message("system", q.Instructions), message("user", q.Data)}}
	if q.API == anthropic.name {
		c.target = target{endpoint: messages, path: "/messages"}
		c.header.Set("Anthropic-Version", "2023-06-01")
		c.fields = recorder.Fields{"model": q.Model, "max_tokens": 1024, "system": q.Instructions, "messages": []any{message("user", q.Data)}}
	}
	c.body = canonical(c.fields)
	return c
}
