package mask

import (
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/replay/internal/config"
)

const constraints = `select concat(
	(select string_agg(concat_ws(' ', conrelid, contypid, conname, convalidated, conislocal, coninhcount, pg_get_constraintdef(oid)), E'\n'
		order by conrelid, contypid, conname) from pg_constraint),
	(select string_agg(concat(tgrelid, tgname, tgenabled), ' ' order by oid) from pg_trigger))`

func TestWhateverIsLegalCanBeMasked(t *testing.T) {
	const plain = "create table t (id int, email text, phone text); insert into t values (1, 'pat@post.test', 'unknown');"
	const parted = `create table t (id int, email text, phone text) partition by list (id); create table t1 partition of t default;
		insert into t values (1, 'pat@post.test', 'unknown');`
	const plus = "alter table t add constraint plus check (phone like '+%') not valid;"
	for reason, c := range map[string]struct{ schema, refused string }{
		"an old row breaks a check":         {plain + plus, "update t set id = 2"},
		"the check is on the masked column": {plain + "alter table t add check (email like '%.org') not valid", "update t set id = 2"},
		"the check raises on an old row":    {plain + "alter table t add check (phone::int > 0) not valid", "update t set id = 2"},
		"the table is partitioned":          {parted + plus, "update t1 set id = 2"},
		"a child has the check too": {
			plain + "create table heir (constraint plus check (phone like '+%')) inherits (t);" + plus, "insert into heir values (2, '', '')",
		},
		"a foreign key is not valid": {
			plain + "create table u (id int primary key); alter table t add foreign key (id) references u not valid", "update t set id = 2",
		},
		"a domain's check is not valid": {
			`create domain d as text; create table t (email d, phone d, others d[]); insert into t values ('pat@post.test', 'x', '{x,pat@post.test}');
			alter domain d add check (value like '+%') not valid`, "update t set phone = 'y'",
		},
		"a check's function has changed its mind": {
			plain + `create table allowed as select 1 as id; create function ok(int) returns bool language sql as 'select $1 in (table allowed)';
			alter table t add check (ok(id)); update allowed set id = 3`, "update t set id = 2",
		},
		"functions rely on the search path": {
			plain + `create schema app; set search_path = public, app; create function app.low(text) returns text immutable return lower($1);
			create function plain(text) returns text language plpgsql immutable set search_path from current as 'begin return low($1); end';
			create function loose(text) returns text language plpgsql immutable as 'begin return low($1); end';
			create unique index on t (plain(email)); alter table t add g text generated always as (loose(email)) stored, add check (loose(email) <> '')`,
			"update t set email = ''",
		},
		"a trigger refuses every change": {
			parted + `create function no() returns trigger language plpgsql as 'begin raise exception ''no''; end';
			create trigger no before insert or delete on t for each row execute function no(); alter table t enable always trigger no`, "delete from t",
		},
		"a code is spelled like a name": {
			plain + `create table people (name text, role text check (role in ('support_agent')));
			insert into people values ('Support Agent', 'support_agent')`, "update people set role = ''",
		},
	} {
		t.Run(reason, func(t *testing.T) {
			db := pgtest.New(t, c.schema+"; create table if not exists people (name text)")
			pgtest.Exec(t, db.Conn, "set search_path = public, app")
			before := pgtest.Value[string](t, db.Conn, constraints)
			if _, err := apply(t, db, &config.Config{Mask: map[string]string{"t.email": "email", "people.name": "name"}}); err != nil {
				t.Fatal(err)
			}
			if rows := pgtest.Value[string](t, db.Conn, "select json_agg(t)::text from t"); strings.Contains(rows, "post.test") {
				t.Errorf("the address survives in %s", rows)
			}
			if pgtest.Value[string](t, db.Conn, constraints) != before {
				t.Error("the constraints or triggers are not as they were")
			}
			if _, err := db.Conn.Exec(t.Context(), c.refused); err == nil {
				t.Errorf("%s is refused in the source, and was taken", c.refused)
			}
		})
	}
}

func TestMaskThatBreaksACheckIsRefused(t *testing.T) {
	for _, check := range []string{
		"alter table t add constraint ours check (email like '%@post.test') not valid",
		"alter domain d add constraint ours check (value like '%@post.test') not valid",
	} {
		db := pgtest.New(t, "create domain d as text; create table t (email d); insert into t values ('pat@post.test'), ('old')", check)
		if _, err := apply(t, db, &config.Config{Mask: map[string]string{"t.email": "email"}}); err == nil || !strings.Contains(err.Error(), "ours of") {
			t.Errorf("%s: got %v, though a value that the agent could write is now refused", check, err)
		}
	}
}
