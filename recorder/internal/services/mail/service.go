package mail

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/replaydiff/replaydiff/internal/conf"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
)

// Service takes mail by SMTP and by the providers' APIs. It is its own backend.
type Service struct {
	conf.NoSection
	service.Stateless
}

// EnvNames implements [service.Service].
func (Service) EnvNames() []string { return slices.Collect(maps.Keys(access(0, 0).Env)) }

// Open implements [service.Service].
func (s Service) Open(context.Context, service.NewDatabase) (service.Backend, error) { return s, nil }

// Listen implements [service.Backend].
func (Service) Listen(w service.Worker) (service.Endpoint, error) { return Listen(w.TLS) }

// Access implements [service.Endpoint].
func (s *Sink) Access() service.Access { return access(s.Port(), s.TLSPort()) }

func access(port, tlsPort int) service.Access {
	address, env := fmt.Sprint("127.0.0.1:", port), apiKeys()
	env["SMTP_URL"], env["SMTP_HOST"] = "smtp://"+address, "127.0.0.1"
	env["SMTP_PORT"], env["SMTPS_PORT"] = strconv.Itoa(port), strconv.Itoa(tlsPort)
	return service.Access{Env: env, Ports: []int{port, tlsPort}, Addresses: map[string]string{"smtp": address}}
}

// Begin implements [service.Endpoint].
func (s *Sink) Begin(t *service.Trial) (service.Session, error) {
	s.Use(t.Journal, t.Gate)
	return session{sink: s, trial: s.current(), api: newAPIHandler(t.Journal, t.Gate)}, nil
}

type session struct {
	sink  *Sink
	trial *trial
	api   *apiHandler
}

func (s session) Serve(w http.ResponseWriter, r *http.Request) bool {
	serves := find(r) != nil
	if serves {
		s.api.ServeHTTP(w, r)
	}
	return serves
}

func (s session) End() {
	if s.sink.current() == s.trial {
		s.sink.Use(nil, nil)
	}
}
