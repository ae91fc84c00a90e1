package follow

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/replay/internal/snapshot"
)

const oddSchema = `
	create role reader login password 'secret';
	create schema "Back office";
	create table "Back office"."a""b" (id int primary key);
	create table events (id int, day int, primary key (id, day)) partition by list (day);
	create table events_1 partition of events for values in (1);
	create table whole (line text); alter table whole replica identity full;
	create table parent (id int primary key);
	create table child () inherits (parent);
	create table "no key
drop table parent; --" (line text);
	create table deferred (id int primary key deferrable);
	create table nothing (id int primary key); alter table nothing replica identity nothing;
	create unlogged table cache (id int primary key);
	create table loose (day int) partition by list (day);
	create table loose_1 partition of loose (primary key (day)) for values in (1);
	create table guarded (id int primary key); alter table guarded enable row level security;
	create table secrets (id int primary key)`

func TestTheSetupSQLIsEnoughAndBreaksNoWrite(t *testing.T) {
	tr := newTrial(t, oddSchema)
	address, _ := url.Parse(tr.db.URL())
	address.User = url.UserPassword("reader", "secret")
	tr.options.Source = snapshot.Source{URL: address.String(), Exclude: []string{"secrets"}}
	if err := Run(t.Context(), tr.options); err == nil || strings.Count(err.Error(), "--print-sql") != 2 {
		t.Errorf("with no publication and no replication login: %v", err)
	}
	for _, before := range []string{"select", "select", "drop publication replaydiff; create publication replaydiff for all tables"} {
		tr.exec(before)
		sql, err := SetupSQL(t.Context(), tr.options.Source)
		if err != nil {
			t.Fatal(err)
		}
		tr.exec(sql)
		for _, name := range []string{"child", "no key", "deferred", "nothing", "cache", "loose", "guarded", "secrets"} {
			if !strings.Contains(sql, `--   "`+name) {
				t.Errorf("%s is not named as left out:\n%s", name, sql)
			}
		}
		got := pgtest.Value[[]string](t, tr.db.Conn, "select array_agg(tablename::text order by tablename) from pg_publication_tables")
		if want := []string{`a"b`, "events_1", "parent", "whole"}; !slices.Equal(got, want) {
			t.Errorf("published %q, want %q", got, want)
		}
	}
	tr.start()
	tr.awaitSegments(1)
	tr.exec(`do $$ declare t regclass; begin
		for t in select oid from pg_class where relkind = 'r' and oid >= 16384 loop execute format('delete from %s', t); end loop; end $$`)
	tr.exec("insert into events values (1, 1)")
	tr.finish()
	tr.want([]string{"insert 1 1"})
}

func TestEachLackIsNamedWithItsRemedy(t *testing.T) {
	t.Parallel()
	logical := pgtest.OwnServer(t, pgtest.Logical...)
	const orders = "create table orders (id int primary key); create publication replaydiff"
	for remedy, db := range map[string]pgtest.DB{
		"set wal_level = logical":     pgtest.New(t, shop),
		"has no tables":               pgtest.NewOn(t, logical, orders),
		"some kinds of change":        pgtest.NewOn(t, logical, orders+" for table orders with (publish = 'insert')"),
		"source.exclude":              pgtest.NewOn(t, logical, "create table secrets (id int primary key); create publication replaydiff for all tables"),
		"Raise max_replication_slots": pgtest.NewOn(t, pgtest.OwnServer(t, "wal_level=logical", "max_replication_slots=0"), shop),
		"Raise max_wal_senders":       pgtest.NewOn(t, pgtest.OwnServer(t, "wal_level=logical"), shop),
		"standbys there by name":      pgtest.NewOn(t, pgtest.OwnServer(t, append([]string{"synchronous_standby_names=*"}, pgtest.Logical...)...), shop),
	} {
		dir := filepath.Join(t.TempDir(), "recording")
		ctx, stop := context.WithCancel(t.Context())
		err := Run(ctx, Options{Source: snapshot.Source{URL: db.URL(), Exclude: []string{"secrets"}}, Dir: dir, Progress: func(string) { stop() }})
		if _, missing := os.Stat(dir); err == nil || !strings.Contains(err.Error(), remedy) || missing == nil {
			t.Errorf("want %q and no folder, got: %v", remedy, err)
		}
		stop()
	}
}
