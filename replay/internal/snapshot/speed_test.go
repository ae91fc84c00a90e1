package snapshot

import (
	"path/filepath"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
)

const large = `
	create table events as select n as id, md5(n::text) as body, now() as at from generate_series(1, 500000) n;
	create table visits as table events;
	alter table events add primary key (id);
	alter table visits add primary key (id), add foreign key (id) references events;
	create index on events (body);`

const wide = `do $$ begin
	for i in 1..300 loop
		execute format('create table t%s (id serial primary key, body text); insert into t%1$s (body) values (''x'')', i);
	end loop;
end $$`

func BenchmarkCopy(b *testing.B) {
	for name, script := range map[string]string{"large": large, "wide": wide} {
		db := pgtest.New(b, script)
		check := func(b *testing.B, err error) {
			if err != nil {
				b.Fatal(err)
			}
		}
		b.Run(name+"/ours", func(b *testing.B) {
			for b.Loop() {
				origin, err := Inspect(b.Context(), Source{URL: db.URL()})
				check(b, err)
				_, err = origin.CopyTo(b.Context(), db.Server, pgtest.Name("copy"), Options{})
				check(b, err)
			}
		})
		b.Run(name+"/pg_dump and pg_restore", func(b *testing.B) {
			for b.Loop() {
				dir := filepath.Join(b.TempDir(), "dump")
				check(b, db.Server.Tool(b.Context(), "pg_dump", "-Fd", "-Z0", "-j2", "--no-sync", "-f", dir, db.Name).Run())
				check(b, db.Server.Tool(b.Context(), "pg_restore", "-j2", "-d", pgtest.New(b).Name, dir).Run())
			}
		})
	}
}
