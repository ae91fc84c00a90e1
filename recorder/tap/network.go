package tap

import (
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
	"github.com/replaydiff/replaydiff/recorder/internal/services/model"
)

// NetworkOptions say what an agent may reach, and how much.
type NetworkOptions struct {
	// Allow lists the host:port addresses that are real, and not recorded.
	Allow  []string
	Stubs  []Stub
	Models ModelOptions
	Limits recorder.Limits
	// Ledger names the tables whose changes are counted at each send.
	Ledger []string
}

// A Network is the world outside Postgres and Stripe. All workers share it.
type Network struct {
	options  NetworkOptions
	redirect *httpproxy.Redirect
	stubs    httpproxy.Stubs
	models   *model.Gateway
}

// NewNetwork makes the run's certificate authority. The caller must call [Network.Close].
func NewNetwork(options NetworkOptions) (n *Network, err error) {
	n = &Network{options: options}
	if n.stubs, err = httpproxy.NewStubs(options.Stubs); err != nil {
		return nil, err
	}
	if n.models, err = model.New(options.Models); err != nil {
		return nil, err
	}
	if n.redirect, err = httpproxy.NewRedirect(options.Allow); err != nil {
		return nil, err
	}
	return n, nil
}

// Close removes the network's files.
func (n *Network) Close() error {
	n.models.Close()
	return n.redirect.Close()
}
