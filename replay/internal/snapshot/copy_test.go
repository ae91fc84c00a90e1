package snapshot

import (
	"bytes"
	"compress/gzip"
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
)

// A copied database is on the shared server, and sources are on servers of their own.
type copied struct {
	pgtest.DB
	Info
}

func newSource(t *testing.T, server *pgserver.Server, scripts ...string) pgtest.DB {
	t.Helper()
	db := pgtest.DB{Name: pgtest.Name("source"), Server: server}
	pgtest.Exec(t, pgtest.Connect(t, server, "postgres"), "create database "+db.Name)
	db.Conn = pgtest.Connect(t, server, db.Name)
	for _, script := range scripts {
		pgtest.Exec(t, db.Conn, strings.ReplaceAll(script, ":database", db.Name))
	}
	return db
}

func tryCopy(t *testing.T, source Source, opts Options) (copied, error) {
	t.Helper()
	c := copied{DB: pgtest.DB{Name: pgtest.Name("copy"), Server: pgtest.Server(t)}}
	origin, err := Inspect(t.Context(), source)
	if err != nil {
		return c, err
	}
	if c.Info, err = origin.CopyTo(t.Context(), c.Server, c.Name, opts); err != nil {
		admin := pgtest.Connect(t, c.Server, "postgres")
		want(t, admin, "select count(*) from pg_database where datname = '"+c.Name+"'", "0")
		return c, err
	}
	c.Conn = pgtest.Connect(t, c.Server, c.Name)
	return c, nil
}

func mustCopy(t *testing.T, source Source) copied {
	t.Helper()
	c, err := tryCopy(t, source, Options{})
	must(t, err)
	return c
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func want(t *testing.T, conn *pgx.Conn, sql, want string) {
	t.Helper()
	if got := pgtest.Value[string](t, conn, "select coalesce(("+sql+")::text, 'null')"); got != want {
		t.Errorf("%s\n got %s\nwant %s", sql, got, want)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", parts)
	}
	wantText(t, err.Error(), append(parts, ".\n")...)
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func write(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.sql")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func pgDump(t *testing.T, db pgtest.DB, args ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "dump")
	_, err := output(t.Context(), db.Server.Tool(t.Context(), "pg_dump", append(args, "--no-sync", "-f", path, db.Name)...))
	must(t, err)
	return path
}

func gzipped(t *testing.T, path string) string {
	t.Helper()
	var out bytes.Buffer
	zip := gzip.NewWriter(&out)
	_, err := zip.Write([]byte(read(t, path)))
	must(t, err)
	must(t, zip.Close())
	return write(t, out.String())
}

// eachWay runs a test on the three ways in which rows reach the copy.
func eachWay(t *testing.T, db pgtest.DB, test func(t *testing.T, source Source)) {
	t.Run("url", func(t *testing.T) { test(t, Source{URL: db.URL()}) })
	t.Run("custom", func(t *testing.T) { test(t, Source{Dump: pgDump(t, db, "-Fc")}) })
	t.Run("plain", func(t *testing.T) { test(t, Source{Dump: pgDump(t, db)}) })
}

const ownedBySuperuser = `select count(*) from (
		select relowner, relnamespace from pg_class union all select proowner, pronamespace from pg_proc
		union all select typowner, typnamespace from pg_type union all select nspowner, oid from pg_namespace
	) as object (owner, schema) join pg_roles r on r.oid = owner
	where r.rolsuper and schema::regnamespace::text !~ '^(pg_|information_schema)'`

func TestEveryFormatGivesTheSourcesContents(t *testing.T) {
	db := newSource(t, pgtest.OwnServer(t), read(t, "testdata/shop.sql"))
	contents := read(t, "testdata/shop_contents.sql")
	wanted := pgtest.Value[string](t, db.Conn, contents)
	start := time.Now().Add(-time.Second)
	plain, custom, tar := pgDump(t, db), pgDump(t, db, "-Fc"), pgDump(t, db, "-Ft")

	for name, source := range map[string]Source{
		"url":                   {URL: db.URL()},
		"plain":                 {Dump: plain},
		"plain, gzipped":        {Dump: gzipped(t, plain)},
		"plain with inserts":    {Dump: pgDump(t, db, "--column-inserts", "--quote-all-identifiers")},
		"plain with create":     {Dump: pgDump(t, db, "--create", "--clean")},
		"plain with clean":      {Dump: pgDump(t, db, "--clean")},
		"plain, restricted":     {Dump: write(t, "\\restrict k3y\n"+read(t, plain)+"\\unrestrict k3y\n")},
		"custom":                {Dump: custom},
		"custom, gzipped":       {Dump: gzipped(t, custom)},
		"tar":                   {Dump: tar},
		"tar, gzipped":          {Dump: gzipped(t, tar)},
		"directory":             {Dump: pgDump(t, db, "-Fd")},
		"directory, as inserts": {Dump: pgDump(t, db, "-Fd", "-Z0", "--inserts")},
	} {
		t.Run(name, func(t *testing.T) {
			origin, err := Inspect(t.Context(), source)
			must(t, err)
			if origin.Major != db.Server.Major() {
				t.Errorf("Major = %d, want %d", origin.Major, db.Server.Major())
			}
			c := mustCopy(t, source)
			if diff := cmp.Diff(wanted, pgtest.Value[string](t, c.Conn, contents)); diff != "" {
				t.Errorf("the copy differs (-source +copy):\n%s", diff)
			}
			if c.At.Before(start) || c.At.After(time.Now()) || len(c.Warnings) > 0 {
				t.Errorf("Info = %+v, want a time since %v and no warnings", c.Info, start)
			}
			want(t, c.Conn, ownedBySuperuser, "0")
			want(t, c.Conn, "select reltuples from pg_class where relname = 'customers'", "2")
			want(t, c.Conn, "select (rolsuper, rolcanlogin, rolbypassrls) from pg_roles where rolname = '"+Owner+"'", "(f,f,t)")
		})
	}
	leftovers, err := pgtest.Server(t).TempDir()
	must(t, err)
	if folders, _ := filepath.Glob(filepath.Join(filepath.Dir(leftovers), "tmp-*")); len(folders) != 1 {
		t.Errorf("temporary folders are left: %v", folders)
	}
}

func TestRewriteReachesTheSchemaAndNotTheRows(t *testing.T) {
	db := pgtest.New(t, "create table notes (body text default 'OLD'); insert into notes default values")
	opts := Options{
		BeforeRestore: func(ctx context.Context, conn *pgx.Conn) error {
			_, err := conn.Exec(ctx, "create function pg_catalog.fresh() returns text language sql as $$ select 'new' $$")
			return err
		},
		Rewrite: strings.NewReplacer("'OLD'", "fresh()").Replace,
	}
	for _, source := range []Source{{URL: db.URL()}, {Dump: pgDump(t, db, "--inserts")}} {
		c, err := tryCopy(t, source, opts)
		must(t, err)
		pgtest.Exec(t, c.Conn, "insert into notes default values")
		want(t, c.Conn, "select array_agg(body) from notes", "{OLD,new}")
	}
}
