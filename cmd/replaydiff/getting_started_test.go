package main

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/reports"
)

const pageURL = "postgres://replay_reader:choose-a-password@db.example.com/shop"

// A walk is a reader who follows a page's blocks in one shell.
type walk struct {
	*testing.T
	db          pgtest.DB
	dir, source string
	// exports are the export commands so far, and output is that of the last block.
	exports, output string
}

func TestGettingStarted(t *testing.T) {
	needs.Time(t)
	t.Parallel()
	needs.Program(t, "psql")
	needs.Program(t, "curl")
	w := &walk{T: t, dir: t.TempDir()}
	w.db = pgtest.New(t, w.read("testdata/getting-started.sql"))
	source, err := url.Parse(w.db.URL())
	w.must(err)
	source.User = url.UserPassword("replay_reader", "choose-a-password")
	w.source = source.String()
	before := pgtest.Checksum(t, w.db.Conn)
	t.Cleanup(w.dropLogin)

	for _, block := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(w.read("../../docs/guides/sql.md"), -1) {
		w.follow(block[1], block[2])
	}

	run, err := reports.Open(filepath.Join(w.dir, "first-run"))
	w.must(err)
	var got []string
	for result, err := range run.Results() {
		w.must(err)
		line := result.Case + " " + projecttest.Outcome(result)
		for _, action := range slices.Concat(result.Human, result.Agent) {
			line += fmt.Sprint(" ", action.Fields["amount"])
		}
		got = append(got, line)
	}
	slices.Sort(got)
	// Case 1 needs the order as it was before the refund, and case 4 needs it as it was after.
	if want := []string{"1 match 4700 4700", "2 differs wrong_amount 2350 4700", "3 match", "4 match"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	for _, file := range []string{"replaydiff.yaml", "first-run/report.html", "first-run/run.json", "first-run/results.jsonl"} {
		if text := w.read(filepath.Join(w.dir, file)); strings.Contains(text, "choose-a-password") || strings.Contains(text, "buyer1@") {
			t.Errorf("%s holds the password or a customer's address", file)
		}
	}
	if pgtest.Checksum(t, w.db.Conn) != before {
		t.Error("the source has changed")
	}
}

func (w *walk) follow(language, block string) {
	switch language {
	case "sql":
		pgtest.Exec(w, w.db.Conn, block)
	case "sh":
		w.shell(block)
	case "diff":
		w.edit(block)
	case "text":
		if !strings.Contains(w.output, block) {
			w.Fatalf("the page shows:\n%s\nbut the output is:\n%s", block, w.output)
		}
	default:
		w.Fatalf("a block of %s cannot be followed", language)
	}
}

func (w *walk) shell(script string) {
	if strings.Contains(strings.ReplaceAll(script, pageURL, ""), "://") {
		w.Fatalf("only the test's own server may be dialled, and the page has:\n%s", script)
	}
	script = strings.ReplaceAll(script, pageURL, "'"+w.source+"'")
	var stderr strings.Builder
	cmd := exec.CommandContext(w.Context(), "sh", "-ec", "unset PRODUCTION_URL\n"+w.exports+script)
	cmd.Dir, cmd.Env, cmd.Stderr = w.dir, append(os.Environ(), "GORACE="+promptExit), &stderr
	output, err := cmd.Output()
	if err != nil {
		w.Fatalf("%s: %v\n%s%s", script, err, output, &stderr)
	}
	w.output = string(output)
	w.exports += strings.Join(regexp.MustCompile(`(?m)^export .*\n`).FindAllString(script, -1), "")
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
	path := filepath.Join(w.dir, defaultConfig)
	text := w.read(path)
	if pinned := "postgres: {provider: local}\n"; !strings.Contains(text, pinned) { // so that the test reaches no Docker engine or download
		text += pinned
	}
	if !strings.Contains(text, old) {
		w.Fatalf("the page edits:\n%s\nbut the config is:\n%s", old, text)
	}
	w.must(os.WriteFile(path, []byte(strings.Replace(text, old, changed, 1)), 0o600))
}

// dropLogin lets the test run again on the same server.
func (w *walk) dropLogin() {
	_, err := w.db.Conn.Exec(context.Background(), "drop role if exists replay_reader")
	w.must(err)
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
