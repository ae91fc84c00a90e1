package snapshot

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
)

func TestADumpThatWasCutShortIsRefused(t *testing.T) {
	db := pgtest.New(t, "create table t as select md5(n::text) from generate_series(1, 5000) n")
	half := func(path string) string {
		text := read(t, path)
		text = text[:len(text)/2]
		must(t, os.WriteFile(path, []byte(text[:strings.LastIndex(text, "\n")+1]), 0o600))
		return path
	}
	directory := func(compression string) string {
		dir := pgDump(t, db, "-Fd", compression)
		rows, _ := filepath.Glob(filepath.Join(dir, "[0-9]*.dat*"))
		half(rows[0])
		return dir
	}
	for name, path := range map[string]string{
		"plain":               half(pgDump(t, db)),
		"plain, then gzipped": gzipped(t, half(pgDump(t, db))),
		"gzipped":             half(gzipped(t, pgDump(t, db))),
		"custom":              half(pgDump(t, db, "-Fc")),
		"custom's header":     write(t, read(t, pgDump(t, db, "-Fc"))[:20]),
		"tar":                 half(pgDump(t, db, "-Ft")),
		"directory":           directory("-Z0"),
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Inspect(t.Context(), Source{Dump: path})
			wantError(t, err, path, "cut short")
		})
	}
	for name, path := range map[string]string{
		"compressed directory": directory("-Z1"),
		"custom, then gzipped": gzipped(t, half(pgDump(t, db, "-Fc"))),
	} {
		t.Run(name, func(t *testing.T) {
			_, err := tryCopy(t, Source{Dump: path}, Options{})
			wantError(t, err, path, "make it again")
		})
	}
}

func TestABadDumpIsExplained(t *testing.T) {
	for _, c := range []struct{ reason, path, want string }{
		{"missing", filepath.Join(t.TempDir(), "gone"), "there is no file"},
		{"empty", write(t, "\n"), "it is empty"},
		{"a zip file", write(t, "PK\x03\x04\x00\x00"), "neither SQL"},
		{"any folder", t.TempDir(), "no toc.dat"},
		{"pg_dumpall", write(t, "--\n-- PostgreSQL database cluster dump\n--\n"), "whole cluster"},
		{"the line is the mistake's", write(t, "select 1;\ncreate table t (\n id nonsense\n);"), "file.sql:3: "},
		{"two databases", write(t, "create database a;\ncreate database b;"), "second database"},
		{"a second connection", write(t, "\\c a\ncreate table t ();\n\\c b\n"), "second database"},
		{"psql's shell", write(t, "\\i other.sql\n"), "command for psql"},
		{"no commit", write(t, "begin; create table t ();"), "End it with COMMIT"},
		{"a missing extension", write(t, "create extension no_such; create table t (a its_type);"), "lacks: no_such"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			_, err := tryCopy(t, Source{Dump: c.path}, Options{})
			wantError(t, err, c.want)
		})
	}
}

func TestAHandWrittenFile(t *testing.T) {
	path := write(t, "\ufeff"+`begin;
		create role writer login superuser password 'x' in role writers;
		create table t (id int primary key, parent int references t deferrable initially deferred);
		grant select on t to not_yet_a_role;
		alter table t owner to writer;
		insert into t values (1, 2); insert into t values (2, null);
		commit`)
	written := time.Date(2024, 5, 1, 12, 0, 0, 0, time.UTC)
	must(t, os.Chtimes(path, written, written))

	c := mustCopy(t, Source{Dump: path})
	want(t, c.Conn, "select count(*) from t", "2")
	want(t, c.Conn, "has_table_privilege('not_yet_a_role', 't', 'select')", "true")
	want(t, c.Conn, "select (rolsuper, rolcanlogin, pg_has_role(oid, 'writers', 'member')) from pg_roles where rolname = 'writer'", "(f,f,t)")
	if !c.At.Equal(written) {
		t.Errorf("At = %v, want the file's time %v", c.At, written)
	}
}

func TestAnArchivesTimeIsItsOwn(t *testing.T) {
	path := pgDump(t, pgtest.New(t), "-Fc")
	downloaded := time.Now().Add(48 * time.Hour)
	must(t, os.Chtimes(path, downloaded, downloaded))
	if at := mustCopy(t, Source{Dump: path}).At; at.After(time.Now()) {
		t.Errorf("At = %v, want the time of the dump and not of the file", at)
	}
}
