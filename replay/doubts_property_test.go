package replay_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/internal/testenv/pasttest"
	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay"
)

// lookups each give the names of some rows, and a hash of each. A hash holds no key, so only the lookup can lead to a doubt.
var lookups = []string{
	`select 'customers/' || id, md5(t::text) from customers t where id = %d`,
	`select 'orders/' || id || '/' || region, md5(t::text) from orders t where customer_id = %d`,
	`select 'Stock/' || sku || '/' || "the shelf", md5(t::text) from "Stock" t where sku = 'sku%d' and "the shelf" in (0, 1, 2)`,
	`select 'customers/' || t.id, md5(t::text) from orders o join customers t on t.id = o.customer_id where o.id = %d`,
}

// A lookedUp is a case, with the true answer to its lookup and the number of the backup before it.
type lookedUp struct {
	truth  map[string]string
	backup int
}

func TestFromBackupsEachRowThatIsReadIsTrueOrInDoubt(t *testing.T) {
	needs.Time(t)
	for seed := range uint64(2) {
		db, dir := pgtest.New(t), t.TempDir()
		pgtest.Exec(t, db.Conn, "set timezone = 'UTC'")
		history, at := pasttest.New(t, db.Conn, seed), time.Date(2026, 5, 1, 0, 0, 0, 0, time.UTC)
		var backups []pasttest.State
		var listed, values []string
		cases := map[string]lookedUp{}
		for step := range 241 {
			at = at.Add(time.Hour)
			history.Play(t, at)
			switch moment := at.Add(time.Minute).Format(time.RFC3339); {
			case step%60 == 0:
				path := filepath.Join(dir, fmt.Sprint(step, ".sql"))
				pasttest.Dump(t, db, path, "--no-owner")
				backups, listed = append(backups, pasttest.Read(t, db.Conn)), append(listed, fmt.Sprintf("{dump: %q, at: %s}", path, moment))
			case step > 60 && step%3 == 0:
				id, sql := fmt.Sprint("c", step), fmt.Sprintf(lookups[step/3%len(lookups)], 1+step%7)
				cases[id] = lookedUp{answerTo(t, db.Conn, sql), len(backups) - 1}
				values = append(values, fmt.Sprintf("('%s', timestamptz '%s', $q$set timezone = 'UTC'; %s$q$)", id, moment, sql))
			}
		}
		config := fmt.Sprintf("%s  backups: [%s]\ncases: {query: %q}\n", pasttest.Config, strings.Join(listed, ", "),
			"select * from (values "+strings.Join(values, ", ")+") c (id, at, sql)")
		run := projecttest.Project{URL: db.URL(), Config: config, Agent: projecttest.SQL()}.Replay(t, replay.Options{})
		wrong, sure := 0, 0
		for _, result := range run.Results {
			wrong += checkReads(t, result, cases[result.Case], backups)
			if result.Verdict == differ.Match && len(result.Doubts) == 0 {
				sure++
			}
		}
		t.Logf("seed %d: %d cases, %d with no doubt, %d rows read that were not true", seed, len(cases), sure, wrong)
		if wrong == 0 || sure == 0 {
			t.Errorf("seed %d proves nothing", seed)
		}
	}
}

func answerTo(t *testing.T, conn *pgx.Conn, sql string) map[string]string {
	t.Helper()
	answer := map[string]string{}
	var name, hash string
	rows, _ := conn.Query(t.Context(), sql)
	if _, err := pgx.ForEachRow(rows, []any{&name, &hash}, func() error { answer[name] = hash; return nil }); err != nil {
		t.Fatal(err)
	}
	return answer
}

// checkReads counts the rows that were not as in truth. A doubt about an order explains a customer that the join missed or added.
func checkReads(t *testing.T, result differ.Result, c lookedUp, backups []pasttest.State) (wrong int) {
	t.Helper()
	if result.Verdict != differ.Match || strings.Contains(result.Log, "ERROR") {
		t.Fatalf("case %s: %v %s", result.Case, result.Findings, result.Log)
	}
	read := map[string]string{}
	for line := range strings.Lines(result.Log) {
		name, hash, _ := strings.Cut(strings.TrimSpace(line), "|")
		read[name] = hash
	}
	both := maps.Clone(read)
	maps.Copy(both, c.truth)
	for name := range both {
		byJoin := (read[name] == "" || c.truth[name] == "") && strings.Contains(result.Input["sql"].(string), "join")
		cameAndWent := backups[c.backup][name] == backups[c.backup+1][name]
		if read[name] == c.truth[name] || cameAndWent {
			continue
		}
		wrong++
		explains := func(d recorder.Doubt) bool {
			return byJoin && d.Table == "orders" || pasttest.Name(d.Table, d.Key) == name
		}
		if !slices.ContainsFunc(result.Doubts, explains) {
			t.Errorf("case %s read %s wrongly by %s, and has the doubts %v", result.Case, name, result.Input["sql"], result.Doubts)
		}
	}
	return wrong
}
