package workerdb

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/testenv/pasttest"
	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/history"
	"github.com/replaydiff/replaydiff/replay/internal/snapshot"
)

func succeeds(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// templateFor prepares all cases of a config, as a replay does.
func templateFor(t *testing.T, dir, yaml string) *Template {
	t.Helper()
	path, ctx, all := filepath.Join(dir, "replaydiff.yaml"), t.Context(), history.Selection{Last: 1000}
	succeeds(t, os.WriteFile(path, []byte("version: 1\nagent: {command: [\"true\"]}\npostgres: {provider: local}\n"+yaml), 0o600))
	cfg, err := config.Load(path)
	succeeds(t, err)
	data, err := snapshot.Open(ctx, cfg, "")
	succeeds(t, err)
	succeeds(t, AddPast(ctx, cfg, data, &all))
	base, err := newBase(ctx, cfg, data.Whole, pgtest.OwnServer(t))
	succeeds(t, err)
	var h *history.History
	succeeds(t, base.Read(ctx, func(ctx context.Context, conn *pgx.Conn) (err error) {
		h, err = history.Read(ctx, conn, cfg, base.Tables, all)
		return err
	}))
	template, err := base.IntoTemplate(ctx, h)
	succeeds(t, err)
	t.Cleanup(func() { succeeds(t, template.Close()) })
	return template
}

// A truth is the rows at a case, and in the copies on either side of it.
type truth struct{ earlier, atCase, later pasttest.State }

// playDays takes a backup each night, in each format by turns. Two days have no case, so a backup goes unread.
func playDays(t *testing.T, db pgtest.DB, dir string, seed uint64) (truths map[string]*truth, yaml string) {
	formats := [][]string{{"-Fc"}, {"-Fp"}, {"-Fd"}, {"-Fp", "-Z1"}, {"-Ft"}, {"-Fc", "--inserts"}, {"-Fc", "--load-via-partition-root"}}
	h, at := pasttest.New(t, db.Conn, seed), time.Date(2024, 5, 1, 0, 0, 0, 0, time.UTC)
	for range 100 {
		h.Play(t, at.Add(-time.Hour))
	}
	truths, yaml = map[string]*truth{}, pasttest.Config+"  backups:\n"
	var cases []string
	for day := range 7 {
		pasttest.Dump(t, db, filepath.Join(dir, fmt.Sprint("backup", day)), formats[(day+int(seed))%len(formats)]...)
		yaml += fmt.Sprintf("    - {dump: backup%d, at: %s}\n", day, at.Format(time.RFC3339))
		earlier, later := pasttest.Read(t, db.Conn), pasttest.State{}
		for step := range 48 {
			h.Play(t, at.Add(time.Minute))
			if step%8 == 3 && day != 2 && day != 3 {
				id := fmt.Sprint(len(cases))
				truths[id] = &truth{earlier, pasttest.Read(t, db.Conn), later}
				cases = append(cases, fmt.Sprintf("(%s, timestamptz '%s')", id, at.Add(2*time.Minute).Format(time.RFC3339)))
			}
			at = at.Add(30 * time.Minute)
		}
		maps.Copy(later, pasttest.Read(t, db.Conn))
	}
	query := "select * from (values " + strings.Join(cases, ", ") + ") c (id, at)"
	return truths, fmt.Sprintf("%ssource: {url: %q}\ncases: {query: %q}", yaml, db.URL(), query)
}

func TestRowsFromBackupsAreTrueOrInDoubt(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			truths, yaml := playDays(t, pgtest.New(t), dir, seed)
			template := templateFor(t, dir, yaml)
			conn, cursor := pgtest.Connect(t, template.server, template.database), template.cursor
			var sure, all int
			for _, c := range template.History.Cases {
				succeeds(t, cursor.Back(t.Context(), conn, c.At))
				succeeds(t, cursor.ForCase(t.Context(), conn, c.Case))
				unsure := map[string]bool{}
				for change, err := range template.rewind.Unsure(c.At) {
					succeeds(t, err)
					unsure[pasttest.Name(change.Table, change.Key)] = true
				}
				sure += truths[c.ID].check(t, pasttest.Read(t, conn), unsure)
				all += len(truths[c.ID].atCase)
			}
			if sure*2 < all {
				t.Errorf("only %d of %d rows were beyond doubt, so the test says little", sure, all)
			}
			for _, warning := range template.rewind.Warnings {
				if !strings.Contains(warning, "old rows break") {
					t.Errorf("got the warning %q", warning)
				}
			}
		})
	}
}

// check returns how many rows are right and beyond doubt.
func (want *truth) check(t *testing.T, got pasttest.State, unsure map[string]bool) (sure int) {
	t.Helper()
	rows := maps.Clone(got)
	maps.Copy(rows, want.atCase)
	for name := range rows {
		cameAndWent := want.earlier[name] == want.later[name] && got[name] == want.later[name]
		switch {
		case unsure[name] && want.earlier[name] != "" && got[name] != want.earlier[name]:
			t.Errorf("%s is in doubt, and is %q, not the earlier backup's %q", name, got[name], want.earlier[name])
		case unsure[name]:
		case got[name] == want.atCase[name]:
			sure++
		case !cameAndWent:
			t.Errorf("%s is %q with no doubt, and was %q", name, got[name], want.atCase[name])
		}
	}
	return sure
}
