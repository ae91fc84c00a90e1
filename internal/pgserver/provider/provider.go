// Package provider finds a PostgreSQL server for the copy: an installed one, a
// container, a download, or a scratch cluster of the user's.
package provider

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/replaydiff/replaydiff/internal/pgserver"
)

// A Request says where the server may come from, and what the source needs of it.
type Request struct {
	// Provider is auto, local, docker, download or server.
	Provider string
	// Bin, Image and URL are the config's, and may be empty.
	Bin, Image, URL string
	// Major is the source's version, or 0 if that is unknown.
	Major int
	// CheckCluster refuses, by its system identifier, a cluster that must not be written to.
	CheckCluster func(identifier int64) error
	// CheckFit refuses a server that cannot take the copy.
	CheckFit func(context.Context, *pgserver.Server) error
	// Progress is told of slow steps.
	Progress func(step string)
}

const (
	oldestMajor = 13 // the first with DROP DATABASE … WITH (FORCE)
	newestMajor = 18 // serves a source whose version is unknown
)

var providers = map[string]func(context.Context, Request) (*pgserver.Server, error){
	"local":    startLocal,
	"docker":   startContainer,
	"download": startDownloaded,
	"server":   borrowServer,
}

// Start returns a server that is fit for the source. The caller must stop it.
func Start(ctx context.Context, r Request) (*pgserver.Server, error) {
	names := r.candidates()
	if len(names) == 1 {
		return r.start(ctx, names[0])
	}
	var failures strings.Builder
	for _, name := range names {
		server, err := r.start(ctx, name)
		if err == nil || ctx.Err() != nil {
			return server, err
		}
		cause, _, _ := strings.Cut(err.Error(), "\n")
		r.Progress(fmt.Sprintf("Passing over the %s provider: %s", name, cause))
		fmt.Fprintf(&failures, "\n  %s: %s", name, strings.ReplaceAll(err.Error(), "\n", "\n    "))
	}
	return nil, errors.New("no provider has a PostgreSQL server for the copy. Mend one of them:" + failures.String())
}

func (r Request) candidates() []string {
	switch {
	case r.Provider != "auto":
		return []string{r.Provider}
	case r.Image != "":
		return []string{"docker"}
	case r.Bin != "":
		return []string{"local"}
	default:
		return []string{"local", "docker", "download"}
	}
}

func (r Request) start(ctx context.Context, name string) (*pgserver.Server, error) {
	slog.DebugContext(ctx, "starting a server", "provider", name, "major", r.Major)
	server, err := providers[name](ctx, r)
	if err != nil {
		return nil, err
	}
	if err := r.CheckFit(ctx, server); err != nil {
		return nil, errors.Join(err, server.Stop())
	}
	return server, nil
}

func startLocal(ctx context.Context, r Request) (*pgserver.Server, error) {
	install, err := pgserver.Find(ctx, r.Bin, r.Major)
	if err != nil {
		return nil, err
	}
	return pgserver.Start(ctx, install)
}
