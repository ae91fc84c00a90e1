// Package snapshot copies a source into a database on the throwaway server.
//
// The source is only read. The copy keeps its owners, grants and row security,
// and has lost whatever could reach back to it.
package snapshot

import (
	"context"
	"embed"
	"errors"
	"os"
	"time"

	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

// A Source says what to copy. It has one of URL and Dump.
type Source struct {
	// URL is a connection string, as a URL or as key=value pairs.
	URL string
	// Dump is the path of a dump in any of pg_dump's formats, or of an SQL file. Files may be gzipped.
	Dump string
	// Exclude names the tables to copy without rows; * matches any text.
	Exclude []string
	// Timezone replaces the source's own.
	Timezone string
	// Where has, per table, the condition for the rows to copy. Only [Data] heeds it.
	Where map[string]string
	// SkipExtensions are left out, with what depends on them.
	SkipExtensions []string
}

// An Origin is a source that has been found fit to copy.
type Origin struct {
	// Major is the oldest PostgreSQL version that can take the copy, or 0 if that is unknown.
	Major int

	source  Source
	locale  locale
	content content
}

// content is where schema and rows come from: a live database or a dump.
type content interface {
	// check finds, before anything is copied, what the server lacks.
	check(ctx context.Context, c *cluster) error
	// restore fills the target and returns the moment that it shows.
	restore(ctx context.Context, t *target) (time.Time, error)
}

// Inspect checks that a source can be read, and finds out which server it needs.
func Inspect(ctx context.Context, source Source) (*Origin, error) {
	switch {
	case source.URL != "" && source.Dump != "":
		return nil, usererr.New("source has both url and dump").Fix("Keep one of them")
	case source.URL != "":
		return inspectLive(ctx, source)
	case source.Dump != "":
		return inspectDump(source)
	default:
		return nil, usererr.New("source has neither url nor dump").Fix("Give one of them")
	}
}

// withTempDir lends a folder that does not outlive the server.
func withTempDir(server *pgserver.Server, use func(dir string) error) error {
	dir, err := server.TempDir()
	if err != nil {
		return err
	}
	return errors.Join(use(dir), os.RemoveAll(dir))
}

//go:embed sql
var queries embed.FS

func query(name string) string {
	text, err := queries.ReadFile("sql/" + name + ".sql")
	if err != nil {
		panic(err)
	}
	return string(text)
}
