package replay

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/history"
	"github.com/replaydiff/replaydiff/replay/internal/query"
	"github.com/replaydiff/replaydiff/replay/internal/saved"
)

func (r *Replay) openServices(ctx context.Context) (err error) {
	cfg := r.config
	options := tap.NetworkOptions{Allow: cfg.Network.Allow, Limits: recorder.Limits(cfg.Limits), Ledger: cfg.Safeguards.Ledger}
	r.network, err = tap.OpenNetwork(ctx, cfg.Services, options, r.newDatabase)
	if usererr.Remedy(err) != "" { // a mistake in a service's section
		return fmt.Errorf("%s: %w", cfg.Place("").File, err)
	}
	return err
}

func (r *Replay) newDatabase(ctx context.Context, name string) (*pgx.ConnConfig, error) {
	conn, err := r.server.Connect(ctx, "postgres")
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	var cached bool
	err = conn.QueryRow(ctx, "select exists (select from pg_database where datname = $1)", r.server.Name(name)).Scan(&cached)
	if err == nil && !cached {
		_, err = conn.Exec(ctx, "create database "+r.server.Name(name)+r.server.CopyStrategy())
	}
	if err != nil {
		return nil, err
	}
	return r.server.Config(r.server.Name(name))
}

// loadServices fills the services from the config's queries, and adds to the history what they find wrong with it.
func (r *Replay) loadServices(ctx context.Context, conn *pgx.Conn, h *history.History) error {
	r.loaded = map[string]map[string]int{}
	loaded := func(service, resource string, count int) {
		if r.loaded[service] == nil {
			r.loaded[service] = map[string]int{}
		}
		r.loaded[service][resource] += count
	}
	shared := &tap.History{Kept: r.kept, Loaded: loaded, Read: func(q config.Query, load func(iter.Seq2[recorder.Fields, error]) (int, error)) error {
		source, err := query.Describe(ctx, conn, q)
		if err != nil {
			return err
		}
		service, resource, _ := strings.Cut(q.Place.Path, ".")
		count, err := load(rowsOf(ctx, conn, source))
		if err != nil {
			return source.Failed(err)
		}
		loaded(service, resource, count)
		return nil
	}}
	if held, err := saved.Held(ctx, conn); err != nil {
		return err
	} else if held {
		shared.Saved = func(key string) saved.Objects { return saved.Read(ctx, conn, key) }
	}
	for _, c := range h.Cases {
		shared.Cases = append(shared.Cases, c.Case)
	}
	shared.Split = func(i, action int, parts []recorder.Action) {
		c := h.Cases[i]
		c.Human[action] = parts[0]
		for _, part := range parts[1:] {
			c.Human, c.Queries = append(c.Human, part), append(c.Queries, c.Queries[action])
		}
		shared.Cases[i].Human = c.Human
	}
	for _, s := range h.Supplied {
		add := func(i int, action recorder.Action) {
			s.Add(h.Cases[i], action)
			shared.Cases[i].Human = h.Cases[i].Human
		}
		doubt := func(i int, d recorder.Doubt) { h.Cases[i].Doubts = append(h.Cases[i].Doubts, d) }
		shared.Sources = append(shared.Sources, tap.Source{From: s.Config.From, About: s.Config.About, Subjects: s.Subjects, Add: add, Doubt: doubt})
	}
	err := r.network.Load(ctx, shared)
	for _, c := range h.Cases {
		c.Problems = append(c.Problems, shared.Problems[c.ID]...)
	}
	h.Warnings = append(h.Warnings, shared.Warnings...)
	return err
}

// rowsOf gives every time the source's zone, which only the database knows.
func rowsOf(ctx context.Context, conn *pgx.Conn, source *query.Select) iter.Seq2[recorder.Fields, error] {
	var columns []string
	for _, name := range source.Names() {
		column := "q." + catalog.Quote(name)
		if oid := source.Type(name); oid == pgtype.TimestampOID || oid == pgtype.DateOID {
			column = source.Moment(name) + " as " + catalog.Quote(name)
		}
		columns = append(columns, column)
	}
	sql := fmt.Sprintf("select to_jsonb(r.*) from (select %s from %s) r", strings.Join(columns, ", "), source.From())
	return func(yield func(recorder.Fields, error) bool) {
		batches, stop := make(chan []recorder.Fields, 2), make(chan struct{})
		var err error
		go func() {
			defer close(batches)
			err = readAhead(ctx, conn, sql, batches, stop)
		}()
		defer func() {
			close(stop)
			for range batches { // until the connection is free again
			}
		}()
		for batch := range batches {
			for _, row := range batch {
				if !yield(row, nil) {
					return
				}
			}
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

// readAhead decodes rows while the service works on earlier ones. Each takes about as long, and there may be millions.
func readAhead(ctx context.Context, conn *pgx.Conn, sql string, batches chan<- []recorder.Fields, stop <-chan struct{}) error {
	const batchBytes = 64 << 10
	rows, _ := conn.Query(ctx, sql, pgx.QueryResultFormats{pgx.TextFormatCode}) // Err reports the error
	defer rows.Close()
	for more := true; more; {
		var batch []recorder.Fields
		for size := 0; size < batchBytes; size += len(rows.RawValues()[0]) {
			if more = rows.Next(); !more {
				break
			}
			var row recorder.Fields
			if err := row.UnmarshalJSON(rows.RawValues()[0]); err != nil {
				return err
			}
			batch = append(batch, row)
		}
		select {
		case batches <- batch:
		case <-stop:
			return nil
		}
	}
	return rows.Err()
}

// unserved warns of each kind of action that people took on objects for which the config has no query.
func (r *Replay) unserved(h *history.History) (warnings []string) {
	for _, k := range kinds.All() {
		taken := slices.ContainsFunc(h.Cases, func(c *history.Case) bool {
			return slices.ContainsFunc(c.Human, func(a recorder.Action) bool { return a.Kind == k.Name })
		})
		if _, served := r.loaded[k.Service][k.Resource]; taken && k.Resource != "" && !served {
			warnings = append(warnings, fmt.Sprintf("%s: %s has no %s, so the agent cannot do there what people did. Add the query %s.%[3]s.",
				k.Name, strings.ToUpper(k.Service[:1])+k.Service[1:], k.Resource, k.Service))
		}
	}
	return warnings
}
