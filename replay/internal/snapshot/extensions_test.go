package snapshot

import (
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
)

// hosted gives the source two extensions that no server has, by renaming real ones. One has rows of its own.
const hosted = `
	create schema vault;
	create extension tsm_system_rows schema vault;
	create table vault.secrets (id serial, secret text);
	insert into vault.secrets (secret) values ('swordfish');
	alter extension tsm_system_rows add table vault.secrets;
	alter extension tsm_system_rows add sequence vault.secrets_id_seq;
	create view vault.decrypted_secrets as table vault.secrets;
	grant select on vault.secrets, vault.decrypted_secrets to public;
	update pg_extension set extname = 'supabase_vault', extconfig = array['vault.secrets'::regclass, 'vault.secrets_id_seq'], extcondition = '{"",""}'
		where extname = 'tsm_system_rows';
	create extension hstore;
	update pg_extension set extname = 'pg_graphql' where extname = 'hstore';
	create table orders (id int); insert into orders values (1)`

func TestExtensionsThatNothingNeedsAreLeftOut(t *testing.T) {
	eachWay(t, pgtest.New(t, hosted), func(t *testing.T, source Source) {
		c := mustCopy(t, source)
		want(t, c.Conn, "table orders", "1")
		wantText(t, strings.Join(c.Warnings, "\n"), "lacks it: extension pg_graphql, extension supabase_vault")
	})
}

func TestExtensionsThatSomethingNeedsAreNamedAtOnce(t *testing.T) {
	for need, sql := range map[string]string{
		"orders":           "alter table orders add tags hstore",
		"VIEW public.tags": "create view tags as select akeys('a=>1')",
		"INDEX":            "create index on orders (defined(hstore('a', id::text), 'a'))",
		"tagged":           "alter table orders add constraint tagged check (defined(hstore('a', id::text), 'a'))",
		"ALTER TABLE":      "alter table vault.secrets add unique (id); alter table orders add foreign key (id) references vault.secrets (id)",
	} {
		t.Run(need, func(t *testing.T) {
			db := pgtest.New(t, hosted, sql)
			for _, source := range []Source{{URL: db.URL()}, {Dump: pgDump(t, db)}} {
				_, err := tryCopy(t, source, Options{})
				wantError(t, err, "lacks: pg_graphql, supabase_vault.", need, "source.skip_extensions: [pg_graphql, supabase_vault]")
			}
		})
	}
}

func TestSkippedExtensionsTakeWhatDependsOnThem(t *testing.T) {
	db := pgtest.New(t, `
		create extension cube; create extension earthdistance; create extension "uuid-ossp"; create extension citext;
		create domain spot as cube;
		create table shops (
			id uuid default uuid_generate_v4() not null, name citext, place cube default '(0)' not null, stops cube[], home spot,
			size float generated always as (cube_size(place)) stored not null, constraint flat check (cube_dim(place) < 3));
		insert into shops (name, place) values ('Cups', '(1, 2)');
		create index on shops using gist (place);
		create function corner(cube) returns float language sql as 'select 1';
		create view corners as select corner(place) from shops;
		create view all_corners as table corners;
		comment on view corners is 'gone'`)
	eachWay(t, db, func(t *testing.T, source Source) {
		source.SkipExtensions = []string{"cube", "uuid-ossp", "postgis"}
		c := mustCopy(t, source)
		want(t, c.Conn, "select string_agg(extname, ' ' order by extname) from pg_extension", "citext plpgsql")
		want(t, c.Conn, "select place from shops where name = 'CUPS' and id is not null", "(1, 2)")
		wantText(t, strings.Join(c.Warnings, "\n"), "skip_extensions: extension cube", `no extension "postgis"`,
			"type public.cube in shops", "uuid_generate_v4() in shops", "EXTENSION IF NOT EXISTS earthdistance", "VIEW public.all_corners")
	})
}

func TestARestrictivePolicyIsNeverLeftOut(t *testing.T) {
	db := pgtest.New(t, `create extension cube; create table shops (size int);
		create policy small on shops as restrictive using (cube_dim(cube(size)) = 1)`)
	_, err := tryCopy(t, Source{URL: db.URL(), SkipExtensions: []string{"cube"}}, Options{})
	wantError(t, err, "would see more rows")
}

func TestAnExtensionsOwnTableNeedNotBeReadable(t *testing.T) {
	db := pgtest.New(t, hosted, "revoke all on vault.secrets from public")
	reader, address := newReader(t, db)
	pgtest.Exec(t, db.Conn, "grant select on orders to "+reader)
	want(t, mustCopy(t, Source{URL: address}).Conn, "table orders", "1")
}
