package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func loadApp(t *testing.T, app string) (*Config, error) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "replaydiff.yaml")
	if err := os.WriteFile(file, []byte("version: 1\ncases: {query: q}\nhuman: [{query: q}]\napp: "+app), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(file)
}

func TestProcessesKeepTheFilesOrder(t *testing.T) {
	c, err := loadApp(t, `{redis: {command: [r, "${PORT}"]}, my-shop: {command: [s]}, a: {command: [w]}}`)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, p := range c.Processes {
		got = append(got, p.Variable())
	}
	if fmt.Sprint(got) != "[APP_REDIS APP_MY_SHOP APP_A]" {
		t.Errorf("got %v", got)
	}
}

func TestMistakesInApp(t *testing.T) {
	for app, place := range map[string]string{
		`{shop: {}}`:              "app.shop.command",
		`{agent: {command: [x]}}`: "app.agent",
		`{a-b: {command: [x]}, a_b: {command: [x]}}`: "app.a_b",
		`{s: {command: [x], ready: health}}`:         "app.s.ready",
		`{s: {command: [x], hosts: [a.internal]}}`:   "app.s.ready",
		`{s: {command: [x], reset: /flush}}`:         "app.s.reset",
		`{s: {command: [x], env: {PORT: 3000}}}`:     "app.s.env.PORT",

		`{s: {command: [x], ready: tcp, hosts: ["http://a"]}}`:   "app.s.hosts",
		`{s: {command: [x], ready: tcp, hosts: [localhost]}}`:    "app.s.hosts",
		`{s: {command: [x], ready: tcp, webhooks: {strip: /a}}}`: "app.s.webhooks.strip",
		`{s: {command: [x], role: {delete: ["orders(id)"]}}}`:    "app.s.role.delete[0]",
	} {
		if _, err := loadApp(t, app); !strings.Contains(fmt.Sprint(err), place+":") {
			t.Errorf("%s: want a mistake at %s, got %v", app, place, err)
		}
	}
}
