package stub

import (
	"context"
	"fmt"

	"github.com/replaydiff/replaydiff/internal/conf"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
)

// section is a list of [Stub] with the config's keys.
type section []struct {
	Name   string    `yaml:"name"`
	Match  string    `yaml:"match"`
	Status int       `yaml:"status"`
	Body   conf.Data `yaml:"body"`
}

// Service returns the config's section, with no stubs.
func Service() service.Service { return new(section) }

func (*section) Key() string { return "network.stubs" }

func (s *section) Validate(c *conf.Checker) {
	for i, stub := range *s {
		path := fmt.Sprintf("network.stubs[%d]", i)
		c.Require(stub.Name != "", path+".name", "the stub has no name.\nGive it one: its calls are recorded as http.<name>")
		c.Require(stub.Match != "", path+".match", "the stub matches nothing.\nWrite match: \"POST hooks.slack.com/*\"")
		c.Require(stub.Status == 0 || stub.Status >= 200 && stub.Status <= 599, path+".status",
			"%d is not a reply's status.\nWrite one from 200 to 599", stub.Status)
	}
}

func (*section) EnvNames() []string { return nil }

func (s *section) Open(context.Context, service.NewDatabase) (service.Backend, error) {
	var stubs []Stub
	for _, stub := range *s {
		stubs = append(stubs, Stub{stub.Name, stub.Match, stub.Status, string(stub.Body)})
	}
	return New(stubs)
}

// A server is the backend and the endpoint, and with a trial the session.
type server struct {
	service.Stateless
	matchers []matcher
	trial    *service.Trial
}

func (s server) Listen(service.Worker) (service.Endpoint, error) { return s, nil }

func (server) Access() service.Access { return service.Access{} }

func (s server) Begin(t *service.Trial) (service.Session, error) {
	s.trial = t
	return s, nil
}
