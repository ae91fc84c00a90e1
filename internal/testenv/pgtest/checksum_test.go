package pgtest

import "testing"

const checksumSchema = `
	create table t (id serial, t text, at timestamptz, f float8);
	insert into t (t, at, f) values ('a', '2026-01-01Z', 0.1::float8 + 0.2), ('b', null, 0);
	create materialized view m as select count(*) from t;
	create schema "it's";
	create table "it's".p (n int) partition by list (n);
	create table "it's".p1 partition of "it's".p default`

func TestChecksum(t *testing.T) {
	db := New(t, checksumSchema)
	original := Checksum(t, New(t, checksumSchema).Conn)
	if got := Checksum(t, db.Conn); got != original {
		t.Fatalf("two equal databases give %s and %s", got, original)
	}
	for _, tt := range []struct {
		reason, sql string
		skip        []string
		same        bool
	}{
		{reason: "row order does not count", sql: "update t set t = t where id = 1", same: true},
		{reason: "settings do not count", sql: "set timezone = 'Asia/Tokyo'; set extra_float_digits = -3", same: true},
		{reason: "our schemas do not count", sql: "create schema imports; create table imports.x as select 1", same: true},
		{reason: "the last digit of a float counts", sql: "update t set f = 0.3 where id = 1"},
		{reason: "a duplicate row counts", sql: "insert into t select * from t"},
		{reason: "a column's name counts", sql: "alter table t rename f to g"},
		{reason: "a materialized view counts", sql: "refresh materialized view m with no data"},
		{reason: "a large object counts", sql: "select lo_from_bytea(0, 'x')"},
		{reason: "a sequence counts", sql: "select nextval('t_id_seq')"},
		{reason: "sequences can be skipped", sql: "select nextval('t_id_seq')", skip: []string{"sequences"}, same: true},
		{reason: "a table can be skipped", sql: "delete from t", skip: []string{"t"}, same: true},
		{reason: "partitions are skipped with their root", sql: `insert into "it's".p values (1)`, skip: []string{"it's.p"}, same: true},
	} {
		before := Checksum(t, db.Conn, tt.skip...)
		Exec(t, db.Conn, tt.sql)
		if same := Checksum(t, db.Conn, tt.skip...) == before; same != tt.same {
			t.Errorf("%s: same = %v", tt.reason, same)
		}
	}
}
