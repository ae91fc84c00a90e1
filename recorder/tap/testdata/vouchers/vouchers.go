// Package vouchers is a toy service, and the smallest one to copy from. It issues vouchers, and knows no idempotency key.
package vouchers

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/replaydiff/replaydiff/internal/conf"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
	"github.com/replaydiff/replaydiff/recorder/internal/writegate"
)

type section struct {
	Currency string `yaml:"currency"`
}

// Service returns the config's section with its defaults.
func Service() service.Service { return &section{Currency: "eur"} }

func (*section) Key() string { return "vouchers" }

func (s *section) Validate(c *conf.Checker) {
	c.RequireOneOf("vouchers.currency", s.Currency, "eur", "usd")
}

func (*section) EnvNames() []string { return []string{"VOUCHERS_URL"} }

func (s *section) Open(context.Context, service.NewDatabase) (service.Backend, error) {
	return server{currency: s.Currency}, nil
}

// A server is the backend, with a worker the endpoint, and with a trial the session.
type server struct {
	service.Stateless
	currency string
	worker   service.Worker
	trial    *service.Trial
}

func (s server) Listen(w service.Worker) (service.Endpoint, error) {
	s.worker = w
	return s, nil
}

func (s server) Access() service.Access {
	return service.Access{Env: map[string]string{"VOUCHERS_URL": s.worker.URL + "/vouchers"}}
}

func (s server) Begin(t *service.Trial) (service.Session, error) {
	s.trial = t
	return s, nil
}

func (s server) Serve(w http.ResponseWriter, r *http.Request) bool {
	if !s.worker.IsOwn(r) || r.URL.Path != "/vouchers" {
		return false
	}
	fields := recorder.Fields{"customer": r.FormValue("customer"), "amount": json.Number(r.FormValue("amount")), "currency": s.currency}
	s.trial.Gate.Pass(writegate.Plain{
		Journal: s.trial.Journal,
		Event:   recorder.Event{Wire: "vouchers", Summary: httpproxy.RequestLine(r)},
		Actions: []recorder.Action{{Kind: "voucher", Fields: fields}},
		Accept:  func(w http.ResponseWriter) { fmt.Fprint(w, "issued") },
		Reject:  httpproxy.WriteError,
	}).Send(w)
	return true
}
