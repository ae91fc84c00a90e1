package workerdb

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/internal/testenv/pasttest"
	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/follow"
	"github.com/replaydiff/replaydiff/replay/internal/recorded"
	"github.com/replaydiff/replaydiff/replay/internal/snapshot"
)

// A recordedDB is recorded while a history is played on it.
type recordedDB struct {
	*testing.T
	db      pgtest.DB
	dir     string
	history *pasttest.History
	// truths holds the rows at each case, by its id.
	truths []pasttest.State
	cases  []string
}

func newRecordedDB(t *testing.T, seed uint64) *recordedDB {
	t.Parallel()
	f := &recordedDB{T: t, db: pgtest.NewOn(t, pgtest.OwnServer(t, pgtest.Logical...)), dir: t.TempDir()}
	f.history = pasttest.New(t, f.db.Conn, seed)
	f.play(100)
	sql, err := follow.SetupSQL(t.Context(), snapshot.Source{URL: f.db.URL()})
	succeeds(t, err)
	f.exec(sql)
	return f
}

func (f *recordedDB) exec(sql string) { pgtest.Exec(f, f.db.Conn, sql) }

func (f *recordedDB) now() time.Time { return pgtest.Value[time.Time](f, f.db.Conn, "select now()") }

func (f *recordedDB) play(steps int) {
	for range steps {
		f.history.Play(f, f.now())
	}
}

// addCase is at the present.
func (f *recordedDB) addCase() { f.addCaseAt(f.now()) }

func (f *recordedDB) addCaseAt(at time.Time) {
	f.cases = append(f.cases, fmt.Sprintf("(%d, timestamptz '%s')", len(f.cases), at.Format(time.RFC3339Nano)))
	f.truths = append(f.truths, pasttest.Read(f, f.db.Conn))
}

// record returns once the recorder has its copy. copies is told of each later one.
func (f *recordedDB) record() (stop func(), copies <-chan bool) {
	ctx, cancel := context.WithCancel(f.Context())
	done, copied := make(chan error, 1), make(chan bool, 10)
	options := follow.Options{Source: snapshot.Source{URL: f.db.URL()}, Dir: filepath.Join(f.dir, "recording"), Progress: func(line string) {
		if strings.HasPrefix(line, "Recording ") {
			copied <- true
		}
	}}
	go func() { done <- follow.Run(ctx, options) }()
	select {
	case <-copied:
	case err := <-done:
		f.Fatal(err)
	}
	stop = sync.OnceFunc(func() {
		cancel()
		succeeds(f.T, <-done)
	})
	f.Cleanup(stop)
	return stop, copied
}

func (f *recordedDB) yaml(rewind string) string {
	return fmt.Sprintf("%s  recorded: recording\n%ssource: {url: %q}\ncases: {query: %q}",
		pasttest.Config, rewind, f.db.URL(), "select * from (values "+strings.Join(f.cases, ", ")+") c (id, at)")
}

// rewind hands over each case's rows, and the names of those in doubt.
func (f *recordedDB) rewind(rewind string, check func(id int, got pasttest.State, unsure map[string]bool)) *Template {
	template := templateFor(f.T, f.dir, f.yaml(rewind))
	conn := pgtest.Connect(f, template.server, template.database)
	for i, c := range template.History.Cases {
		succeeds(f.T, template.cursor.Back(f.Context(), conn, c.At))
		succeeds(f.T, template.cursor.ForCase(f.Context(), conn, c.Case))
		unsure := map[string]bool{}
		for change, err := range template.rewind.Unsure(c.At) {
			succeeds(f.T, err)
			unsure[pasttest.Name(change.Table, change.Key)] = true
		}
		check(len(f.cases)-1-i, pasttest.Read(f, conn), unsure)
	}
	return template
}

func (f *recordedDB) wantExact(id int, got pasttest.State, unsure map[string]bool) {
	if diff := cmp.Diff(f.truths[id], got); diff != "" || len(unsure) > 0 {
		f.Fatalf("case %d has doubts on %v, and the rows (-true +rewound):\n%s", id, unsure, diff)
	}
}

// streamHazards are what logical replication sends in ways of its own. @n is a random number.
var streamHazards = []string{
	// A value that is stored apart, which later updates of its row leave out.
	`update customers set note = (select string_agg(md5(n || '@n'), '') from generate_series(1, 300) n) where id % 4 = @n % 4`,
	`update customers set tags = array['@n']`,
	`update "Stock" set sku = sku || '-@n' where "the shelf" = @n % 3`,
	`update orders set region = (region + 1) % 3 where id % 3 = @n % 3`,
	`update orders set id = id + 1000000 * (@n + 1) where id < 1000000 and id % 5 = @n % 5`,
	`begin; update orders set total = 1; savepoint s; delete from orders; rollback to s; update orders set total = total + id % 7; commit`,
	`begin; delete from customers; rollback`,
	`truncate orders_0`,
	`begin; truncate "Stock"; insert into "Stock" values ('sku1', 1, @n); commit`,
}

func TestRowsFromARecordingAreTrue(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			f, random := newRecordedDB(t, seed), rand.New(rand.NewPCG(seed, 1))
			f.exec([]string{
				"select", `alter table "Stock" replica identity full`, "alter table customers replica identity using index customers_email_key",
			}[seed])
			stop, _ := f.record()
			for step := range 60 {
				f.play(5)
				f.exec(strings.ReplaceAll(streamHazards[random.IntN(len(streamHazards))], "@n", fmt.Sprint(random.IntN(1000))))
				f.addCase()
				switch {
				case step == 20:
					f.addColumns()
				case step > 20 && step%4 == 0:
					f.exec(fmt.Sprintf("update customers set level = %d where id %% 2 = 0; update orders set remark = 'r%[1]d'", step))
				case step == 41 && seed > 0: // a gap, with no case in it
					stop()
					f.play(20)
					stop, _ = f.record()
				}
			}
			if seed == 0 { // the others are read while the recorder runs
				stop()
				f.play(20)
			} else {
				f.awaitRecorded()
			}
			template := f.rewind("", f.wantExact)
			for _, name := range []string{"customers", "orders", "Stock"} {
				if table, _ := template.Tables.Find(name); template.rewind.Coverage(table) != recorder.Exact {
					t.Errorf("%s is graded %s. Warnings: %q", name, template.rewind.Coverage(table), template.rewind.Warnings)
				}
			}
		})
	}
}

func (f *recordedDB) awaitRecorded() {
	for now := f.now(); ; time.Sleep(50 * time.Millisecond) {
		r, err := recorded.Open(filepath.Join(f.dir, "recording"), now.Add(time.Hour))
		succeeds(f.T, err)
		if r.Segments[len(r.Segments)-1].End.After(now) {
			return
		}
	}
}

func TestAGapIsAsBetweenTwoBackups(t *testing.T) {
	f := newRecordedDB(t, 4)
	var backups string
	backUp := func(name string) {
		pasttest.Dump(t, f.db, filepath.Join(f.dir, name), "-Fc")
		backups += fmt.Sprintf("    - {dump: %s, at: %s}\n", name, f.now().Format(time.RFC3339Nano))
	}
	count := func(n int) {
		f.exec(fmt.Sprintf(`insert into "Stock" values ('gap', 0, %d) on conflict (sku, "the shelf") do update set count = excluded.count`, n))
	}
	count(1)
	backUp("before")
	for i := range 2 {
		count(10*i + 2)
		f.addCase() // in a gap
		stop, _ := f.record()
		count(10*i + 3)
		f.addCase()
		count(10*i + 4)
		stop()
	}
	count(15)
	backUp("after")
	count(16)
	f.addCase() // in a gap
	template := f.rewind("  backups:\n"+backups, func(id int, got pasttest.State, unsure map[string]bool) {
		if id%2 == 1 {
			f.wantExact(id, got, unsure)
		} else if want := fmt.Sprintf("(gap,0,%d,)", []int{1, 4, 15}[id/2]); got["Stock/gap/0"] != want || !unsure["Stock/gap/0"] {
			t.Errorf("case %d has %s, with doubts on %v; want the last known %s, in doubt", id, got["Stock/gap/0"], unsure, want)
		}
	})
	if stock, _ := template.Tables.Find("Stock"); template.rewind.Coverage(stock) != recorder.FromBackups {
		t.Errorf("with cases in gaps, the table is graded %s", template.rewind.Coverage(stock))
	}
}

func TestARecordingOutlastsMigrations(t *testing.T) {
	f := newRecordedDB(t, 5)
	stop, copies := f.record()
	f.play(30)
	f.addCase()
	f.exec(`insert into "Stock" select 'bulk', n, 0 from generate_series(1, 4000) n; update "Stock" set count = count + 1;
		delete from "Stock" where sku = 'bulk' and "the shelf" % 500 > 0`) // more changes than are read at once
	f.exec(`alter table customers rename note to remark; update customers set remark = 'renamed'`)
	f.addCase()
	f.awaitRecorded()
	f.exec(`update orders set total = total + 1; create table orders_9 partition of orders for values in (9);
		alter table "Stock" alter count type bigint`)
	<-copies
	f.addCase()
	f.exec(`update orders set region = 9; update "Stock" set count = 99; update customers set remark = 'again'`)
	stop()
	f.rewind("", f.wantExact)
}

func TestARecordingShowsTheTransactionThatOpenedACase(t *testing.T) {
	f := newRecordedDB(t, 8)
	stop, _ := f.record()
	for i := range 3 {
		f.play(10)
		opened := pgtest.Value[time.Time](t, f.db.Conn, `with stock as (update "Stock" set count = count + 1)
			insert into customers (email, created_at, updated_at) values ($1, now(), now()) returning created_at`, fmt.Sprint("new", i))
		f.addCaseAt(opened)
	}
	f.exec("update customers set updated_at = created_at, note = 'the answer'") // the same stamps, written again
	stop()
	f.rewind("", f.wantExact)
}

func TestARecordingOfAnotherDatabaseIsRefused(t *testing.T) {
	f := newRecordedDB(t, 6)
	stop, _ := f.record()
	f.addCase()
	stop()
	own := f.db.Name
	f.db = pgtest.NewOn(t, f.db.Server)
	f.history = pasttest.New(t, f.db.Conn, 7)
	f.play(100)
	f.exec(`truncate "Stock"`)
	pasttest.Dump(t, f.db, filepath.Join(f.dir, "other.sql"))
	for _, source := range []string{fmt.Sprintf("url: %q", f.db.URL()), "dump: other.sql"} {
		path := filepath.Join(f.dir, "replaydiff.yaml")
		yaml := strings.Replace(f.yaml(""), fmt.Sprintf("url: %q", f.db.URL()), source, 1)
		succeeds(t, os.WriteFile(path, []byte("version: 1\npostgres: {provider: local}\n"+yaml), 0o600))
		cfg, err := config.Load(path)
		succeeds(t, err)
		data, err := snapshot.Open(t.Context(), cfg, "")
		succeeds(t, err)
		if err = AddPast(t.Context(), cfg, data, nil); err == nil {
			_, err = newBase(t.Context(), cfg, data.Whole, pgtest.OwnServer(t))
		}
		if !errors.Is(err, recorded.ErrOtherDatabase) || !strings.Contains(err.Error(), own) {
			t.Errorf("%.4s: got %v", source, err)
		}
	}
}

// addColumns is a migration, after which the rows of earlier cases have what it gave them.
func (f *recordedDB) addColumns() {
	f.exec("alter table customers add level int not null default 7; alter table orders add remark text")
	for _, truth := range f.truths {
		for name, row := range truth {
			added := map[string]string{"customers": ",7)", "orders": ",)", "Stock": ")"}[strings.Split(name, "/")[0]]
			truth[name] = strings.TrimSuffix(row, ")") + added
		}
	}
}
