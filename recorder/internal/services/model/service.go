package model

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/conf"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
)

type section struct {
	Cache    string                  `yaml:"cache"`
	Mode     string                  `yaml:"mode"`
	Accounts map[string]*accountKeys `yaml:",inline"`

	// routes stay empty for a command that starts no agent, and so needs no key.
	routes []route
}

type accountKeys struct {
	API   string   `yaml:"api"`
	Hosts []string `yaml:"hosts"`
	URL   string   `yaml:"url" expand:"later"`
	Key   string   `yaml:"key" expand:"later"`
}

// Service returns the config's section with its defaults.
func Service() service.Service { return &section{Mode: string(Record)} }

func (*section) Key() string { return "models" }

func (s *section) Validate(c *conf.Checker) {
	s.Cache = c.Absolute(s.Cache)
	c.RequireOneOf("models.mode", s.Mode, "record", "replay", "live")
	c.Require(s.Mode != "replay" || s.Cache != "", "models.cache", "there is nothing to replay from.\nName the folder, as in cache: model-cache")
	taken := map[[2]string]string{}
	for _, name := range slices.Sorted(maps.Keys(s.Accounts)) {
		keys, path := s.Accounts[name], "models."+name
		keys.validate(c, name)
		for i, host := range keys.Hosts {
			at, place := [2]string{keys.API, strings.ToLower(host)}, fmt.Sprintf("%s.hosts[%d]", path, i)
			c.Require(hostName().MatchString(host), place, "this is not a host's name.\nWrite it with no scheme, port or path, as in openrouter.ai")
			c.Require(taken[at] == "", place, "%s already leads to models.%s.\nRemove one of the two", host, taken[at])
			keys.Hosts[i], taken[at] = at[1], name
		}
	}
}

var hostName = text.LazyRegexp(`^[\w-]+(\.[\w-]+)*$`)

func (k *accountKeys) validate(c *conf.Checker, name string) {
	path := "models." + name
	switch {
	case providerOf(name) != nil:
		k.API = cmp.Or(k.API, name)
		c.Require(k.API == name, path+".api", "models.%s has the API of that name.\nRemove api, or give the entry another name", name)
	case k.API == "":
		c.Require(false, path, "its API is not known.\nName the entry openai, anthropic or gemini, or add one of those as its api")
	default:
		c.RequireOneOf(path+".api", k.API, openAI.name, anthropic.name, gemini.name)
	}
}

func (s *section) ReadKeys(c *conf.Checker) error {
	s.routes = nil
	for _, name := range slices.Sorted(maps.Keys(s.Accounts)) {
		keys := s.Accounts[name]
		r := route{name: name, provider: providerOf(keys.API), hosts: keys.Hosts}
		if Mode(s.Mode) != Replay { // which needs no address or key
			r.URL, r.Key = c.Expand("models."+name+".url", keys.URL), c.Expand("models."+name+".key", keys.Key)
		}
		s.routes = append(s.routes, r)
	}
	return c.Err()
}

func (s *section) EnvNames() []string {
	withGemini := Mode(s.Mode) == Replay && len(s.Accounts) == 0
	for _, keys := range s.Accounts {
		withGemini = withGemini || keys.API == gemini.name
	}
	return slices.Collect(maps.Keys(variables("", withGemini)))
}

func (s *section) Open(context.Context, service.NewDatabase) (service.Backend, error) {
	return open(s.routes, s.Cache, Mode(s.Mode))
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

func (e endpoint) Access() service.Access {
	return service.Access{Env: variables(e.worker.URL, e.gateway.main(gemini) != nil)}
}

func (e endpoint) Begin(t *service.Trial) (service.Session, error) {
	s := e.gateway.begin(t, e.worker)
	if t.Gap { // nothing is paid for between two cases
		s.End()
	}
	return s, nil
}
