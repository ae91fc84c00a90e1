package model

import (
	"context"
	"maps"
	"slices"

	"github.com/replaydiff/replaydiff/internal/conf"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
)

type section struct {
	OpenAI    *accountKeys `yaml:"openai" expand:"later"`
	Anthropic *accountKeys `yaml:"anthropic" expand:"later"`
	Cache     string       `yaml:"cache"`
	Mode      string       `yaml:"mode"`

	// options stay empty for a command that starts no agent, and so needs no key.
	options Options
}

type accountKeys struct {
	URL string `yaml:"url"`
	Key string `yaml:"key"`
}

// Service returns the config's section with its defaults.
func Service() service.Service { return &section{Mode: string(Record)} }

func (*section) Key() string { return "models" }

func (s *section) Validate(c *conf.Checker) {
	s.Cache = c.Absolute(s.Cache)
	c.RequireOneOf("models.mode", s.Mode, "record", "replay", "live")
	c.Require(s.Mode != "replay" || s.Cache != "", "models.cache", "there is nothing to replay from.\nName the folder, as in cache: model-cache")
}

func (s *section) ReadKeys(c *conf.Checker) error {
	expand := func(path string, keys *accountKeys) *Account {
		switch {
		case keys == nil:
			return nil
		case Mode(s.Mode) == Replay: // needs no address or key
			return &Account{}
		}
		return &Account{URL: c.Expand(path+".url", keys.URL), Key: c.Expand(path+".key", keys.Key)}
	}
	s.options = Options{expand("models.openai", s.OpenAI), expand("models.anthropic", s.Anthropic), s.Cache, Mode(s.Mode)}
	return c.Err()
}

func (*section) EnvNames() []string { return slices.Collect(maps.Keys(Env(""))) }

func (s *section) Open(context.Context, service.NewDatabase) (service.Backend, error) {
	return New(s.options)
}

// Listen implements [service.Backend].
func (g *Gateway) Listen(w service.Worker) (service.Endpoint, error) {
	return endpoint{gateway: g, worker: w}, nil
}

type endpoint struct {
	service.Stateless
	gateway *Gateway
	worker  service.Worker
}

func (e endpoint) Access() service.Access { return service.Access{Env: Env(e.worker.URL)} }

func (e endpoint) Begin(t *service.Trial) (service.Session, error) {
	s := e.gateway.begin(t, e.worker)
	if t.Gap { // nothing is paid for between two cases
		s.End()
	}
	return s, nil
}
