package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/wording"
)

const connectTimeout = 15 * time.Second

// live is a running database, and what its catalogs say that a dump of it would not.
type live struct {
	address    address
	major      int
	locale     locale
	extensions []string
	roles      []role
	settings   map[string]string
	excluded   []table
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

	l := &live{address: address}
	if err := l.readCatalogs(ctx, conn, source.Exclude); err != nil {
		return nil, fmt.Errorf("source.url: read the catalogs: %w.\nUse a login that can run pg_dump", err)
	}
	if err := l.checkReadable(ctx, conn); err != nil {
		return nil, err
	}
	origin := &Origin{Major: l.major, source: source, locale: l.locale, content: l}
	excluded := []uint32{}
	for _, table := range l.excluded {
		excluded = append(excluded, table.OID)
	}
	if err := conn.QueryRow(ctx, query("size"), excluded).Scan(&origin.size); err != nil {
		return nil, fmt.Errorf("source.url: read the tables' sizes: %w", err)
	}
	return origin, nil
}

func (a address) connect(ctx context.Context) (*pgx.Conn, error) {
	config, err := pgx.ParseConfig(a.public)
	if err != nil {
		return nil, fmt.Errorf("source.url: %w.\nCorrect the connection string", err)
	}
	config.Password = cmp.Or(a.password, config.Password)
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	config.DefaultQueryExecMode = pgx.QueryExecModeExec // leaves no prepared statement in a pooler
	config.RuntimeParams["client_encoding"] = "UTF8"
	delete(config.RuntimeParams, "timezone") // from PGTZ, and we want the source's

	conn, err := pgx.ConnectConfig(ctx, config)
	if err == nil {
		return conn, nil
	}
	remedy := "Check the host, the port and sslmode, and that this machine may reach the server"
	switch serverError(err).Code {
	case invalidPassword:
		remedy = "Check the user and the password; in a URL, any of @ / : ? # % in them must be percent-encoded"
	case invalidAuthorization:
		remedy = "Check the user and sslmode, and that the server lets this machine log in (pg_hba.conf)"
	case undefinedDatabase:
		remedy = "Check the database's name"
	}
	return nil, fmt.Errorf("source.url: %s.\n%s", withoutRepeats(err), remedy)
}

// withoutRepeats drops a line that is like the one before, since pgx tries each address with TLS and then without.
func withoutRepeats(err error) string {
	lines := slices.Compact(strings.Split(err.Error(), "\n\t"))
	if len(lines) == 2 { // a heading and one cause
		return strings.Join(lines, " ")
	}
	return strings.Join(lines, "\n\t")
}

func (l *live) readCatalogs(ctx context.Context, conn *pgx.Conn, exclude []string) (err error) {
	// Never committed: it ends with the connection.
	if _, err := conn.Exec(ctx, "begin read only; set local search_path = pg_catalog"); err != nil {
		return err
	}
	var timezone string
	const basics = `select current_setting('server_version_num')::int / 10000, current_setting('TimeZone'),
		array(select extname::text from pg_extension order by 1)`
	if err := conn.QueryRow(ctx, basics).Scan(&l.major, &timezone, &l.extensions); err != nil {
		return err
	}
	if err := conn.QueryRow(ctx, query("locale")).Scan(&l.locale.Collate, &l.locale.Ctype, &l.locale.Provider, &l.locale.Name); err != nil {
		return err
	}
	if l.roles, err = collect(ctx, conn, pgx.RowToStructByPos[role], query("roles")); err != nil {
		return err
	}
	if l.settings, err = databaseSettings(ctx, conn); err != nil {
		return err
	}
	l.settings["TimeZone"] = cmp.Or(l.settings["TimeZone"], timezone)
	l.excluded, err = findExcluded(ctx, conn, exclude)
	return err
}

// checkReadable names all the tables that pg_dump would stop at, one by one.
func (l *live) checkReadable(ctx context.Context, conn *pgx.Conn) error {
	type obstacle struct {
		OID    uint32
		Name   string
		Denied bool
	}
	obstacles, err := collect(ctx, conn, pgx.RowToStructByPos[obstacle], query("unreadable"))
	if err != nil {
		return fmt.Errorf("source.url: check the login's rights: %w", err)
	}
	var denied, filtered []string
	for _, o := range obstacles {
		if o.Denied {
			denied = append(denied, o.Name)
		} else if !slices.ContainsFunc(l.excluded, func(t table) bool { return t.OID == o.OID }) {
			filtered = append(filtered, o.Name)
		}
	}
	user := conn.Config().User
	if len(denied) > 0 {
		return fmt.Errorf("source.url: the login %s may not read %s.\n"+
			"Grant it SELECT on them and USAGE on their schemas, or all at once: grant pg_read_all_data to %s", user, list(denied), quote(user))
	}
	if len(filtered) > 0 {
		return fmt.Errorf("source.url: row security would hide rows of %s from the login %s.\n"+
			"List them under source.exclude, or let it see every row: alter role %s bypassrls", list(filtered), user, quote(user))
	}
	return nil
}

func (l *live) check(ctx context.Context, c *cluster) error {
	if err := checkVersion(l.major, c); err != nil {
		return err
	}
	return c.checkExtensions(ctx, slices.DeleteFunc(slices.Clone(l.extensions), reachingExtension.MatchString))
}

func checkVersion(major int, c *cluster) error {
	if c.server.Major() >= major {
		return nil
	}
	return fmt.Errorf("the source needs PostgreSQL %d, but the throwaway server and its pg_dump are version %d.\n"+
		"Install PostgreSQL %[1]d or newer, or name one with postgres.bin, postgres.image or postgres.url", major, c.server.Major())
}

func (c *cluster) checkExtensions(ctx context.Context, names []string) error {
	const lacking = "select unnest($1::text[]) except select name from pg_available_extensions order by 1"
	missing, err := collect(ctx, c.admin, pgx.RowTo[string], lacking, names)
	if err != nil || len(missing) == 0 {
		return err
	}
	return fmt.Errorf("the source uses extensions that the throwaway server lacks: %s.\n"+
		"Install them for PostgreSQL %d, or name a server that has them with postgres.bin or postgres.image", list(missing), c.server.Major())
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
		if err := l.dump(ctx, t, dir); err != nil {
			return err
		}
		return archive{name: "the source's schema", path: dir, parallel: true}.restore(ctx, t)
	})
}

// dump relies on pg_dump to read in one read-only snapshot, with row_security off.
func (l *live) dump(ctx context.Context, t *target, dir string) error {
	args := []string{
		"--dbname", l.address.public, "--file", dir, "--format=directory", "--compress=0", "--no-sync", "--encoding=UTF8",
		"--no-password", "--lock-wait-timeout=60000", "--no-subscriptions", "--no-publications",
	}
	for _, excluded := range l.excluded {
		args = append(args, "--exclude-table-data="+quote(excluded.Schema, excluded.Name))
	}
	run := func(jobs string) error {
		cmd := t.cluster.server.Tool(ctx, "pg_dump", append(args, "--jobs", jobs)...)
		cmd.Env = os.Environ() // the caller's PG variables are meant for the source
		if l.address.password != "" {
			cmd.Env = append(cmd.Env, "PGPASSWORD="+l.address.password)
		}
		_, err := output(ctx, cmd)
		return err
	}
	err := run("2")
	if err != nil && strings.Contains(err.Error(), "too many connections") {
		// Two jobs take three connections. pg_dump wants its folder empty again.
		if err = emptyDir(dir); err == nil {
			err = run("1")
		}
	}
	if err != nil {
		return fmt.Errorf("source.url: %w.\nCheck that pg_dump works with this login, or make a dump and name it with source.dump", err)
	}
	return nil
}

func emptyDir(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		err = errors.Join(err, os.Remove(filepath.Join(dir, entry.Name())))
	}
	return err
}

// list joins names, and keeps a long list short.
func list(names []string) string { return wording.List(names, 10) }
