package bench

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/internal/testenv/pasttest"
	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
)

//go:embed testdata/backups.sql
var backupsSQL string

// BenchmarkBackups replays a 1 GB shop, in which the agent's tables are a tenth, from its audit table and from 14 backups.
// The backups' cost is the CPU time that they add to a preparation with no source of changes.
func BenchmarkBackups(b *testing.B) {
	s := newShop(b, usual(ordersIn2GB/10))
	db := pgtest.DB{Name: source, Server: s.server, Conn: pgtest.Connect(b, s.server, source)}
	pgtest.Exec(b, db.Conn, backupsSQL)
	share := pgtest.Value[float64](b, db.Conn, "select agents_share()")
	check(b, db.Conn.Close(b.Context()))
	dir := s.takeBackups(b, 14)

	cpu := func(p plan) time.Duration {
		p.Cases, p.Workers = usualCases, 1
		return s.replay(b, p).CPU
	}
	restore := cpu(plan{Restore: []string{filepath.Join(dir, "2025-06-01T0000Z.dump")}}) - cpu(plan{Restore: []string{}})
	plain := cpu(plan{Config: configWith(b, dir, ""), PrepareOnly: true})
	config := configWith(b, dir, `  backups: [{dump: "*.dump"}]`)
	prepared := cpu(plan{Config: config, PrepareOnly: true})
	audited, backedUp := s.replay(b, plan{Cases: usualCases, Workers: 1}), s.replay(b, plan{Cases: usualCases, Workers: 1, Config: config})
	report(b, map[string]float64{
		"MB": s.megabytes(b), "agents-share": share, "peak-MB": backedUp.PeakMB, "peak-audit-MB": audited.PeakMB,
		"cpu-backups-s": (prepared - plain).Seconds(), "cpu-restore-s": restore.Seconds(), "cpu-backups/restore": ratio(prepared-plain, restore),
		"case-backups-ms": 1000 * perCase(backedUp), "case-backups/audit": perCase(backedUp) / perCase(audited),
		"cpu-cases-backups/audit": ratio(backedUp.CPU-prepared, audited.CPU-cpu(plan{PrepareOnly: true})),
	})
}

// restoreAll starts a server and restores some dumps in it, so that its processes' time counts as this one's.
func restoreAll(ctx context.Context, dumps []string) error {
	install, err := pgserver.Find(ctx, "", 0)
	if err != nil {
		return err
	}
	server, err := pgserver.Start(ctx, install)
	if err != nil {
		return err
	}
	for _, dump := range dumps {
		err = errors.Join(err, server.Tool(ctx, "pg_restore", "--dbname", "postgres", "--exit-on-error", dump).Run())
	}
	return errors.Join(err, server.Stop())
}

// takeBackups spreads them over the month of the cases, so that each is read.
func (s shop) takeBackups(b *testing.B, count int) (dir string) {
	b.Helper()
	dir = b.TempDir()
	pgtest.Exec(b, s.admin, "create database earlier template "+source)
	db := pgtest.DB{Name: "earlier", Server: s.server, Conn: pgtest.Connect(b, s.server, "earlier")}
	for i := count - 1; i >= 0; i-- {
		at := time.Date(2025, 6, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(30*24*i/count) * time.Hour)
		pgtest.Exec(b, db.Conn, "select go_back($1)", at)
		pasttest.Dump(b, db, filepath.Join(dir, at.Format("2006-01-02T1504Z.dump")), "--format=custom", "--compress=1")
	}
	check(b, db.Conn.Close(b.Context()))
	pgtest.Exec(b, s.admin, "drop database earlier")
	return dir
}

// configWith writes the shop's config to a folder, with a line in the place of rewind.changes.
func configWith(b *testing.B, dir, line string) string {
	b.Helper()
	for _, name := range []string{"ledger.sql", "replaydiff.yaml"} {
		text, err := os.ReadFile(filepath.Join("testdata", name))
		check(b, err)
		check(b, os.WriteFile(filepath.Join(dir, name), regexp.MustCompile(`  changes:\n.*\n`).ReplaceAll(text, fmt.Appendln(nil, line)), 0o600))
	}
	return filepath.Join(dir, "replaydiff.yaml")
}
