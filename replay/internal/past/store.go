package past

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/replay/internal/catalog"
)

// Schema holds the changes. The catalog leaves it out.
const Schema = "replaydiff_past"

//go:embed schema.sql
var schemaSQL string

// A Store takes the changes of a copy that is not masked yet.
//
// It walks each table back from today. [Store.Back] steps to an earlier copy of the table and adds what differs.
// A source that knows the changes themselves gives them to [Store.Add], and steps over them with [Store.Skip].
type Store struct {
	// Conn has the copy's settings and its owner's rights, and is in no transaction.
	Conn *pgx.Conn
	// Today is the moment of the copy, and Zone its time zone.
	Today Moment
	Zone  *time.Location
	// Warnings say where the past is less sure than the config suggests.
	Warnings []string

	stamps func(*catalog.Table) Stamps
	walks  map[*catalog.Table]*walk
	// temporaries counts the tables of NewRows.
	temporaries int
}

// Stamps are the columns that say when a row was made and when it was last changed. Either may be nil.
type Stamps struct{ Created, Touched *catalog.Column }

// A walk is how far back one table is known.
type walk struct {
	Coverage
	oldest Copy
}

// Coverage says how far back the store knows a table.
type Coverage struct {
	Table string
	// Source is the best one that has the table.
	Source Source
	Since  time.Time
	// Lossy is set if some old values could not be had.
	Lossy bool
}

// Create makes the store's tables in a copy of some moment.
func Create(ctx context.Context, conn *pgx.Conn, at time.Time, stamps func(*catalog.Table) Stamps) (*Store, error) {
	if _, err := conn.Exec(ctx, schemaSQL); err != nil {
		return nil, fmt.Errorf("make the tables for the past: %w", err)
	}
	zone, err := time.LoadLocation(conn.PgConn().ParameterStatus("TimeZone"))
	if err != nil { // Postgres knows more spellings than Go
		var offset int
		if err := conn.QueryRow(ctx, "select extract(timezone from $1::timestamptz)::int", at).Scan(&offset); err != nil {
			return nil, err
		}
		zone = time.FixedZone("", offset)
	}
	return &Store{Conn: conn, Today: Moment{at, "source"}, Zone: zone, stamps: stamps, walks: map[*catalog.Table]*walk{}}, nil
}

// Oldest returns the copy that a table has been walked back to: at first the table itself.
func (s *Store) Oldest(table *catalog.Table) Copy {
	if w := s.walks[table]; w != nil {
		return w.oldest
	}
	return Copy{Moment: s.Today, Rows: today(table)}
}

// Skip makes an earlier copy the table's oldest. The caller adds the changes in between.
func (s *Store) Skip(ctx context.Context, source Source, table *catalog.Table, earlier Copy) error {
	later := s.Oldest(table)
	w := s.walk(source, table)
	if w.Since, w.oldest = earlier.At, earlier; source == Recorded { // backups may have filled the gap after it
		w.Source = source
	}
	if later.Rows == earlier.Rows {
		return nil
	}
	return s.Drop(ctx, later.Rows)
}

func (s *Store) walk(source Source, table *catalog.Table) *walk {
	if s.walks[table] == nil {
		s.walks[table] = &walk{Coverage: Coverage{Table: table.Name(), Source: source, Since: s.Today.At}, oldest: s.Oldest(table)}
	}
	return s.walks[table]
}

// Lose notes that some of a table's old values cannot be had, and why.
func (s *Store) Lose(source Source, table *catalog.Table, format string, args ...any) {
	s.walk(source, table).Lossy = true
	s.Warn(source, format, args...)
}

// Warn adds a warning about a source, once.
func (s *Store) Warn(source Source, format string, args ...any) {
	if warning := "rewind." + string(source) + ": " + fmt.Sprintf(format, args...); !slices.Contains(s.Warnings, warning) {
		s.Warnings = append(s.Warnings, warning)
	}
}

var changeColumns = []string{"source", "table", "op", "key", "old", "new", "at", "since", "until", "undated", "between", "blind"}

// Add stores changes. Those of one moment must come oldest first.
func (s *Store) Add(ctx context.Context, changes []Change) error {
	_, err := s.Conn.CopyFrom(ctx, pgx.Identifier{Schema, "changes"}, changeColumns, pgx.CopyFromSlice(len(changes), func(i int) ([]any, error) {
		c := changes[i]
		return []any{c.Source, c.Table, c.Op, c.Key, c.Old, c.New, c.At, orNull(c.Since), orNull(c.Until), c.Undated, c.Between, c.Blind}, nil
	}))
	return err
}

func orNull(moment time.Time) *time.Time {
	if moment.IsZero() {
		return nil
	}
	return &moment
}

// Finish stores how far back each table is known.
func (s *Store) Finish(ctx context.Context) error {
	batch := new(pgx.Batch)
	for _, w := range s.walks {
		batch.Queue("insert into replaydiff_past.tables values ($1, $2, $3, $4)", w.Table, w.Source, w.Since, w.Lossy)
	}
	return s.Conn.SendBatch(ctx, batch).Close()
}
