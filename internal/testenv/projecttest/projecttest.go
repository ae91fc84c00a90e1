// Package projecttest writes small projects for tests, and replays them through the ordinary code.
//
//	func TestMain(m *testing.M) { projecttest.Main(m, projecttest.Agents{"refund": refund}) }
//
//	run := projecttest.Project{SQL: schema, Config: config, Agent: projecttest.Go("refund")}.Replay(t, replay.Options{})
//	if run.Case(t, "1").Verdict != differ.Match { … }
//
// Each replay starts a server, which takes about a second. So give one project many cases.
package projecttest

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
)

// A Project is a source, a config and an agent.
type Project struct {
	// SQL becomes the plain dump source.sql.
	SQL string
	// URL names a live source instead, such as pgtest.New(t, schema).URL().
	URL string
	// Config is YAML. The sections version, source, postgres and agent are added unless it has them.
	// A project with a help desk and no SQL gets no source.
	Config string
	// Agent is the agent's command: see [Go], [SQL] and [Sh]. The default does nothing.
	Agent []string
	// Files are further files, by their path in the project.
	Files map[string]string
}

// Write puts the project in a temporary folder, and returns the path of its config file.
func (p Project) Write(t testing.TB) string {
	t.Helper()
	needs.Time(t)
	files := map[string]string{"replaydiff.yaml": p.config(t)}
	if p.SQL != "" {
		files["source.sql"] = p.SQL
	}
	maps.Copy(files, p.Files)
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		check(t, os.WriteFile(path, []byte(text), 0o600))
	}
	return filepath.Join(dir, "replaydiff.yaml")
}

// Pin sets the provider in a config that names none, so that no test strays to a Docker engine or a download.
func Pin(t testing.TB, config string) {
	t.Helper()
	needs.Time(t)
	text, err := os.ReadFile(config)
	check(t, err)
	check(t, os.WriteFile(config, append(text, "\npostgres: {provider: local}\n"...), 0o600))
}

// config adds its sections at the end, so that errors give the lines of the test's own text.
func (p Project) config(t testing.TB) string {
	t.Helper()
	text := p.Config
	add := func(section string, value any) {
		if !regexp.MustCompile(`(?m)^` + section + `:`).MatchString(text) {
			flow, err := json.Marshal(value)
			check(t, err)
			text += "\n" + section + ": " + string(flow)
		}
	}
	add("version", 1)
	if p.URL != "" {
		add("source", map[string]string{"url": p.URL})
	}
	if p.SQL != "" || p.Files["source.sql"] != "" || !strings.Contains(text, "helpdesk:") {
		add("source", map[string]string{"dump": "source.sql"})
	}
	add("postgres", map[string]string{"provider": "local"})
	if p.Agent == nil {
		p.Agent = []string{"true"}
	}
	// A binary built with -race would otherwise wait a second before it exits.
	env := map[string]string{"GORACE": cmp.Or(os.Getenv("GORACE"), "atexit_sleep_ms=0")}
	add("agent", map[string]any{"command": p.Agent, "env": env})
	return text + "\n"
}
