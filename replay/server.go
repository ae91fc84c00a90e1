package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/internal/pgserver/provider"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay/internal/backups"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/snapshot"
)

// startServer returns a server from the config's provider that can take the source. Progress may be nil.
func startServer(ctx context.Context, cfg *config.Config, origin *snapshot.Origin, progress func(string)) (*pgserver.Server, error) {
	postgres, err := cfg.ExpandPostgres()
	if err != nil {
		return nil, err
	}
	if progress == nil {
		progress = func(string) {}
	}
	sweep(ctx, progress)
	return provider.Start(ctx, provider.Request{
		Provider: postgres.Provider, Bin: postgres.Bin, Image: postgres.Image, URL: postgres.URL,
		Major:    origin.Major,
		Progress: progress,
		CheckCluster: func(identifier int64) error {
			return errors.Join(origin.CheckCluster(ctx, identifier), backups.CheckCluster(ctx, cfg, identifier))
		},
		CheckFit: func(ctx context.Context, server *pgserver.Server) error {
			return errors.Join(origin.CheckFit(ctx, server), checkMemberships(cfg, server))
		},
	})
}

func sweep(ctx context.Context, progress func(string)) {
	if _, err := provider.Sweep(ctx); err != nil {
		progress("Could not remove all that a killed run left: " + err.Error())
	}
}

// checkMemberships keeps the agent out of a shared server's own roles, which may be superusers.
func checkMemberships(cfg *config.Config, server *pgserver.Server) error {
	roles := map[string][]string{"role": cfg.Role.MemberOf}
	for _, p := range cfg.Processes {
		roles[p.Key()+".role"] = p.Role.MemberOf
	}
	for key, names := range roles {
		if i := slices.IndexFunc(names, server.HadRole); i >= 0 {
			return usererr.New("%s is one of the roles of the server in postgres.url, and the agent may not join those", names[i]).
				At(cfg.Place(key + ".member_of")).Fix("Use a cluster that has no role of that name")
		}
	}
	return nil
}

// Clean removes what killed runs left behind, and lists it: on this machine and, if
// the config file exists and names one, on a scratch server. Live runs keep what is theirs.
func Clean(ctx context.Context, configFile string) (removed []string, err error) {
	removed, err = provider.Sweep(ctx)
	onServer, serverErr := cleanServer(ctx, configFile)
	inCache, _, cacheErr := cleanCache(ctx, configFile, false)
	return slices.Concat(removed, onServer, inCache), errors.Join(err, cmp.Or(serverErr, cacheErr))
}

func cleanServer(ctx context.Context, configFile string) ([]string, error) {
	if _, err := os.Stat(configFile); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	cfg, err := config.Load(configFile)
	if err != nil || cfg.Postgres.Provider != "server" {
		return nil, err
	}
	postgres, err := cfg.ExpandPostgres()
	if err != nil {
		return nil, err
	}
	return provider.SweepServer(ctx, postgres.URL)
}

const probeTime = 5 * time.Second

// explain puts a dead server before the many errors that it causes.
func (r *Replay) explain(ctx context.Context, failure error) error {
	if failure == nil || ctx.Err() != nil {
		return failure
	}
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	conn, err := r.server.Connect(ctx, "postgres")
	if err != nil {
		return fmt.Errorf("the throwaway PostgreSQL server has stopped.\nCheck the machine's free memory and disk. The first sign was: %w", failure)
	}
	return errors.Join(failure, conn.Close(ctx))
}
