package cache

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/replay/internal/config"
)

const project = `version: 1
cases: {query: "select id, at from tickets"}
human: [{kind: refund, query: "select id as case_id from refunds"}]
source: {url: "postgres://reader:first@/shop", exclude: [logs]}
setup: [own.sql]
mask: {users.email: email}
imports: {tickets: {file: tickets.csv, timezone: UTC}}
rewind: {changes: ["select * from audit"], created: {"*": made}}
role: {select: [orders]}
stripe: {history: stripe, charges: "select * from ${CHARGES}"}
helpdesk: {kind: zendesk, history: desk.json, bots: [a]}
agent: {command: [one]}
cache: {max_age: 1h}
`

func TestKeyChangesWithWhatGoesIntoTheCopy(t *testing.T) {
	backups := strings.Replace(project, "rewind: {", `rewind: {backups: [{dump: "old/*"}], `, 1)
	dump := strings.Replace(project, `url: "postgres://reader:first@/shop"`, "dump: large.sql", 1)
	for _, test := range []struct{ config, old, text, file, variable, want string }{
		{old: "version: 1", text: "# Every line moves.\nversion: 1"},
		{old: "first@", text: "rotated@"},
		{old: "at from tickets", text: "at from tickets where open"},
		{old: "[orders]", text: "[orders, users]"},
		{old: "made", text: "created_at"},
		{old: "[one]", text: "[two]"},
		{old: "1h", text: "2h"},
		{old: "/shop", text: "/staging", want: "source"},
		{old: "reader", text: "writer", want: "source"},
		{old: "[logs]", text: "[]", want: "source"},
		{variable: "PGHOST", want: "source"},
		{config: dump, file: "large.sql", want: "source"},
		{file: "own.sql", want: "setup"},
		{old: "email: email", text: "email: redact", want: "mask"},
		{variable: "REPLAYDIFF_MASK_SECRET", want: "mask"},
		{old: "from audit", text: "from versions", want: "rewind.changes"},
		{file: "tickets.csv", want: "imports.tickets"},
		{old: "UTC", text: "Asia/Tokyo", want: "imports.tickets"},
		{file: "stripe/more.json", want: "stripe"},
		{variable: "CHARGES", want: "stripe"},
		{file: "desk.json", want: "helpdesk"},
		{old: "[a]", text: "[b]", want: "helpdesk"},
		{config: backups, file: "old/2.sql", want: "rewind.backups"},
		{config: backups, old: "[orders]", text: "[orders, users]", want: "role"},
	} {
		dir, text := t.TempDir(), cmp.Or(test.config, project)
		for _, name := range []string{"own.sql", "tickets.csv", "stripe/all.json", "desk.json", "old/1.sql"} {
			write(t, dir, name, "a")
		}
		write(t, dir, "large.sql", strings.Repeat("a", 2*readUpTo))
		must(t, os.Chtimes(filepath.Join(dir, "large.sql"), untouched, untouched))
		for _, name := range []string{"PGHOST", "REPLAYDIFF_MASK_SECRET", "CHARGES"} {
			t.Setenv(name, "the_value_at_first")
		}
		before := keyOf(t, dir, text)
		if test.file != "" { // of the same size
			write(t, dir, test.file, strings.Repeat("b", max(1, 2*readUpTo*strings.Count(test.file, "large"))))
		} else if test.variable != "" {
			t.Setenv(test.variable, "the_value_afterwards")
		}
		if got := before.differences(keyOf(t, dir, strings.Replace(text, test.old, test.text, 1))); got != test.want {
			t.Errorf("%s%s%s: %q changed, want %q", test.text, test.file, test.variable, got, test.want)
		}
	}
}

func keyOf(t *testing.T, dir, text string) Key {
	t.Helper()
	write(t, dir, "replaydiff.yaml", text)
	cfg, err := config.Load(filepath.Join(dir, "replaydiff.yaml"))
	must(t, err)
	key, err := NewKey(cfg, "")
	must(t, err)
	return key
}
