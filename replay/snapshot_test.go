package replay_test

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/replay"
)

const snapshotConfig = `
source: {url: "${SNAPSHOT_TEST_URL}", exclude: [page_views]}
imports: {desk: {file: desk.csv, types: {solved_at: time}}}
mask: {customers.email: email, customers.name: name, imports.desk.body: text}
cases: {query: "select id, solved_at as at, body from imports.desk"}
human: [{kind: note, query: "select id as case_id, requester from imports.desk"}]
rewind:
  created: {"*": created_at}
  changes: ["select at, 'customers' as \"table\", 'update' as op, jsonb_build_object('id', old -> 'id') as key, old from customer_log"]
role: {select: [customers, names, page_views], member_of: [snapshot_support]}
`

const snapshotDesk = "Id;Created at;Solved at;Requester;Body\n" +
	"1;early;14/03/2026 09:00;zelda.then@post.test;Please help. Zelda Maiden\n" +
	"2;late;03/05/2026 09:00;zelda.now@post.test;It is Zelda again\n"

var unmasked = regexp.MustCompile(`(?i)zelda|maiden|married|otto other|post\.test`)

func TestSnapshotStandsInForTheSource(t *testing.T) {
	schema, err := os.ReadFile("testdata/snapshot.sql")
	snapshotCheck(t, err)
	source := pgtest.New(t, string(schema))
	pgtest.Exec(t, source.Conn, fmt.Sprintf("alter database %s set timezone = 'Asia/Tokyo'; alter database %[1]s set app.tier = 'gold'", source.Name))
	checksum := pgtest.Checksum(t, source.Conn)
	t.Setenv("SNAPSHOT_TEST_URL", source.URL())
	t.Setenv("REPLAYDIFF_MASK_SECRET", "a secret for the tests")
	project := projecttest.Project{Config: snapshotConfig, Files: map[string]string{"desk.csv": snapshotDesk}, Agent: projecttest.Sh(`cat; echo
		psql -At -c 'table customers' -c 'select * from names order by 1' -c 'table page_views' -c 'show app.tier' -c 'show timezone' \
			-c "select histogram_bounds from pg_stats where tablename = 'names'"
		psql -c 'table imports.desk' 2>/dev/null || echo hidden`)}

	direct := project.Replay(t, replay.Options{Workers: 1})
	dir := filepath.Join(t.TempDir(), "frozen")
	taken, err := replay.TakeSnapshot(t.Context(), dir, replay.Options{Config: project.Write(t)})
	snapshotCheck(t, err)
	if pgtest.Checksum(t, source.Conn) != checksum {
		t.Error("the source was changed")
	}
	snapshotCheck(t, os.Unsetenv("SNAPSHOT_TEST_URL"))
	snapshotCheck(t, os.Unsetenv("REPLAYDIFF_MASK_SECRET"))
	project.Files = nil
	frozen := project.Replay(t, replay.Options{Snapshot: dir, Workers: 1})

	if diff := cmp.Diff(whatWasSeen(t, direct), whatWasSeen(t, frozen)); diff != "" {
		t.Errorf("the source (-) and the snapshot (+) differ:\n%s", diff)
	}
	if m := frozen.Manifest; m.Snapshot == "" || m.Snapshot != taken.ID || !m.SnapshotAt.Equal(taken.At) || direct.Manifest.Snapshot != "" {
		t.Errorf("got the snapshot %q of %v, want %+v", m.Snapshot, m.SnapshotAt, taken)
	}
	for _, id := range []string{"1", "2"} {
		result := frozen.Case(t, id)
		row := fmt.Sprintf("\n1|%s|", result.Human[0].Fields["requester"]) // as rewound, and as the import has it
		if !strings.Contains(result.Log, row) || strings.Contains(result.Log, "\n2|") || !strings.Contains(result.Log, "gold\nAsia/Tokyo\n") ||
			!strings.HasSuffix(result.Log, "hidden\n") {
			t.Errorf("case %s lacks %q, row security or the settings:\n%s", id, row, result.Log)
		}
	}
	all, err := json.Marshal([]any{direct, frozen, frozenText(t, dir)})
	snapshotCheck(t, err)
	if found := unmasked.FindAll(all, -1); found != nil {
		t.Errorf("these survive: %s", found)
	}
	t.Run("refusals", func(t *testing.T) { checkSnapshotRefusals(t, project, dir) })
}

func whatWasSeen(t *testing.T, run projecttest.Run) (seen []string) {
	for _, result := range run.Results {
		actions, err := json.Marshal([]any{result.Human, result.Findings})
		snapshotCheck(t, err)
		seen = append(seen, projecttest.Outcome(result), result.Log, string(actions))
	}
	return append(seen, run.Manifest.Warnings...)
}

// frozenText is all that a snapshot holds, which must be private.
func frozenText(t *testing.T, dir string) (text string) {
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, path := range append(files, dir) {
		file, err := os.Open(path)
		snapshotCheck(t, err)
		defer file.Close()
		if info, _ := file.Stat(); info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
		var in io.Reader = file
		if strings.HasSuffix(path, ".gz") {
			in, err = gzip.NewReader(file)
			snapshotCheck(t, err)
		}
		content, _ := io.ReadAll(in) // the folder has none
		text += string(content)
	}
	if !strings.Contains(text, "@example.com") || !strings.Contains(text, "\n*\n") {
		t.Errorf("the snapshot lacks its rows or its .gitignore:\n%s", text)
	}
	return text
}

func checkSnapshotRefusals(t *testing.T, project projecttest.Project, dir string) {
	refused := func(want string, edit ...string) {
		t.Helper()
		edited := project
		edited.Config = strings.NewReplacer(edit...).Replace(project.Config)
		if _, err := edited.Try(t, replay.Options{Snapshot: dir}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	refused("other mask rules than the config's, for customers.name", "name: name", "name: null")
	refused("other imports than the config's, for desk", "solved_at: time", "solved_at: date")
	refused("hidden from the agent", "select: [customers", "select: [imports.desk")
	if _, err := replay.TakeSnapshot(t.Context(), dir, replay.Options{}); err == nil || !strings.Contains(err.Error(), "already holds") {
		t.Errorf("a second snapshot in the folder gave %v", err)
	}
	if _, err := replay.TakeSnapshot(t.Context(), "testdata", replay.Options{}); err == nil || !strings.Contains(err.Error(), "other files") {
		t.Errorf("a snapshot among other files gave %v", err)
	}
	snapshotCheck(t, os.Truncate(filepath.Join(dir, "data.sql.gz"), 100))
	refused("cut short")
	snapshotCheck(t, os.WriteFile(filepath.Join(dir, "snapshot.json"), []byte(`{"format": 3}`), 0o600))
	refused("Upgrade")
	snapshotCheck(t, os.Remove(filepath.Join(dir, "snapshot.json")))
	refused("never finished")

	project = projecttest.Project{SQL: "create table t (id int)", Config: "cases: {query: table t}\nhuman: [{query: table t}]"}
	if _, err := replay.TakeSnapshot(t.Context(), dir, replay.Options{Config: project.Write(t)}); err != nil {
		t.Errorf("an unfinished snapshot was not replaced: %v", err)
	}
}

func snapshotCheck(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
