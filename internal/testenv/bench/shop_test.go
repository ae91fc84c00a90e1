package bench

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
)

//go:embed testdata/shop.sql
var shopSQL string

//go:embed testdata/archive.sql
var archiveSQL string

const source = "shop"

// A size counts a shop's rows. Each order is a Stripe charge, and changes are the audit rows that the replay takes back.
type size struct{ orders, cases, changes int }

// A shop stands in for production. Its server has the settings of a throwaway one, so the baselines are as quick as ours could be.
type shop struct {
	server *pgserver.Server
	admin  *pgx.Conn
}

func newShop(b *testing.B, rows size, more ...string) shop {
	b.Helper()
	s := shop{server: pgtest.OwnServer(b)}
	s.admin = pgtest.Connect(b, s.server, "postgres")
	pgtest.Exec(b, s.admin, "create database "+source)
	conn := pgtest.Connect(b, s.server, source)
	pgtest.Exec(b, conn, fmt.Sprintf("set work_mem = '256MB'; set bench.orders = %d; set bench.cases = %d; set bench.changes = %d;\n%s",
		max(rows.orders, rows.cases), rows.cases, rows.changes, shopSQL))
	for _, sql := range more {
		pgtest.Exec(b, conn, sql)
	}
	pgtest.Exec(b, conn, "vacuum analyze")
	pgtest.Exec(b, conn, "checkpoint")
	check(b, conn.Close(b.Context()))
	return s
}

func (s shop) url() string { return s.server.URL(source) }

func (s shop) megabytes(b *testing.B) float64 {
	b.Helper()
	return pgtest.Value[float64](b, s.admin, "select (pg_database_size($1) / 1e6)::float8", source)
}

// templateCopy is the median time to copy the database and drop the copy, as pgtestdb and its like do for each test.
func (s shop) templateCopy(b *testing.B) time.Duration {
	b.Helper()
	if s.server.Major() < 15 {
		b.Skip("STRATEGY FILE_COPY needs PostgreSQL 15")
	}
	times := make([]time.Duration, 5)
	for i := range times {
		start := time.Now()
		pgtest.Exec(b, s.admin, "create database copy template "+source+" strategy file_copy")
		pgtest.Exec(b, s.admin, "drop database copy")
		times[i] = time.Since(start)
	}
	slices.Sort(times)
	return times[len(times)/2]
}

// dumpAndRestore times pg_dump and pg_restore at their fastest, into a server that is running already.
func (s shop) dumpAndRestore(b *testing.B) time.Duration {
	b.Helper()
	path := filepath.Join(b.TempDir(), "dump")
	pgtest.Exec(b, s.admin, "create database restored")
	start := time.Now()
	run(b, s.server.Tool(b.Context(), "pg_dump", "--format=directory", "--compress=0", "--jobs=2", "--no-sync", "--file", path, source))
	run(b, s.server.Tool(b.Context(), "pg_restore", "--jobs=2", "--dbname", "restored", path))
	took := time.Since(start)
	pgtest.Exec(b, s.admin, "drop database restored")
	check(b, os.RemoveAll(path))
	return took
}
