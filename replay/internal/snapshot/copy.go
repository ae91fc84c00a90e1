package snapshot

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/pgserver"
)

// Options let the caller take part in a copy. Both are optional.
type Options struct {
	// BeforeRestore gets the superuser's connection to the new, empty database.
	BeforeRestore func(ctx context.Context, conn *pgx.Conn) error
	// Rewrite changes each CREATE and ALTER statement before it runs. It never sees rows.
	Rewrite func(sql string) string
}

// Info describes a finished copy.
type Info struct {
	// At is when the copy was taken: for a dump its creation time, else the file's.
	At       time.Time
	Timezone string
	// Settings are the database's own, TimeZone included. CREATE DATABASE … TEMPLATE does not pass them on.
	// The values are as set_config and start-up parameters take them.
	Settings map[string]string
	// Excluded are the tables that were left without rows.
	Excluded []string
	// Unreached are those that were left without rows because nothing in the config leads to them, and Partial those of source.where.
	Unreached, Partial []string
	Warnings           []string
}

// CopyTo creates the database and fills it. After an error the database does not exist.
func (o *Origin) CopyTo(ctx context.Context, server *pgserver.Server, database string, opts Options) (Info, error) {
	c, err := openCluster(ctx, server)
	if err != nil {
		return Info{}, err
	}
	info, err := o.copyTo(ctx, c, database, opts)
	return info, errors.Join(err, c.close(ctx))
}

func (o *Origin) copyTo(ctx context.Context, c *cluster, database string, opts Options) (Info, error) {
	if err := o.content.check(ctx, c); err != nil {
		return Info{}, err
	}
	warnings, err := c.createDatabase(ctx, database, o.locale)
	if err != nil {
		return Info{}, err
	}
	info, err := o.fill(ctx, c, database, opts)
	if err != nil {
		return Info{}, errors.Join(err, c.dropDatabase(ctx, database))
	}
	info.Warnings = append(warnings, info.Warnings...)
	return info, nil
}

func (o *Origin) fill(ctx context.Context, c *cluster, database string, opts Options) (info Info, err error) {
	t, err := openTarget(ctx, c, database, opts.Rewrite)
	if err != nil {
		return info, err
	}
	defer t.close(ctx)
	t.exclusion.patterns, t.extensions.skipped = o.source.Exclude, o.source.SkipExtensions

	if err := t.setTimezone(ctx, o.source.Timezone); err != nil {
		return info, err
	}
	if opts.BeforeRestore != nil {
		if err := opts.BeforeRestore(ctx, t.admin); err != nil {
			return info, err
		}
	}
	if info.At, err = o.content.restore(ctx, t); err != nil {
		return info, err
	}
	if info.Excluded, err = t.emptyExcluded(ctx); err != nil {
		return info, err
	}
	if err := t.finish(ctx); err != nil {
		return info, err
	}
	if info.Settings, err = databaseSettings(ctx, t.admin); err != nil {
		return info, err
	}
	info.Unreached, info.Partial = t.unreached, t.partial
	info.Timezone, info.Warnings = info.Settings["TimeZone"], t.allWarnings()
	return info, nil
}

// A target is the database that is being filled.
type target struct {
	cluster  *cluster
	database string
	admin    *pgx.Conn
	rewrite  func(string) string
	// strict makes an error of what would be left out: the user wrote it for this copy.
	strict bool

	ownTimezone bool // the config's, which the source's must not replace
	exclusion   exclusion
	omitted     omissions
	extensions  extensions
	checks      []string // the statements that bring back the checks that were set aside
	refreshes   []string // of materialized views, held back until the copy is cut off
	warnings    []string
	narrowing
}

func openTarget(ctx context.Context, c *cluster, database string, rewrite func(string) string) (*target, error) {
	admin, err := c.server.Connect(ctx, database)
	if err != nil {
		return nil, err
	}
	if rewrite == nil {
		rewrite = func(sql string) string { return sql }
	}
	return &target{cluster: c, database: database, admin: admin, rewrite: rewrite}, nil
}

func (t *target) close(ctx context.Context) { _ = t.admin.Close(ctx) } // nothing is pending

func (t *target) warn(format string, args ...any) {
	t.warnings = append(t.warnings, fmt.Sprintf(format, args...))
}

func (t *target) allWarnings() []string {
	return slices.Concat(t.warnings, t.extensions.warnings(), t.omitted.warnings())
}

// finish cuts the copy off, and only then runs the queries of its materialized views.
func (t *target) finish(ctx context.Context) error {
	if err := t.dropOutbound(ctx); err != nil {
		return err
	}
	conn, err := t.cluster.connectAsOwner(ctx, t.database, false)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	for _, refresh := range t.refreshes {
		if _, err := conn.Exec(ctx, refresh); err != nil && !t.omitted.explains(err) {
			t.warn("%s failed, so the view cannot be read: %v", excerpt(refresh), err)
		}
	}
	// As the database's owner: this covers its tables, and leaves the shared catalogs alone.
	_, err = conn.Exec(ctx, "analyze")
	return err
}
