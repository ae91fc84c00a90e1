// Package replay replays the cases that people handled through an agent, each in its own past.
//
// [Prepare] reads a config file and copies its source to a throwaway server.
// [Replay.Run] then hands over one judged result for each trial of each case.
package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"runtime"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/customers"
	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
	"github.com/replaydiff/replaydiff/replay/internal/agent"
	"github.com/replaydiff/replaydiff/replay/internal/app"
	"github.com/replaydiff/replaydiff/replay/internal/cache"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/history"
	"github.com/replaydiff/replaydiff/replay/internal/initconfig"
	"github.com/replaydiff/replaydiff/replay/internal/mask"
	"github.com/replaydiff/replaydiff/replay/internal/settle"
	"github.com/replaydiff/replaydiff/replay/internal/snapshot"
	"github.com/replaydiff/replaydiff/replay/internal/workerdb"
)

// Options say what to replay. With no Last, Cases or Reviewed, the config's cases.last applies.
type Options struct {
	// Config is the path of the config file. The default is replaydiff.yaml.
	Config string
	// Snapshot is a folder from [TakeSnapshot], which stands in for the config's source and imports.
	Snapshot string
	// Last replays that many of the newest cases.
	Last int
	// Cases replays these cases too, whatever their age. Each must exist.
	Cases []string
	// Reviewed replays a baseline's cases too, as far as they exist and are not skipped.
	Reviewed []string
	// Repeat is the number of trials of each case. The default is one.
	Repeat int
	// Workers is how many agents run at once. The default suits the machine and its free disk.
	Workers int
	// Shard keeps only that part of the cases, out of Shards, from 1.
	Shard, Shards int
	// Resume, if set, is the manifest of the run to go on with. It gives the cases, the trials and the shard.
	Resume *recorder.Manifest
	// Fresh copies the source again, even if the config's cache has a copy that would do.
	Fresh bool
	// Once promises a single call of [Replay.Run] or [Replay.Shell]. A lone trial can then work in the cached copy itself.
	Once bool
	// Progress, if set, is told of each slow step of the preparation, and of each warning about the cases.
	Progress func(step string)
}

func (o Options) tell(step string) {
	if o.Progress != nil {
		o.Progress(step)
	}
}

// A Replay is a prepared copy and the cases to replay on it.
type Replay struct {
	config    *config.Config
	agent     *agent.Agent
	app       *app.App
	settle    *settle.Plan
	server    *pgserver.Server
	network   *tap.Network
	template  *workerdb.Template
	customers *customers.Directory
	masks     *mask.Key
	manifest  recorder.Manifest
	// cached owns the server, if that runs on a copy from the cache.
	cached      *cache.Copy
	sourceMajor int
	// kept is what the cache holds for the services and the masks, by their keys in the config.
	kept map[string][]byte
	// loaded counts the objects that the services made of their queries, by service and resource.
	loaded map[string]map[string]int
	// cases are the manifest's, and omit tells which of their trials to leave out.
	cases []*history.Case
	omit  func(id string, trial int) bool
}

// ReadRules reads the compare section of a config file, and needs no database.
func ReadRules(configFile string) (differ.Rules, error) { return config.LoadRules(configFile) }

// Prepare copies the source and reads the history. The caller must call [Replay.Close].
func Prepare(ctx context.Context, options Options) (_ *Replay, err error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	r := &Replay{}
	if r.config, err = loadConfig(options.Config); err != nil {
		return nil, err
	}
	if r.agent, err = agent.New(r.config, app.EnvNames(r.config)); err != nil {
		return nil, err
	}
	if r.app, err = app.New(r.config); err != nil {
		return nil, err
	}
	if r.settle, err = settle.NewPlan(r.config, app.EnvNames(r.config)); err != nil {
		return nil, err
	}
	if err := r.config.ReadKeys(); err != nil {
		return nil, err
	}
	if err := r.copySource(ctx, options); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	r.describe(options)
	if err := r.plan(options); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	if err := r.chooseWorkers(options); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	for _, warning := range r.template.History.Warnings { // in time to stop a run that would teach nothing
		options.tell("Warning: " + warning)
	}
	return r, nil
}

// loadConfig refuses a draft that is not finished.
func loadConfig(path string) (*config.Config, error) {
	if path == "" {
		path = "replaydiff.yaml"
	}
	if err := initconfig.RefuseMarked(path); err != nil {
		return nil, err
	}
	return config.Load(path)
}

func (r *Replay) copySource(ctx context.Context, options Options) (err error) {
	if options.Snapshot != "" {
		if r.manifest.SnapshotDir, err = filepath.Abs(options.Snapshot); err != nil {
			return err
		}
	}
	var base *workerdb.Base
	if r.config.Cache != nil {
		base, err = r.cachedBase(ctx, options)
	} else {
		base, err = r.copyBase(ctx, options, options.selection(r.config))
	}
	if err != nil {
		return err
	}
	if err := base.Admit(ctx); err != nil {
		return err
	}
	return r.chooseCases(ctx, base, options)
}

// copyBase starts a server and copies the source to it, with as much of its past as the selection needs.
func (r *Replay) copyBase(ctx context.Context, options Options, selection history.Selection) (*workerdb.Base, error) {
	data, err := snapshot.Open(ctx, r.config, options.Snapshot)
	if err != nil {
		return nil, err
	}
	copied := "snapshot"
	if options.Snapshot == "" {
		copied = "source"
		if err := workerdb.AddPast(ctx, r.config, data, &selection); err != nil {
			return nil, err
		}
	}
	r.manifest.Snapshot, r.sourceMajor = data.ID, data.Source.Major
	if err := r.checkResumable(options, data.ID); err != nil {
		return nil, err
	}
	if r.server, err = startServer(ctx, r.config, data.Source, options.Progress); err != nil {
		return nil, err
	}
	if _, ours := r.server.Install(); ours && r.config.Cache != nil {
		if err := r.server.PrepareToKeep(ctx); err != nil {
			return nil, err
		}
	}
	options.tell(fmt.Sprintf("Copying the %s to a throwaway PostgreSQL %d server", copied, r.server.Major()))
	base, err := workerdb.Copy(ctx, r.config, data.Whole, r.server)
	if err != nil {
		return nil, err
	}
	r.masks = data.Key()
	return base, base.Compact(ctx, r.masks.Rewritten())
}

// chooseCases reads the cases and what people did, and readies the services and the template for them.
func (r *Replay) chooseCases(ctx context.Context, base *workerdb.Base, options Options) (err error) {
	if err := r.openServices(ctx); err != nil { // only now, as the copy has masked the stubs
		return err
	}
	var cases *history.History
	err = base.Read(ctx, func(ctx context.Context, conn *pgx.Conn) (err error) {
		if cases, err = history.Read(ctx, conn, r.config, base.Tables, options.selection(r.config)); err != nil {
			return err
		}
		if r.customers, err = cases.Directory(ctx, conn); err != nil {
			return err
		}
		return r.loadServices(ctx, conn, cases)
	})
	if err != nil {
		return err
	}
	slog.DebugContext(ctx, "read the history", "cases", cases.Total, "selected", len(cases.Cases))
	base.InPlace = r.cached != nil && options.Once && len(cases.Cases) == 1 && options.Repeat <= 1 && options.Resume == nil
	r.template, err = base.IntoTemplate(ctx, cases)
	return err
}

func (r *Replay) describe(options Options) {
	r.manifest = recorder.Manifest{
		Config:      r.config.Path,
		ConfigHash:  r.config.Hash,
		Snapshot:    r.manifest.Snapshot,
		SnapshotDir: r.manifest.SnapshotDir,
		Command:     r.config.Agent.Command,
		Postgres:    strconv.Itoa(r.server.Major()),
		Repeat:      max(options.Repeat, 1),
		Limited:     len(options.Cases) > 0 && len(options.Reviewed) == 0,
	}
	r.template.Describe(&r.manifest)
	r.agent.Describe(&r.manifest)
	r.app.Describe(&r.manifest)
}

func (r *Replay) chooseWorkers(options Options) (err error) {
	// Agents mostly wait for their model, so even a small machine keeps four busy.
	wanted := min(cmp.Or(options.Workers, min(max(runtime.NumCPU(), 4), 8)), len(r.manifest.Cases)*r.manifest.Repeat)
	r.manifest.Workers, err = r.template.Workers(wanted, options.Workers > 0)
	if err == nil && r.manifest.Workers < wanted {
		options.tell(fmt.Sprintf("The free disk has room for only %d of the usual %d workers", r.manifest.Workers, wanted))
	}
	return err
}

// Manifest says what will be replayed, and how far the replay can be trusted.
func (r *Replay) Manifest() recorder.Manifest { return r.manifest }

// Rules are those by which the results are judged.
func (r *Replay) Rules() differ.Rules { return r.config.Compare }

// Close stops the throwaway server and removes the copy, unless it is cached.
func (r *Replay) Close() error {
	var errs []error
	if r.template != nil {
		errs = append(errs, r.template.Close())
	}
	if r.network != nil {
		errs = append(errs, r.network.Close())
	}
	if r.cached != nil {
		errs = append(errs, r.cached.Close())
	} else if r.server != nil {
		errs = append(errs, r.server.Stop())
	}
	return errors.Join(errs...)
}
