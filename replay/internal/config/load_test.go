package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/replaydiff/replaydiff/differ"
)

// minimal is four lines long, so what a test adds to it starts on line 5.
const minimal = `version: 1
cases: {query: select 1}
human:
  - {kind: refund, query: select 2}
`

// write puts text in replaydiff.yaml, in a new working directory.
func write(t *testing.T, text string) string {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile("replaydiff.yaml", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return "replaydiff.yaml"
}

func load(t *testing.T, text string) *Config {
	t.Helper()
	c, err := Load(write(t, text))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func queryAt(c *Config, path string) Query {
	for _, q := range c.Queries() {
		if q.Place.Path == path {
			return *q
		}
	}
	return Query{}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("the error lacks %q:\n%v", part, err)
		}
	}
}

func TestLoadReadsEverySection(t *testing.T) {
	t.Setenv("LAST", "50")
	t.Setenv("QUEUE", "a: b # ${c}") // would change the document if it were expanded before parsing
	const file = "testdata/full.yaml"
	got, err := Load(file)
	if err != nil {
		t.Fatal(err)
	}
	dir, _ := filepath.Abs("testdata")
	const refunds = "select ticket_id as case_id, $$a$$, $1, '${b}' from refunds"
	at := func(line int, path string) Place { return Place{File: file, Line: line, Path: path} }
	query := func(sql string, line int, path string) Query { return Query{SQL: sql, Place: at(line, path)} }
	want := &Config{
		Path: filepath.Join(dir, "full.yaml"), Dir: dir, Version: 1,
		Source:   Source{URL: "${PRODUCTION_URL}", Exclude: []string{"page_views", "logs_*"}, Timezone: "Europe/Amsterdam"},
		Postgres: Postgres{Provider: "local", Bin: filepath.Join(dir, "pg/bin")},
		Setup:    []string{filepath.Join(dir, "agent.sql")},
		Cases: Cases{
			Last: 50, Grace: 10 * time.Minute,
			Query: query("select id, picked_up_at as at from tickets where queue = 'a: b # ${c}'", 11, "cases.query"),
			Skip:  map[string]string{"00123": "geëscaleerd", "1.10": "by phone"},
		},
		Human: []Human{
			{Kind: "refund", Query: query(refunds, 17, "human[0] (refund)"), Optional: true},
			{Kind: "credit", Query: query(refunds, 17, "human[1] (credit)"), Optional: true, LeakCheck: new(false)},
		},
		Rewind: Rewind{
			Changes: []Query{query("select ts as at\nfrom audit", 25, "rewind.changes[0]")},
			Created: map[string]string{"*": "created_at", "payments": "paid_at"},
			SQL:     []Query{query("delete from notes where at > @at", 29, "rewind.sql[0]")},
		},
		Role: Role{
			Select: []Grant{{"orders", nil, at(32, "role.select[0]")}, {"billing.customers", nil, at(32, "role.select[1]")}},
			Insert: []Grant{{"orders", nil, at(32, "role.insert[0]")}, {"billing.customers", nil, at(32, "role.insert[1]")}},
			Update: []Grant{
				{"refund_ops", nil, at(34, "role.update[0]")},
				{"orders", []string{"status", "refunded_at", "note"}, at(34, "role.update[1]")},
				{"stock", []string{"count"}, at(34, "role.update[2]")},
			},
			Delete: []Grant{}, Execute: []string{"refund(bigint, text)"}, MemberOf: []string{"support"},
			Settings: map[string]string{"statement_timeout": "5s", "Lock_Timeout": "0"},
		},
		Agent: Agent{
			Command: []string{"node", "agent.js", "007", "1e3", "${STRIPE_API_BASE}"},
			Timeout: 90 * time.Second,
			Sandbox: "auto",
			Env:     map[string]string{"DSN": "${DATABASE_URL}", "VERSION": "1.10", "DEBUG": "no", "EMPTY": ""},
		},
		Compare: differ.Rules{Handoff: []string{}, Kinds: map[string]differ.KindRules{
			"refund":       {Tolerance: map[string]float64{"amount": 0.5}},
			"return_items": {Unordered: []any{"item_ids", []any{"a", "b"}}, Money: true},
		}},
	}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(Config{}, "Hash", "file", "Services")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if want := query("select charge_id as id from orders", 41, "stripe.charges"); queryAt(got, "stripe.charges") != want {
		t.Errorf("a service's section has %v, want %v", queryAt(got, "stripe.charges"), want)
	}
	for path, want := range map[string]string{
		"rewind.created.payments": "testdata/full.yaml:28: rewind.created.payments",
		"stripe.refunds":          "testdata/full.yaml:40: stripe.refunds",
		"mask":                    "testdata/full.yaml: mask",
	} {
		if place := got.Place(path).String(); place != want {
			t.Errorf("Place(%q) = %q, want %q", path, place, want)
		}
	}
}

func TestEmptySectionsKeepTheDefaults(t *testing.T) {
	c := load(t, minimal+"agent:\npostgres:\n  provider:\ncompare:\n  handoff:\n")
	if c.Cases.Last != 200 || c.Agent.Timeout != 2*time.Minute || c.Postgres.Provider != "auto" ||
		c.Role.Settings["lock_timeout"] != "2s" || c.Compare.Handoff != nil {
		t.Errorf("got %+v", c)
	}
}

func TestHash(t *testing.T) {
	const agent = "agent: {command: [a, b], env: {X: '1', Y: '2'}}\nstripe: {charges: '${Q}'}\n"
	t.Setenv("Q", "select 1")
	base := load(t, minimal+agent).Hash
	t.Setenv("Q", "select 2")
	for _, test := range []struct {
		reason, text string
		same         bool
	}{
		{"a variable counts as written", minimal + agent, true},
		{"compare cannot change a recording", minimal + agent + "compare: {ignore: [x]}", true},
		{
			"layout, order, comments and quotes do not count",
			"stripe:\n  charges: |\n    ${Q}\nagent: # ours\n  env: {Y: 2, X: 1}\n  command:\n    - a\n    - b\n" + minimal, true,
		},
		{"the order of arguments counts", minimal + strings.Replace(agent, "a, b", "b, a", 1), false},
		{"a query counts", strings.Replace(minimal, "select 2", "select 3", 1) + agent, false},
		{"a grant counts", minimal + agent + "role: {select: [orders]}", false},
	} {
		if same := load(t, test.text).Hash == base; same != test.same {
			t.Errorf("%s: same hash = %v", test.reason, same)
		}
	}
}

func TestHashCoversWhatSetupFilesHold(t *testing.T) {
	file := filepath.Join(t.TempDir(), "setup.sql")
	hash := func(sql string) string {
		if err := os.WriteFile(file, []byte(sql), 0o600); err != nil {
			t.Fatal(err)
		}
		return load(t, minimal+"setup: ['"+file+"']").Hash
	}
	if hash("create table a ()") == hash("create table b ()") {
		t.Error("another table left the hash as it was")
	}
}

func TestAToleranceMayBeALengthOfTime(t *testing.T) {
	rules, err := LoadRules(write(t, "compare: {kinds: {k: {tolerance: {a: 1d, b: 90s, c: 0.5}}}}"))
	if want := map[string]float64{"a": 86400, "b": 90, "c": 0.5}; err != nil || !cmp.Equal(rules.Kinds["k"].Tolerance, want) {
		t.Errorf("got %+v, %v", rules.Kinds, err)
	}
	_, err = LoadRules(write(t, "compare: {kinds: {k: {tolerance: {a: 1 fortnight}}}}"))
	wantError(t, err, "neither a number nor a length of time")
}

func TestLoadRules(t *testing.T) {
	t.Setenv("KIND", "email")
	rules, err := LoadRules(write(t, "cases: {last: '${UNSET_LAST}'}\nagent: {command: a b}\ncompare: {ignore: ['${KIND}']}"))
	if err != nil || !cmp.Equal(rules, differ.Rules{Ignore: []string{"email"}}) {
		t.Errorf("other sections' values are not needed, but got %+v, %v", rules, err)
	}
	_, err = LoadRules(write(t, "human:\n  - knid: refund\ncompare: {ignore: ['${UNSET_KIND}']}"))
	wantError(t, err, `yaml:2: human[0]: unknown key "knid"`, "yaml:3: compare.ignore[0]: the variable UNSET_KIND is not set")
	_, err = LoadRules(write(t, "version: 2"))
	wantError(t, err, "Upgrade")
	if _, err = LoadRules("absent.yaml"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
}

func FuzzRead(f *testing.F) {
	full, err := os.ReadFile("testdata/full.yaml")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(full)
	f.Add([]byte("compare: &a {<<: [*a, *a], kinds: {k: {unordered: &b [*b]}}}"))
	file := filepath.Join(f.TempDir(), "replaydiff.yaml")
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(file, data, 0o600); err != nil {
			t.Fatal(err)
		}
		_, d, err := read(file, "")
		if err == nil {
			err = d.Err()
		}
		if err != nil && (!strings.HasPrefix(err.Error(), file) || !strings.Contains(err.Error(), ".\n")) {
			t.Errorf("the error lacks its place or its remedy: %v", err)
		}
	})
}
