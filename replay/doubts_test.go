package replay_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/replay"
)

// unsureShop gives the tables on 3 May, or else on 10 May. Every case is on 5 May, and its sql is the agent's.
func unsureShop(later bool) string {
	pick := func(before, after string) string { return map[bool]string{false: before, true: after}[later] }
	copyIn := func(table, rows string) string {
		return "COPY public." + table + " FROM stdin;\n" + strings.ReplaceAll(rows, "|", "\t") + "\\.\n"
	}
	var customers, orders string
	for n := 1; n <= 20; n++ {
		address, status, touched := "old", "paid", "2026-01-01 00:00:00+00"
		switch n {
		case 2:
			address = pick(address, "new")
		case 7:
			status, touched = pick(status, "cancelled"), pick(touched, "2026-05-05 10:05:00+00")
		case 9:
			status, touched = pick(status, "sent"), pick(touched, "2026-05-08 00:00:00+00")
		}
		customers += fmt.Sprintf("%d|%s\n", n, address)
		orders += fmt.Sprintf("%d|%d|%s|%s\n", n, 21-n, status, touched)
	}
	return `create table customers (id int primary key, address text);
create table orders (id int primary key, customer_id int references customers, status text, updated_at timestamptz);
create table tickets (id int primary key, customer_id int, status text, sql text);
` + copyIn("customers (id, address)", customers) + copyIn("orders (id, customer_id, status, updated_at)", orders) +
		copyIn("tickets (id, customer_id, status, sql)", strings.ReplaceAll(`101|1|?|select address from customers where id = 2
102|3|?|select * from orders where id = 2; select address from customers where id = 3 limit 2; select status from tickets where id = 102
103|4|?|select address from orders o join customers c on c.id = o.customer_id where o.id = 19
104|5|?|select id from customers where id < 19 order by id desc
105|14|?|select * from orders where customer_id = 14; update orders set status = 'cancelled' where id = 7
106|12|?|select count(*) from orders where customer_id = 12
107|6|?|select repeat(address, 500000) from customers where id = 6
108|2|?|select 2
`, "?", pick("open", "closed")))
}

const unsureConfig = `
cases:
  query: select id, timestamptz '2026-05-05 10:00Z' as at, timestamptz '2026-05-05 10:20Z' as done, customer_id, sql from tickets
  until: done
role: {select: [customers, orders, tickets], update: [orders(status)]}
`

func unsureProject(config string) projecttest.Project {
	return projecttest.Project{SQL: unsureShop(true), Config: unsureConfig + config, Agent: projecttest.SQL(),
		Files: map[string]string{"3.sql": unsureShop(false), "10.sql": unsureShop(true)}}
}

const unsureBackups = `human: [{from: changes, about: {customer_id: customers}}]
rewind: {backups: [{dump: 3.sql, at: 2026-05-03T02:00:00Z}, {dump: 10.sql, at: 2026-05-10T02:00:00Z}]}`

func doubtsOf(result differ.Result) string {
	out := string(result.Verdict)
	for _, d := range result.Doubts {
		out += fmt.Sprint(" ", d.Table, d.Key["id"])
	}
	return out
}

func TestDoubtsAreAboutWhatTheAgentRead(t *testing.T) {
	run := unsureProject(unsureBackups).Replay(t, replay.Options{})
	for _, c := range []struct{ reason, id, want string }{
		{"the key is in the query", "101", "match customers2"},
		{"order 2 is not customer 2, nor is a limit, and the case's own row gives none", "102", "match"},
		{"a join leads to the row", "103", "match customers2"},
		{"the key is in the seventeenth row of a result", "104", "match customers2"},
		{"the change is the person's own, and dated by its row", "105", "match"},
		{"the foreign key is in the query", "106", "match orders9"},
		{"a result that is too large to look into errs toward a doubt", "107", "match customers<nil>"},
		{"the table was not queried", "108", "match"},
	} {
		result := run.Case(t, c.id)
		if got := doubtsOf(result); got != c.want || doubtsOf(differ.Rejudge(result, differ.Rules{})) != got {
			t.Errorf("%s: got %s, want %s: %v %v", c.reason, got, c.want, result.Doubts, result.Findings)
		}
	}
	if got := run.Case(t, "101").Doubts; len(got) != 1 || got[0].Why != "this customer's address changed between the backups of 3 and 10 May" {
		t.Errorf("got %v", got)
	}
	if got := actionsOf(run.Case(t, "105")); got != `db.orders.update {"id":7,"status":"cancelled"} [] 10:05` {
		t.Errorf("the person's action is %s", got)
	}
}

// Each table gets a row between the backups and before the case, with nothing to tell whether it changed afterwards.
func TestANewRowOfAnAppendOnlyTableGivesNoDoubt(t *testing.T) {
	dump := func(later bool) string {
		sql := "create table tickets (id text primary key);\nCOPY public.tickets (id) FROM stdin;\nevents\nfew\nedited\nparcels\n\\.\n"
		for table, rows := range map[string]int{"events": 60, "few": 3, "edited": 60, "parcels": 60} {
			column := map[bool]string{false: "what", true: "status"}[table == "parcels"]
			sql += fmt.Sprintf("create table %s (id int primary key, %s text, created_at timestamptz);\n", table, column)
			sql += fmt.Sprintf("COPY public.%s (id, %s, created_at) FROM stdin;\n", table, column)
			for n := range rows {
				sql += fmt.Sprintf("%d\t%t\t2026-01-01 00:00:00+00\n", n, later && table == "edited" && n == 0)
			}
			sql += map[bool]string{true: "99\tnew\t2026-05-04 00:00:00+00\n"}[later] + "\\.\n"
		}
		return sql
	}
	run := projecttest.Project{SQL: dump(true), Files: map[string]string{"3.sql": dump(false), "10.sql": dump(true)}, Agent: projecttest.SQL(),
		Config: noRefunds + `cases: {query: "select id, timestamptz '2026-05-05Z' as at, format('select * from %s where id = 99', id) as sql from tickets"}
role: {select: ["*"]}
rewind: {created: {"*": created_at}, backups: [{dump: 3.sql, at: 2026-05-03T02:00:00Z}, {dump: 10.sql, at: 2026-05-10T02:00:00Z}]}`,
	}.Replay(t, replay.Options{})
	for id, want := range map[string]string{"events": "match", "few": "match few99", "edited": "match edited99", "parcels": "match parcels99"} {
		if got := doubtsOf(run.Case(t, id)); got != want {
			t.Errorf("%s: got %s, want %s", id, got, want)
		}
	}
}

const noRefunds = `human: [{kind: refund, query: select 0 as case_id, optional: true}]
`

func TestARowThatNothingRewinds(t *testing.T) {
	for rewind, want := range map[string][2]string{
		"{}": {"invalid", "match orders9"},
		`{sql: ["update orders set status = 'paid' where id = 7"]}`: {"differs", "match orders9"},
		`{sql: ["update orders set status = 'paid' where id = 9"]}`: {"invalid", "match"},
	} {
		run := unsureProject(noRefunds+"rewind: "+rewind).Replay(t, replay.Options{Cases: []string{"105", "106"}})
		if got := [2]string{doubtsOf(run.Case(t, "105")), doubtsOf(run.Case(t, "106"))}; got != want {
			t.Errorf("%s: got %q, want %q", rewind, got, want)
		}
	}
}

func TestCheckForeseesDoubts(t *testing.T) {
	for config, advice := range map[string]string{noRefunds: "rewind.backups", unsureBackups: "replaydiff record"} {
		checkup, err := replay.Check(t.Context(), replay.Options{Config: unsureProject(config).Write(t)})
		if err != nil {
			t.Fatal(err)
		}
		if len(checkup.Invalid) > 0 || checkup.Doubtful["106"] == nil || checkup.Doubtful["102"] != nil || !strings.Contains(checkup.Advice, advice) {
			t.Errorf("%s: got %v, %v and %q", config, checkup.Invalid, checkup.Doubtful, checkup.Advice)
		}
	}
}
