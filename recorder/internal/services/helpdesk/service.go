// Package helpdesk is the service of a help desk: its turns are the cases, it says what people did in them, and it serves its API as it stood.
// Package desk has the model, and each product a face.
package helpdesk

import (
	"context"
	"maps"
	"net/http"
	"slices"

	"github.com/replaydiff/replaydiff/internal/conf"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
	"github.com/replaydiff/replaydiff/recorder/internal/services/helpdesk/desk"
	"github.com/replaydiff/replaydiff/recorder/internal/services/helpdesk/intercom"
	"github.com/replaydiff/replaydiff/recorder/internal/services/helpdesk/zendesk"
)

const key = "helpdesk"

// faces has each product by its name in the config.
var faces = map[string]desk.Face{
	"intercom": intercom.Face{},
	"zendesk":  zendesk.Face{},
}

// section is all empty where there is no help desk, and the service then does nothing.
type section struct {
	Kind    string       `yaml:"kind"`
	History string       `yaml:"history"`
	Handoff desk.Handoff `yaml:"handoff"`
	// Bots are the ids, names or addresses of the accounts through which programs answer.
	Bots []string `yaml:"bots"`

	// history is read once, for the tables and the API.
	history *desk.History
}

// Service returns the config's section with its defaults.
func Service() service.Service { return &section{} }

func (*section) Key() string { return key }

// Supplies implements [conf.Supplier].
func (*section) Supplies() string { return key }

func (s *section) Validate(c *conf.Checker) {
	if _, written := c.Lines[key]; !written && s.Kind == "" {
		return
	}
	s.History = c.Absolute(s.History)
	c.Require(faces[s.Kind] != nil, "helpdesk.kind",
		"%q is not a help desk that is supported.\nWrite one of %q", s.Kind, slices.Sorted(maps.Keys(faces)))
	c.Require(s.History != "", "helpdesk.history", "there are no tickets to read.\nName the export, or the folder that replaydiff pull wrote")
}

func (s *section) EnvNames() []string {
	return slices.Collect(maps.Keys(endpoint{face: faces[s.Kind]}.Access().Env))
}

func (s *section) Open(context.Context, service.NewDatabase) (service.Backend, error) {
	return &backend{section: s}, nil
}

type backend struct {
	service.Stateless
	*section
	// turns are those of the chosen cases, by the case's id. customers holds their addresses and all others, in lower case.
	turns     map[string]desk.Turn
	customers map[string]bool
}

func (b *backend) Listen(service.Worker) (service.Endpoint, error) {
	return endpoint{backend: b, face: faces[b.Kind]}, nil
}

type endpoint struct {
	service.Stateless
	backend *backend
	face    desk.Face
}

func (e endpoint) Access() service.Access {
	if e.face == nil {
		return service.Access{}
	}
	return service.Access{Env: e.face.Env()}
}

func (e endpoint) Begin(t *service.Trial) (service.Session, error) {
	b := e.backend
	if e.face == nil {
		return service.Stateless{}, nil
	}
	return collector{session{face: e.face, trial: t, account: b.history.NewAccount(t.Case, b.turns[t.Case.ID], b.Handoff, t.Plea)}}, nil
}

// Join implements [service.Joiner]: the agent and the application write to one help desk.
func (e endpoint) Join(t *service.Trial, agent service.Session) service.Session {
	if agents, ok := agent.(collector); ok {
		return session{face: e.face, trial: t, account: agents.account}
	}
	return agent
}

type session struct {
	service.Stateless
	face    desk.Face
	trial   *service.Trial
	account *desk.Account
}

// Serve implements [service.Server].
func (s session) Serve(w http.ResponseWriter, r *http.Request) bool {
	if !s.face.Owns(r) {
		return false
	}
	route := s.face.Route(r)
	if route != nil {
		s.account.Serve(s.face, s.trial, w, r, route)
	}
	return route != nil
}

// Block implements [service.Blocker]. A stub has had its chance by now.
func (s session) Block(w http.ResponseWriter, r *http.Request) bool {
	if !s.face.Owns(r) {
		return false
	}
	s.account.Serve(s.face, s.trial, w, r, func(c *desk.Call) { c.Block(r.Method + " " + httpproxy.PathShape(r.URL.Path)) })
	return true
}

// A collector is the agent's session, which records the net effect of all actors' writes.
type collector struct{ session }

// Count implements [service.Collector]. Each write has passed the gate.
func (collector) Count() int { return 0 }

// Collect implements [service.Collector].
func (c collector) Collect(context.Context) error {
	for _, action := range c.account.Actions() {
		action.Status, action.Source = recorder.Applied, recorder.Observed
		c.trial.Journal.Action(action)
	}
	return nil
}
