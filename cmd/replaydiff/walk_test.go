package main

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/reports"
)

const (
	pageURL = "postgres://replay_reader:choose-a-password@db.example.com/shop"
	pinned  = "postgres: {provider: local}\n" // so that a walk reaches no Docker engine or download
)

var (
	fencedBlock = regexp.MustCompile("(?s)```(\\w+)\n(.*?)```")
	hereDoc     = regexp.MustCompile(`(?s)<<'END'\n.*?\nEND\n`)
	exportLine  = regexp.MustCompile(`(?m)^export .*\n`)
)

// A walk is a reader who follows a guide's blocks in one shell.
type walk struct {
	*testing.T
	dir string
	// db is production, if the guide has a database.
	db pgtest.DB
	// around runs, in the walk's place, each script that holds its key.
	around map[string]func(script string)
	// exports are the export commands so far, and output is that of the last block.
	exports, output string
}

func (w *walk) follow(guide string) {
	for _, block := range fencedBlock.FindAllStringSubmatch(w.read("../../docs/guides/"+guide), -1) {
		switch language, text := block[1], block[2]; {
		case language == "sql":
			pgtest.Exec(w, w.db.Conn, text)
		case language == "sh":
			w.shell(text)
		case language == "diff":
			w.edit(text)
		case language == "text":
			if !strings.Contains(w.output, text) {
				w.Fatalf("the page shows:\n%s\nbut the output is:\n%s", text, w.output)
			}
		case strings.HasPrefix(text, "# replaydiff.yaml\n"):
			w.writeConfig(text)
		case strings.HasPrefix(text, "# replaydiff.yaml, continued\n"):
			w.writeConfig(w.config() + text)
		case language != "go" && !forOtherPrograms.MatchString(text):
			w.Fatalf("this block cannot be followed:\n%s", text)
		}
	}
}

func (w *walk) shell(script string) {
	for part, run := range w.around {
		if strings.Contains(script, part) {
			run(script)
			return
		}
	}
	w.run(w.command(script))
}

func (w *walk) command(script string) *exec.Cmd {
	if strings.Contains(strings.ReplaceAll(hereDoc.ReplaceAllString(script, ""), pageURL, ""), "://") {
		w.Fatalf("only the test's own server may be dialled, and the page has:\n%s", script)
	}
	if strings.Contains(script, pageURL) {
		source, err := url.Parse(w.db.URL())
		w.must(err)
		source.User = url.UserPassword("replay_reader", "choose-a-password")
		script = strings.ReplaceAll(script, pageURL, "'"+source.String()+"'")
	}
	cmd := exec.CommandContext(w.Context(), "sh", "-ec", "unset PRODUCTION_URL\n"+w.exports+script)
	cmd.Dir, cmd.Env = w.dir, append(os.Environ(), "GORACE="+promptExit)
	w.exports += strings.Join(exportLine.FindAllString(script, -1), "")
	return cmd
}

func (w *walk) run(cmd *exec.Cmd) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		w.Fatalf("%s: %v\n%s%s", cmd, err, output, &stderr)
	}
	w.output = string(output)
}

func (w *walk) edit(diff string) {
	var old, changed string
	for line := range strings.Lines(diff) {
		if line[0] != '+' {
			old += line[1:]
		}
		if line[0] != '-' {
			changed += line[1:]
		}
	}
	text := w.config()
	if !strings.Contains(text, old) {
		w.Fatalf("the page edits:\n%s\nbut the config is:\n%s", old, text)
	}
	w.writeConfig(strings.Replace(text, old, changed, 1))
}

func (w *walk) config() string { return w.read(filepath.Join(w.dir, defaultConfig)) }

func (w *walk) writeConfig(text string) {
	if !strings.Contains(text, pinned) {
		text += pinned
	}
	w.must(os.WriteFile(filepath.Join(w.dir, defaultConfig), []byte(text), 0o600))
}

// wantRun takes a line for each case, in the order of their ids.
func (w *walk) wantRun(folder string, want ...string) {
	w.Helper()
	run, err := reports.Open(filepath.Join(w.dir, folder))
	w.must(err)
	var got []string
	for result, err := range run.Results() {
		w.must(err)
		line := result.Case + " " + projecttest.Outcome(result)
		if result.Doubtful() {
			line += " doubtful"
		}
		got = append(got, line)
	}
	slices.Sort(got)
	if diff := cmp.Diff(want, got); diff != "" {
		w.Errorf("%s (-want +got):\n%s", folder, diff)
	}
}

func (w *walk) read(path string) string {
	text, err := os.ReadFile(path)
	w.must(err)
	return string(text)
}

func (w *walk) must(err error) {
	if w.Helper(); err != nil {
		w.Fatal(err)
	}
}
