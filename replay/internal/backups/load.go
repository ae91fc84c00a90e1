package backups

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/past"
	"github.com/replaydiff/replaydiff/replay/internal/snapshot"
)

// A loader walks the tables back through the backups, holding two of them at a time.
type loader struct {
	from   *snapshot.Unmasked
	store  *past.Store
	today  *catalog.Catalog
	tables []*catalog.Table
	// lackedBy holds the tables that a backup did not have, and later is the one that was read last.
	lackedBy map[*catalog.Table]*backup
	later    *backup

	// The backup being read: the tables that it has, and the rows of those that were chosen.
	present []string
	loaded  map[string]*past.Rows
}

// Load adds the changes to some tables. With moments, it reads only the backups next to those.
func (s *Set) Load(ctx context.Context, from *snapshot.Unmasked, to *past.Store, tables []*catalog.Table, moments []time.Time) (err error) {
	if len(s.backups) == 0 {
		return usererr.New("the only backup is the source itself").At("rewind.backups").Fix("Add older ones")
	}
	if newest := s.backups[0]; newest.at.After(from.At) {
		return usererr.New("%s, of %s, is newer than the source, of %s", newest.name, spell(newest.at), spell(from.At)).At("rewind.backups").
			Fix("Make the newest copy the source, or correct the backup's time with at")
	}
	l := &loader{from: from, store: to, lackedBy: map[*catalog.Table]*backup{}}
	if l.today, err = catalog.Load(ctx, to.Conn); err != nil {
		return err
	}
	for _, b := range s.nextTo(moments) {
		if l.tables = l.notYetAt(b.at, tables); len(l.tables) == 0 {
			continue
		}
		if err := l.load(ctx, b); err != nil {
			return relabel(err, "rewind.backups: "+b.name+": ")
		}
		l.later = b
	}
	return nil
}

// LoadAfter is [Set.Load] for the backups that are later than a moment.
func (s *Set) LoadAfter(
	ctx context.Context, from *snapshot.Unmasked, to *past.Store, tables []*catalog.Table, moments []time.Time, after time.Time,
) error {
	later := &Set{backups: slices.DeleteFunc(slices.Clone(s.nextTo(moments)), func(b *backup) bool { return !b.at.After(after) })}
	if len(later.backups) == 0 {
		return nil
	}
	return later.Load(ctx, from, to, tables, nil)
}

// notYetAt returns the tables that can be compared, and that are not known back to a moment.
func (l *loader) notYetAt(at time.Time, tables []*catalog.Table) []*catalog.Table {
	return slices.DeleteFunc(slices.Clone(tables), func(table *catalog.Table) bool {
		if table.Key() == nil {
			l.store.Warn(past.Backups, "%s has no key, so its rows cannot be told apart and backups do not rewind it. "+
				"Name it under rewind.created, or leave it out of role.select.", table.Name())
		}
		return table.Key() == nil || !l.store.Oldest(table).At.After(at)
	})
}

func (l *loader) load(ctx context.Context, b *backup) error {
	origin, err := snapshot.Inspect(ctx, b.source)
	if err != nil {
		return err
	}
	l.loaded = nil
	if err := l.from.ReadRows(ctx, origin, l); err != nil {
		return err
	}
	if b.remark != "" {
		l.store.Warn(past.Backups, "%s", b.remark)
	}
	at, err := l.moment(ctx, b)
	if err != nil {
		return err
	}
	if err := l.stepBack(ctx, b, at); err != nil {
		return err
	}
	return l.dropLoaded(ctx)
}

// stepBack refuses a backup in which most tables are nothing like the next copy's. One may be so, as a queue is.
func (l *loader) stepBack(ctx context.Context, b *backup, at time.Time) error {
	const fewest = 5 // rows from which to judge a table
	var judged int
	var strange []string
	for _, table := range l.tables {
		earlier, err := l.rowsOf(ctx, b, table, at)
		if err != nil {
			return err
		}
		tally, err := l.store.Back(ctx, past.Backups, table, past.Copy{Moment: past.Moment{At: at, Noun: "backup"}, Rows: earlier})
		if err != nil {
			return err
		}
		l.warnOfEarlyTime(table, tally)
		if earlier.Count < fewest {
			continue
		}
		if judged++; tally.Strangers*10 > earlier.Count*9 {
			strange = append(strange, table.Name())
			l.store.Warn(past.Backups, "nearly all rows of %s are replaced from one copy to the next. Check that all are of one database.",
				table.Name())
		}
	}
	if len(strange)*2 > judged {
		return usererr.New("it seems to be of another database: its rows of %s have nothing like them in the next copy", text.List(strange, 5)).
			Fix("Leave it out")
	}
	return nil
}

func (l *loader) warnOfEarlyTime(table *catalog.Table, tally past.Tally) {
	if tally.Early > 0 && l.later != nil {
		l.store.Lose(past.Backups, table, "%s is dated %s, but has rows of %s from as late as %s, which a case in between would see. "+
			"Give its true time with at.", l.later.name, spell(l.later.at), table.Name(), spell(tally.Newest))
	}
}

// Choose takes the tables to rewind and, if one is missing, those that it may have been.
func (l *loader) Choose(ctx context.Context, present []string) (chosen []string, err error) {
	if err := l.dropLoaded(ctx); err != nil {
		return nil, err
	}
	l.present, l.loaded = present, map[string]*past.Rows{}
	var gone, missing []string
	for _, name := range present {
		if _, err := l.today.Find(name); err != nil {
			gone = append(gone, name)
		}
	}
	for _, table := range l.tables {
		if slices.Contains(present, table.Name()) {
			chosen = append(chosen, table.Name())
		} else {
			missing = append(missing, table.Name())
		}
	}
	if len(missing) > 0 {
		chosen = append(chosen, gone...)
	}
	if len(present) == len(gone) {
		return nil, usererr.New("it is partial, or of another database: it has none of the source's tables, such as %s", text.List(missing, 3)).
			Fix("Leave it out")
	}
	return chosen, nil
}

// Load takes in a table's rows, or those of one of its partitions.
func (l *loader) Load(ctx context.Context, table string, columns []string, encoding string, data io.Reader) (err error) {
	if l.loaded[table] == nil {
		if l.loaded[table], err = l.store.NewRows(ctx, columns); err != nil {
			return err
		}
	}
	if err := l.store.Load(ctx, l.loaded[table], columns, encoding, data); err != nil {
		return usererr.New("read the rows of %s: %w", table, err).Fix("If the backup is damaged, fetch it again or leave it out")
	}
	return nil
}

// dropLoaded frees the rows that no table has taken.
func (l *loader) dropLoaded(ctx context.Context) error {
	for _, rows := range l.loaded {
		if err := l.store.Drop(ctx, rows); err != nil {
			return err
		}
	}
	return nil
}

// moment narrows a day down to the newest stamp in the backup's rows. With no stamps it is the day's end, which shows no answer.
func (l *loader) moment(ctx context.Context, b *backup) (time.Time, error) {
	if b.at.Equal(b.latest) {
		return b.at, nil
	}
	l.store.Warn(past.Backups, "some names give only a day, so those backups are dated by their newest rows. Put the time in the names.")
	end := slices.MinFunc([]time.Time{b.latest, l.from.At}, time.Time.Compare)
	stamped := false
	for _, table := range l.tables {
		newest, found, err := l.store.Newest(ctx, table, l.loaded[table.Name()], end)
		if err != nil {
			return b.at, err
		}
		if stamped = stamped || found; newest.After(b.at) {
			b.at = newest
		}
	}
	if !stamped {
		b.at = end
	}
	return b.at, nil
}

// rowsOf finds a table in the backup, whatever it was called then.
func (l *loader) rowsOf(ctx context.Context, b *backup, table *catalog.Table, at time.Time) (*past.Rows, error) {
	name, err := l.formerName(ctx, table)
	if err != nil {
		return nil, err
	}
	if rows := l.loaded[name]; rows != nil {
		if lacking := l.lackedBy[table]; lacking != nil && name == table.Name() {
			return nil, usererr.New("it has the table %s, and the later %s does not, so that one is partial", name, lacking.name).
				Fix("Leave %s out", lacking.name)
		}
		delete(l.loaded, name)
		return rows, nil
	}
	rows, err := l.store.MadeBy(ctx, table, at)
	if err != nil || l.lackedBy[table] != nil || name != "" {
		return rows, err
	}
	l.lackedBy[table] = b
	if rows.Count > 0 && len(l.present)*2 < len(l.tables) {
		return nil, usererr.New("it is partial: it lacks most tables, such as %s, whose rows are older", table.Name()).Fix("Leave it out")
	}
	if rows.Count > 0 {
		l.store.Lose(past.Backups, table, "%s has no table %s, though %d of its rows are older. "+
			"Unless a migration filled it, that backup is partial. Older cases see those rows as they were later.", b.name, table.Name(), rows.Count)
	} else {
		l.store.Warn(past.Backups, "%s has no table %s, so that is taken to be newer. If the backup is partial, leave it out.", b.name, table.Name())
	}
	return rows, nil
}

// formerName is empty if the backup has no such table.
func (l *loader) formerName(ctx context.Context, table *catalog.Table) (string, error) {
	if slices.Contains(l.present, table.Name()) {
		return table.Name(), nil
	}
	best, bestShare := "", 0.0
	for _, name := range l.present {
		if _, err := l.today.Find(name); err == nil || l.loaded[name] == nil {
			continue
		}
		share, err := l.store.Likeness(ctx, table, l.loaded[name])
		if err != nil {
			return "", fmt.Errorf("compare %s with %s: %w", name, table.Name(), err)
		}
		if share >= 0.5 && share > bestShare {
			best, bestShare = name, share
		}
	}
	if best != "" {
		l.store.Warn(past.Backups, "%s is taken to be the former %s, as their rows agree.", table.Name(), best)
	}
	return best, nil
}
