package tap

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/conf"
	"github.com/replaydiff/replaydiff/internal/customers"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
	"github.com/replaydiff/replaydiff/recorder/internal/services/model"
)

// A Network is the world outside Postgres. All workers share it.
type Network struct {
	options  NetworkOptions
	redirect *httpproxy.Redirect
	backends []service.Backend
}

// OpenNetwork opens the services of [Sections], and makes the run's certificate authority. The caller must call [Network.Close].
func OpenNetwork(
	ctx context.Context, sections []conf.Section, options NetworkOptions, newDatabase func(context.Context, string) (*pgx.ConnConfig, error),
) (n *Network, err error) {
	n = &Network{options: options}
	if n.redirect, err = httpproxy.NewRedirect(options.Allow); err != nil {
		return nil, err
	}
	for _, s := range each[service.Service](sections) {
		backend, err := s.Open(ctx, newDatabase)
		if err != nil {
			return nil, errors.Join(err, n.Close())
		}
		n.backends = append(n.backends, backend)
	}
	return n, nil
}

// A History is what the services are filled from.
type History = service.History

// Load fills the services, completes the person's actions from them, and has them check the cases.
func (n *Network) Load(ctx context.Context, h *History) error {
	h.Problems = map[string][]recorder.Problem{}
	for _, loader := range each[service.Loader](n.backends) {
		if err := loader.Load(ctx, h); err != nil {
			return err
		}
	}
	for _, c := range h.Cases {
		for i, action := range c.Human {
			completed, err := n.complete(ctx, c.At, action)
			if unknown, ok := errors.AsType[service.Unknown](err); ok {
				h.Problems[c.ID] = append(h.Problems[c.ID], recorder.Problem{
					Code: recorder.BadHistory, Kind: action.Kind, Subject: "unknown to " + string(unknown),
					Message: fmt.Sprintf("The person's %s cannot be repeated: %v", action.Kind, err),
				})
			} else if c.Human[i] = completed; err != nil {
				return err
			}
		}
	}
	for _, checker := range each[service.Checker](n.backends) {
		if err := checker.Check(ctx, h); err != nil {
			return err
		}
	}
	return nil
}

func (n *Network) complete(ctx context.Context, at time.Time, action recorder.Action) (_ recorder.Action, err error) {
	for _, completer := range each[service.Completer](n.backends) {
		if action, err = completer.Complete(ctx, at, action); err != nil {
			break
		}
	}
	return action, err
}

// Accounts returns the services that know who their customers are.
func (n *Network) Accounts() []customers.Accounts { return each[customers.Accounts](n.backends) }

// A Question is put to a model outside any trial.
type Question = model.Question

// Ask puts a question through the model gateway and its cache.
func (n *Network) Ask(ctx context.Context, q Question) (string, error) {
	return each[*model.Gateway](n.backends)[0].Ask(ctx, q)
}

// Close closes the services and removes the network's files.
func (n *Network) Close() error {
	err := n.redirect.Close()
	for _, backend := range n.backends {
		err = errors.Join(err, backend.Close())
	}
	return err
}
