package snapshot

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
)

func TestSettings(t *testing.T) {
	db := newSource(t, pgtest.Server(t), `
		alter database :database set timezone = 'Asia/Ho_Chi_Minh';
		alter database :database set search_path = "$user", "Odd, Schema", public;
		alter database :database set app.region = 'it''s south';
		alter database :database set app.jwt_secret = 'hunter2';
		alter database :database set default_transaction_read_only = on`)
	t.Setenv("PGTZ", "America/Lima") // the caller's, and not the source's
	carried := func(zone string) map[string]string {
		return map[string]string{"TimeZone": zone, "search_path": `"$user", "Odd, Schema", public`, "app.region": "it's south"}
	}
	for _, c := range []struct {
		reason string
		source Source
		want   map[string]string
	}{
		{"a URL has them", Source{URL: db.URL()}, carried("Asia/Ho_Chi_Minh")},
		{"so has an archive", Source{Dump: pgDump(t, db, "-Fc")}, carried("Asia/Ho_Chi_Minh")},
		{"the config wins over a URL", Source{URL: db.URL(), Timezone: "Europe/Amsterdam"}, carried("Europe/Amsterdam")},
		{"and over a dump", Source{Dump: pgDump(t, db, "--create"), Timezone: "Europe/Amsterdam"}, carried("Europe/Amsterdam")},
		{"a plain dump has none", Source{Dump: pgDump(t, db)}, map[string]string{"TimeZone": "UTC"}},
	} {
		t.Run(c.reason, func(t *testing.T) {
			copy := mustCopy(t, c.source)
			if diff := cmp.Diff(c.want, copy.Settings); diff != "" || copy.Timezone != c.want["TimeZone"] {
				t.Errorf("Timezone = %s, Settings (-want +got):\n%s", copy.Timezone, diff)
			}
			for name, value := range c.want {
				want(t, copy.Conn, "current_setting('"+name+"')", value)
			}
		})
	}
	_, err := tryCopy(t, Source{URL: db.URL(), Timezone: "Europe/Amsterdan"}, Options{})
	wantError(t, err, "source.timezone", "Amsterdan")
}

func TestLocale(t *testing.T) {
	db := pgtest.DB{Name: pgtest.Name("bytewise"), Server: pgtest.Server(t)}
	pgtest.Exec(t, pgtest.Connect(t, db.Server, "postgres"), "create database "+db.Name+" template template0 locale 'C'")
	for _, source := range []Source{{URL: db.URL()}, {Dump: pgDump(t, db, "-Fc")}, {Dump: pgDump(t, db, "--create")}} {
		want(t, mustCopy(t, source).Conn, "upper('é')", "é") // our default would give É
	}

	c := mustCopy(t, Source{Dump: write(t, "CREATE DATABASE shop WITH TEMPLATE = template0 ENCODING = 'UTF8' LOCALE = 'xx_XX.UTF-8';")})
	wantText(t, strings.Join(c.Warnings, "\n"), "locale xx_XX.UTF-8 is not available")
}
