package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

// live is a running database, and what its catalogs say that a dump of it would not.
type live struct {
	address address
	// pooled is true if a pooler, or another proxy, answers at the address.
	pooled bool
	// freeConnections is how many more the login could open.
	freeConnections int
	major           int
	locale          locale
	extensions      []liveExtension
	skipped         []string
	roles           []role
	settings        map[string]string
	excluded        []table
	// withheld are the extensions' own tables that the login cannot read in full.
	withheld []unreadableTable
}

// A liveExtension is installed in the source.
type liveExtension struct {
	Name string
	// Columns are those of the application's tables that have one of its types.
	Columns []string
	// Tables are its own that pg_dump would copy the rows of, quoted.
	Tables []string
}

func inspectLive(ctx context.Context, source Source) (*Origin, error) {
	address, err := parseAddress(source.URL)
	if err != nil {
		return nil, err
	}
	conn, err := address.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)

	l := &live{address: address, skipped: source.SkipExtensions}
	origin := &Origin{source: source, content: l}
	var unreadable []unreadableTable
	err = Read(ctx, conn, func() (err error) {
		if err := l.readCatalogs(ctx, conn, source.Exclude); err != nil {
			return err
		}
		unreadable, err = collect(ctx, conn, pgx.RowToStructByPos[unreadableTable], query("unreadable"))
		return err
	})
	if err != nil {
		return nil, usererr.New("read the catalogs: %w", err).At(urlKey).Fix("%s", catalogRemedy(err))
	}
	origin.Major, origin.locale = l.major, l.locale
	return origin, l.checkReadable(unreadable, conn.Config().User)
}

func catalogRemedy(err error) string {
	switch serverError(err).Code {
	case lockNotAvailable:
		return "Another session, such as a migration, holds a table's lock. Run again when it has ended"
	case protocolViolation:
		return "A pooler in statement mode allows no transaction, and so no copy. Name the database's own host and port"
	default:
		return "Use a login that can run pg_dump"
	}
}

func (l *live) readCatalogs(ctx context.Context, conn *pgx.Conn, exclude []string) (err error) {
	var timezone, searchPath string
	var backend uint32
	if err := conn.QueryRow(ctx, query("server")).Scan(&l.major, &timezone, &searchPath, &backend); err != nil {
		return err
	}
	l.pooled = backend != conn.PgConn().PID() // a pooler greets its clients with a process id of its own making
	if _, err := conn.Exec(ctx, "set local search_path = pg_catalog"); err != nil {
		return err
	}
	if err := conn.QueryRow(ctx, query("free_connections")).Scan(&l.freeConnections); err != nil {
		return err
	}
	if err := conn.QueryRow(ctx, query("locale")).Scan(&l.locale.Collate, &l.locale.Ctype, &l.locale.Provider, &l.locale.Name); err != nil {
		return err
	}
	if l.extensions, err = collect(ctx, conn, pgx.RowToStructByPos[liveExtension], query("extensions")); err != nil {
		return err
	}
	if l.roles, err = collect(ctx, conn, pgx.RowToStructByPos[role], query("roles")); err != nil {
		return err
	}
	if l.settings, err = databaseSettings(ctx, conn); err != nil {
		return err
	}
	l.settings["TimeZone"] = cmp.Or(l.settings["TimeZone"], timezone)
	if searchPath != "" {
		l.settings["search_path"] = searchPath
	}
	l.excluded, err = findExcluded(ctx, conn, exclude)
	return err
}

func (l *live) excludedOIDs() []uint32 {
	oids := []uint32{}
	for _, table := range l.excluded {
		oids = append(oids, table.OID)
	}
	return oids
}

// An unreadableTable is a table or sequence that pg_dump would stop at.
type unreadableTable struct {
	OID          uint32
	Name, Quoted string
	// Denied is false if row security is what hides its rows.
	Denied bool
	// Extension is the one that it belongs to, if any.
	Extension string
}

// checkReadable names them all at once, where pg_dump would name the first.
// Hosted databases often deny an extension's tables to every login, so those are copied without rows.
func (l *live) checkReadable(unreadable []unreadableTable, user string) error {
	var denied, filtered []string
	for _, table := range unreadable {
		switch {
		case table.Extension != "":
			l.withheld = append(l.withheld, table)
		case table.Denied:
			denied = append(denied, table.Name)
		case !slices.Contains(l.excludedOIDs(), table.OID):
			filtered = append(filtered, table.Name)
		}
	}
	if len(denied) > 0 {
		return usererr.New("the login %s may not read %s", user, list(denied)).At(urlKey).
			Fix("Grant it SELECT on them and USAGE on their schemas, or all at once: grant pg_read_all_data to %s", quote(user))
	}
	if len(filtered) > 0 {
		return usererr.New("row security would hide rows of %s from the login %s", list(filtered), user).At(urlKey).
			Fix("List them under source.exclude, or let it see every row: alter role %s bypassrls", quote(user))
	}
	return nil
}

// check spares the source a dump that could not be restored for a column's type. The restore finds the rarer needs.
func (l *live) check(ctx context.Context, c *cluster) error {
	if c.server.Major() < l.major {
		return usererr.New("the source needs PostgreSQL %d, but the throwaway server and its pg_dump are version %d", l.major, c.server.Major()).
			Fix("%s", installNewer(l.major))
	}
	var lacking, needs []string
	for _, extension := range l.extensions {
		why, err := c.leavesOut(ctx, extension.Name, l.skipped)
		if err != nil {
			return err
		}
		if why == notInstalled {
			lacking, needs = append(lacking, extension.Name), append(needs, extension.Columns...)
		}
	}
	return c.checkNotNeeded(lacking, needs)
}

func installNewer(major int) string {
	return fmt.Sprintf("Install PostgreSQL %d or newer, or name one with postgres.bin, postgres.image or postgres.url", major)
}

func (l *live) restore(ctx context.Context, t *target) (time.Time, error) {
	for _, name := range slices.Sorted(maps.Keys(l.settings)) {
		if err := t.carry(ctx, name, l.settings[name]); err != nil {
			return time.Time{}, err
		}
	}
	if err := t.cluster.addRoles(ctx, l.roles); err != nil {
		return time.Time{}, fmt.Errorf("copy the source's roles: %w", err)
	}
	at := time.Now()
	return at, withTempDir(t.cluster.server, func(dir string) error {
		a := archive{name: "the source's schema", path: dir}
		if err := l.read(ctx, t, func(ctx context.Context, s *session) error { return s.copyTables(ctx, t, a) }); err != nil {
			return err
		}
		return a.complete(ctx, t)
	})
}

// list joins names, and keeps a long list short.
func list(names []string) string { return text.List(names, 10) }
