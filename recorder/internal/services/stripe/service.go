package stripe

import (
	"context"
	"crypto/rand"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/replaydiff/replaydiff/internal/conf"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
	"github.com/replaydiff/replaydiff/recorder/internal/services/stripe/saved"
)

// section says which Stripe the agent talks to, and holds the queries that fill it. Any query may be empty.
type section struct {
	Mode    string `yaml:"mode"`
	TestKey string `yaml:"key" expand:"later"`
	TestURL string `yaml:"url" expand:"later"`

	// History is a file or a folder of API objects, events and the dashboard's exports.
	History string `yaml:"history"`

	Charges       conf.Query `yaml:"charges"`
	Refunds       conf.Query `yaml:"refunds"`
	Disputes      conf.Query `yaml:"disputes"`
	Customers     conf.Query `yaml:"customers"`
	Subscriptions conf.Query `yaml:"subscriptions"`

	upstream *Upstream
}

// Service returns the config's section with its defaults.
func Service() service.Service { return &section{Mode: "embedded"} }

func (*section) Key() string { return "stripe" }

// Supplies implements [conf.Supplier].
func (*section) Supplies() string { return "stripe" }

// Saved implements [conf.Saver].
func (s *section) Saved() (string, iter.Seq2[map[string]any, error]) {
	return s.History, saved.Read(s.History)
}

func (s *section) Validate(c *conf.Checker) {
	s.History = c.Absolute(s.History)
	c.RequireOneOf("stripe.mode", s.Mode, "embedded", "test")
	c.Require(s.Mode != "test" || s.TestKey != "", "stripe.key", "test mode has no key.\nGive key: ${STRIPE_TEST_KEY}")
}

func (s *section) ReadKeys(c *conf.Checker) (err error) {
	if s.Mode != "test" {
		return nil
	}
	key, url := c.Expand("stripe.key", s.TestKey), c.Expand("stripe.url", s.TestURL)
	if err = c.Err(); err == nil {
		s.upstream, err = NewUpstream(key, url)
	}
	return err
}

func (*section) EnvNames() []string { return slices.Collect(maps.Keys(endpoint{}.Access().Env)) }

func (s *section) Open(ctx context.Context, newDatabase service.NewDatabase) (service.Backend, error) {
	database, err := newDatabase(ctx, "stripe")
	if err != nil {
		return nil, fmt.Errorf("make a database for Stripe's objects: %w", err)
	}
	store, err := NewStore(ctx, database)
	if err != nil {
		return nil, err
	}
	store.Use(s.upstream)
	return Backend{Store: store, section: *s}, nil
}

// A Backend serves a store to the workers.
type Backend struct {
	*Store
	section section
}

// Load implements [service.Loader].
func (b Backend) Load(ctx context.Context, h *service.History) error {
	f, err := b.fillOnce(ctx, h)
	if err != nil {
		return err
	}
	h.Warnings = append(h.Warnings, f.Warnings...)
	return b.supply(ctx, h)
}

// fill is the part of loading that is the same for any cases.
func (b Backend) fill(ctx context.Context, h *service.History, f *filling) error {
	if path, objects := b.section.Saved(); path != "" {
		if err := b.LoadHistory(ctx, h.SavedOr("stripe", objects)); err != nil {
			return fmt.Errorf("stripe.history: %w", err)
		}
		if err := b.report(ctx, h, f); err != nil {
			return err
		}
	}
	for _, from := range []struct {
		resource string
		query    conf.Query
	}{
		{"charges", b.section.Charges}, // first, as the others refer to them
		{"refunds", b.section.Refunds},
		{"disputes", b.section.Disputes},
		{"customers", b.section.Customers},
		{"subscriptions", b.section.Subscriptions},
	} {
		if from.query.SQL == "" {
			continue
		}
		units := &unitCheck{query: from.query}
		load := func(rows iter.Seq2[recorder.Fields, error]) (int, error) {
			count, err := b.Store.Load(ctx, from.resource, units.watch(from.resource, rows))
			f.Counts[from.resource] += count
			return count, err
		}
		if err := h.Read(from.query, load); err != nil {
			return err
		}
		f.Warnings = append(f.Warnings, units.warnings()...)
	}
	return nil
}

// report says how many objects the history gave of each resource that a query could give.
func (b Backend) report(ctx context.Context, h *service.History, f *filling) error {
	for resource, from := range sources {
		var count int
		if err := b.pool.QueryRow(ctx, "select count(*) from "+from.kind.table()).Scan(&count); err != nil {
			return fmt.Errorf("read the Stripe history: %w", err)
		}
		if count > 0 && h.Loaded != nil {
			f.Counts[resource] = count
			h.Loaded("stripe", resource, count)
		}
	}
	return nil
}

// Listen makes up the worker's key.
func (b Backend) Listen(w service.Worker) (service.Endpoint, error) {
	return endpoint{store: b.Store, worker: w, key: "sk_test_" + rand.Text()}, nil
}

// Close closes the store.
func (b Backend) Close() error {
	b.Store.Close()
	return nil
}

type endpoint struct {
	service.Stateless
	store  *Store
	worker service.Worker
	key    string
}

func (e endpoint) Access() service.Access {
	return service.Access{
		Env:     map[string]string{"STRIPE_API_KEY": e.key, "STRIPE_SECRET_KEY": e.key, "STRIPE_API_BASE": e.worker.URL},
		Secrets: map[string]string{"STRIPE_API_KEY": e.key},
	}
}

func (e endpoint) Begin(t *service.Trial) (service.Session, error) {
	return session{account: e.store.Account(t.Journal, e.key), trial: t, worker: e.worker}, nil
}

// Join implements [service.Joiner]: the agent and the application have one account.
func (e endpoint) Join(t *service.Trial, agent service.Session) service.Session {
	return session{account: agent.(session).account.For(t.Journal, e.key), trial: t, worker: e.worker}
}
