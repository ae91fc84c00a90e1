package replay_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/replay"
)

// changingShop has a trail that keeps only the old values of the columns that changed. Each ticket's sql is what its person did.
const changingShop = `
create table customers (id int primary key, address text, locked_at timestamptz, prefs jsonb, referrer int references customers);
create table orders (id int primary key, customer_id int references customers, status text, updated_at timestamptz);
create table lines (id int primary key, order_id int references orders on delete cascade);
create table disputes (id serial primary key, order_id int, reason text);
create table tickets (id int primary key, customer_id int, at timestamptz, closed_at timestamptz, sql text);
create table trail (seq serial, at timestamptz, "table" text, op text, key jsonb, old jsonb);
insert into customers select n, 'old', '2026-01-01Z', '{"a": 1}', nullif(1, n) from generate_series(1, 9) n;
insert into orders select 10 * n, n, 'paid', '2026-01-01Z' from generate_series(1, 9) n;
insert into lines select 100 * n, 10 * n from generate_series(1, 9) n;
create function note() returns trigger language plpgsql as $$ begin
	insert into public.trail (at, "table", op, key, old) values (current_setting('test.at', true)::timestamptz, tg_table_name, tg_op,
		jsonb_build_object('id', coalesce(new.id, old.id)),
		(select jsonb_object_agg(key, value) from jsonb_each(to_jsonb(old)) where value is distinct from to_jsonb(new) -> key));
	return null;
end $$;
create trigger a after insert or update or delete on customers for each row execute function note();
create trigger a after insert or update or delete on orders for each row execute function note();
create trigger a after insert or update or delete on lines for each row execute function note();
create trigger a after insert or update or delete on disputes for each row execute function note();
create procedure work(at timestamptz, sql text) language plpgsql as $$ begin perform set_config('test.at', at::text, true); execute sql; end $$;
create procedure ticket(id int, customer int, at timestamptz, sql text) language sql as $$
	insert into tickets values (id, customer, at, at + interval '20 minutes', sql);
	call work(at + interval '5 minutes', sql);
$$;
call ticket(1, 1, '2026-05-01 10:00Z', $$update customers set address = 'new', locked_at = null, prefs = '{"a": 2}' where id = 1$$);
call work('2026-05-01 10:06Z', $$update customers set address = 'referred by 1' where id = 2$$);
call work('2026-05-02 10:00Z', $$update customers set address = 'newer' where id = 1$$);
call ticket(2, 2, '2026-05-03 10:00Z', $$insert into disputes (order_id) values (20)$$);
call work('2026-05-03 10:06Z', $$insert into lines values (201, 20)$$);
call ticket(3, 3, '2026-05-04 10:00Z', $$delete from orders where id = 30$$);
call ticket(4, 4, '2026-05-05 10:00Z', $$update orders set status = 'held' where id = 40$$);
call ticket(5, 4, '2026-05-05 10:21Z', $$update orders set status = 'cancelled' where id = 40$$);
call ticket(6, 6, '2026-05-06 10:00Z', 'select');
call work('2026-05-06 10:06Z', $$update orders set status = 'held' where id = 60; update orders set status = 'paid' where id = 60$$);
call ticket(7, 7, '2026-05-07 10:00Z', 'select');
call ticket(8, 7, '2026-05-07 10:10Z', 'select');
drop procedure ticket, work;
drop function note cascade;`

const changingConfig = `
cases: {query: "select id, at, closed_at, customer_id, sql from tickets", until: closed_at}
human: [{from: changes, about: {customer_id: customers}, links: {disputes.order_id: orders.id}}]
rewind: {changes: [select * from trail]}
role: {select: [customers, orders, disputes], insert: [disputes], update: [customers, orders], delete: [orders]}`

func actionsOf(result differ.Result) string {
	var all []string
	for _, a := range result.Human {
		fields, _ := json.Marshal(a.Fields)
		all = append(all, fmt.Sprint(a.Kind, " ", string(fields), " ", a.Cleared, " ", a.At.Format("15:04")))
	}
	slices.Sort(all)
	return strings.Join(all, "; ")
}

func TestFromChangesReadsWhatThePersonDid(t *testing.T) {
	run := projecttest.Project{SQL: changingShop, Config: changingConfig, Agent: projecttest.SQL()}.Replay(t, replay.Options{})
	for _, c := range []struct{ reason, id, want string }{
		{"the new values are what the next change found, and a referred customer is not the subject", "1",
			`db.customers.update {"address":"new","id":1,"locked_at":null,"prefs":{"a":2}} [locked_at prefs] 10:05`},
		{
			"links lead where no foreign key does, and what the role may not write is left out",
			"2", `db.disputes.insert {"id":1,"order_id":20,"reason":null} [reason] 10:05`,
		},
		{"a delete takes its children along", "3", `db.lines.delete {"id":300} [] 10:05; db.orders.delete {"id":30} [] 10:05`},
		{"the window ends at the subject's next case", "4", `db.orders.update {"id":40,"status":"held"} [] 10:05`},
		{"the next case has its own change", "5", `db.orders.update {"id":40,"status":"cancelled"} [] 10:26`},
		{"a change that was changed back is none", "6", ""},
	} {
		if result := run.Case(t, c.id); actionsOf(result) != c.want || result.Verdict != differ.Match || len(result.Doubts) > 0 {
			t.Errorf("%s: got %s, %s %v %v", c.reason, actionsOf(result), result.Verdict, result.Findings, result.Doubts)
		}
	}
	for _, id := range []string{"7", "8"} {
		if result := run.Case(t, id); result.Verdict != differ.Invalid || !strings.Contains(result.Findings[0].Message, "at the same time") {
			t.Errorf("case %s was open along with another, and got %v", id, result.Findings)
		}
	}
}

func TestFromChangesCatchesAnIdleAgentAndALeak(t *testing.T) {
	config := strings.Replace(changingConfig, "[select * from trail]",
		`[select * from trail], sql: ["update orders set status = 'held' where id = 40"]`, 1)
	run := projecttest.Project{SQL: changingShop, Config: config}.Replay(t, replay.Options{Cases: []string{"1", "4", "8"}})
	for id, want := range map[string]string{"1": "differs missing", "4": "invalid leak", "8": "invalid bad_history"} {
		if got := projecttest.Outcome(run.Case(t, id)); got != want {
			t.Errorf("case %s: got %s, want %s", id, got, want)
		}
	}
}

func TestAKeyThatThePersonTookOutOfJSONMustGo(t *testing.T) {
	const work = `call work('2026-05-09 10:05Z', $$update customers set prefs = '{"b": 1}' where id = 9$$);
insert into tickets values (9, 9, '2026-05-09 10:00Z', '2026-05-09 10:20Z', $$update customers set prefs = prefs || '{"b": 1}' where id = 9$$);
`
	shop := strings.Replace(changingShop, "drop procedure", work+"drop procedure", 1)
	byQuery := strings.Replace(changingConfig, "human: [",
		`human: [{kind: db.customers.update, query: "select 9 as case_id, 9 as id, jsonb_build_object('b', 1) as prefs", cleared: [prefs]}, `, 1)
	for _, config := range []string{changingConfig, byQuery} {
		run := projecttest.Project{SQL: shop, Config: config, Agent: projecttest.SQL()}.Replay(t, replay.Options{Cases: []string{"9"}})
		if got := projecttest.Outcome(run.Case(t, "9")); got != "differs wrong_value" {
			t.Errorf("got %s, %v", got, run.Case(t, "9").Findings)
		}
	}
}

func TestFromChangesSaysWhatItLacks(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{", until: closed_at", "", "until: closed_at"},
		{"from: changes", "from: chances", "Write changes"},
		{"{customer_id: customers}", "{client: customers}", "Select it in cases.query"},
		{"links: {disputes.order_id: orders.id}", "tables: [disputes]", "no foreign key leads from disputes"},
		{"{changes: [select * from trail]}", "{}", "Add rewind.changes"},
	} {
		_, err := projecttest.Project{SQL: changingShop, Config: strings.Replace(changingConfig, c.old, c.new, 1)}.Try(t, replay.Options{})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %q for %q: got %v", c.new, c.old, err)
		}
	}
}
