package recorded

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/past"
	"github.com/replaydiff/replaydiff/replay/internal/snapshot"
)

const configKey = "rewind.recorded"

// A Source is rewind.recorded, as a source of changes.
type Source struct {
	// Gap, if set, walks some tables back through whatever else is known of them after a moment.
	Gap func(ctx context.Context, from *snapshot.Unmasked, to *past.Store, tables []*catalog.Table, moments []time.Time, after time.Time) error

	dir      string
	database Database
	// same is set if the config's source is known to be the database that was recorded.
	same bool
}

// OpenSource checks that the folder is a recording and, as far as names tell, one of the config's source.
func OpenSource(ctx context.Context, cfg *config.Config) (_ *Source, err error) {
	s := &Source{}
	if s.dir, err = cfg.ExpandRecorded(); err != nil {
		return nil, err
	}
	if s.database, err = identify(s.dir); err != nil {
		return nil, fmt.Errorf("%s: %w", cfg.Place(configKey), err)
	}
	source, err := cfg.ExpandSource()
	if err != nil || source.URL == "" {
		return s, err
	}
	live, err := askName(ctx, source.URL)
	if err != nil {
		return nil, err
	}
	if s.same = live == s.database; live.Name != s.database.Name {
		return nil, usererr.New("%s is %w: it has %q, and the source is %q", s.dir, ErrOtherDatabase, s.database.Name, live.Name).
			At(cfg.Place(configKey)).Fix("Name the source's own recording. For a copy under another name, give a dump of it as source.dump")
	}
	return s, nil
}

func askName(ctx context.Context, url string) (d Database, err error) {
	conn, err := snapshot.Connect(ctx, url)
	if err != nil {
		return d, err
	}
	defer conn.Close(ctx)
	err = snapshot.Read(ctx, conn, func() error {
		var allowed bool
		const sql = "select pg_catalog.current_database(), pg_catalog.has_function_privilege('pg_catalog.pg_control_system()', 'execute')"
		if err := conn.QueryRow(ctx, sql).Scan(&d.Name, &allowed); err != nil || !allowed {
			return err
		}
		return conn.QueryRow(ctx, "select system_identifier::text from pg_catalog.pg_control_system()").Scan(&d.System)
	})
	return d, err
}

// Identity changes as the recording grows.
func (s *Source) Identity() string {
	all := s.database.String()
	numbers, _ := segmentNumbers(s.dir) // Load reports what cannot be read
	for _, number := range numbers {
		if log, err := os.Stat(filepath.Join(segmentDir(s.dir, number), logFile)); err == nil {
			all += fmt.Sprintln(number, log.Size())
		}
	}
	return all
}

// FixedFiles lists the files that tell a recording and its segments, and that do not change as it grows.
func FixedFiles(dir string) []string {
	paths := []string{filepath.Join(dir, manifestFile)}
	numbers, _ := segmentNumbers(dir) // Load reports what cannot be read
	for _, number := range numbers {
		paths = append(paths, filepath.Join(segmentDir(dir, number), baseFile))
	}
	return paths
}

// Load walks the published ones among some tables back through the segments, as far as the oldest moment needs.
func (s *Source) Load(ctx context.Context, from *snapshot.Unmasked, to *past.Store, tables []*catalog.Table, moments []time.Time) error {
	l := &loader{Source: s, from: from, store: to, tables: tables, moments: moments, names: map[uint32]string{}}
	if err := l.load(ctx); err != nil {
		return fmt.Errorf("%s: %w", configKey, err)
	}
	return nil
}

type loader struct {
	*Source
	from    *snapshot.Unmasked
	store   *past.Store
	today   *catalog.Catalog
	tables  []*catalog.Table
	moments []time.Time
	// names holds today's name of each table that a later segment had, and walked those that were stepped through.
	names  map[uint32]string
	walked []*catalog.Table
}

func (l *loader) load(ctx context.Context) error {
	recording, err := Open(l.dir, l.from.At)
	if err != nil {
		return err
	}
	if len(recording.Segments) == 0 {
		return usererr.New("%s has no whole copy from before the source, which is of %s", l.dir, l.from.At.UTC().Format(time.RFC3339)).
			Fix("Wait until record says that it is recording, and use a source that is newer than that")
	}
	for _, warning := range recording.Warnings {
		l.store.Warn(past.Recorded, "%s", warning)
	}
	if l.today, err = catalog.Load(ctx, l.store.Conn); err != nil {
		return err
	}
	var start time.Time
	for _, segment := range slices.Backward(recording.Segments) {
		if err := l.loadSegment(ctx, segment); err != nil {
			return fmt.Errorf("%s: %w", segment.dir, err)
		}
		if start = segment.Start; len(l.moments) > 0 && !start.After(slices.MinFunc(l.moments, time.Time.Compare)) {
			break
		}
	}
	if len(l.names) == 0 {
		return l.otherDatabase("the source has none of its tables")
	}
	return l.extendNewTables(ctx, start)
}

func (l *loader) otherDatabase(why string) error {
	return usererr.New("%s seems to be %w, %q: %s", l.dir, ErrOtherDatabase, l.database.Name, why).Fix("Name the source's own recording")
}

// find returns nil for a table that is gone, or that need not or cannot be rewound.
func (l *loader) find(form Table) *catalog.Table {
	for _, name := range []string{form.String(), l.names[form.ID]} {
		table, err := l.today.Find(name)
		if err != nil {
			continue
		}
		l.names[form.ID] = name
		i := slices.IndexFunc(l.tables, func(t *catalog.Table) bool { return t.OID == table.OID })
		if i < 0 {
			return nil
		}
		if table.Key() == nil {
			l.store.Warn(past.Recorded, "%s has no key, so its rows cannot be told apart and the recording does not rewind it. "+
				"Name it under rewind.created, or leave it out of role.select.", name)
			return nil
		}
		return l.tables[i]
	}
	return nil
}

func (l *loader) loadSegment(ctx context.Context, s *Segment) error {
	var rolls []*roll
	var tables []*catalog.Table
	for _, published := range s.Tables {
		forms, end := s.History(published)
		if table := l.find(forms[len(forms)-1]); table != nil && !slices.Contains(tables, table) {
			rolls, tables = append(rolls, &roll{store: l.store, table: table, forms: forms, end: end}), append(tables, table)
		}
	}
	if len(rolls) == 0 {
		return nil
	}
	if l.Gap != nil {
		if err := l.Gap(ctx, l.from, l.store, tables, l.moments, s.End); err != nil {
			return err
		}
	}
	if err := rollForward(ctx, s, rolls); err != nil {
		return err
	}
	var strangers, rows int64
	for _, r := range rolls {
		tally, err := r.finish(ctx, s.Start)
		if err != nil {
			return err
		}
		strangers, rows = strangers+tally.Strangers, rows+r.last.Count
	}
	const fewest = 5 // rows from which to judge
	if !l.same && len(l.walked) == 0 && rows >= fewest && strangers*10 > rows*9 {
		return l.otherDatabase(fmt.Sprintf("%d of its %d rows have nothing like them in the source", strangers, rows))
	}
	l.walked = append(l.walked, tables...)
	return nil
}

// extendNewTables takes a table that was published late back to the recording's start, if its rows say when they were made
// or it had none. Otherwise the cases before it are invalid, unless a backup has it.
func (l *loader) extendNewTables(ctx context.Context, start time.Time) error {
	for _, table := range l.walked {
		oldest := l.store.Oldest(table)
		if !oldest.At.After(start) || l.Gap != nil || oldest.Rows.Count > 0 && !l.store.HasCreated(table) {
			continue
		}
		rows, err := l.store.MadeBy(ctx, table, start)
		if err != nil {
			return err
		}
		if rows.Count > 0 {
			l.store.Lose(past.Recorded, table, "%s was not published until %s, so older cases see its rows as they were then.",
				table.Name(), oldest.At.UTC().Format(time.RFC3339))
		}
		if _, err := l.store.Back(ctx, past.Recorded, table, past.Copy{Moment: moment(start), Rows: rows}); err != nil {
			return err
		}
	}
	return nil
}
