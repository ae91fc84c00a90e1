package recorded

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

// tick is the least time that PostgreSQL tells apart.
const tick = time.Microsecond

// A Recording is a folder as it was when it was opened.
type Recording struct {
	Database Database
	// Segments are oldest first, and each ends before the next starts.
	Segments []*Segment
	// Warnings name the logs that are damaged, and so end early.
	Warnings []string
}

// A Segment is a copy of some tables at Start, and their changes up to End.
type Segment struct {
	Start, End time.Time
	Tables     []Table

	dir        string
	migrations []*Entry
	// commits holds the time of each, in microseconds. They never decrease.
	commits []int64
}

// Open reads what a folder has from before a moment. The recorder may still be running.
func Open(dir string, before time.Time) (*Recording, error) {
	database, err := identify(dir)
	if err != nil {
		return nil, err
	}
	numbers, err := segmentNumbers(dir)
	if err != nil {
		return nil, err
	}
	r := &Recording{Database: database}
	for _, number := range slices.Backward(numbers) {
		s, err := r.openSegment(segmentDir(dir, number))
		if err != nil {
			return nil, err
		}
		if s != nil && s.Start.Before(before) {
			if last := before.Add(-tick); s.End.After(last) { // after a migration, two segments run side by side for a while
				s.End = last
			}
			r.Segments, before = append(r.Segments, s), s.Start
		}
	}
	slices.Reverse(r.Segments)
	return r, nil
}

func identify(dir string) (Database, error) {
	m, err := readManifest(dir)
	if errors.Is(err, fs.ErrNotExist) {
		err = usererr.New("%s holds no recording", dir).Fix("Name the folder that replaydiff record --out wrote")
	}
	return m.Database, err
}

// openSegment returns nil for one whose copy is not whole.
func (r *Recording) openSegment(dir string) (*Segment, error) {
	path := filepath.Join(dir, baseFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var base Base
	if json.Unmarshal(data, &base) != nil || base.At.IsZero() {
		return nil, damaged(path, errors.New("it does not describe a copy"))
	}
	s := &Segment{Start: base.At, End: base.At, Tables: base.Tables, dir: dir}
	switch err := s.readLog(s.note); {
	case errors.Is(err, errBadLine):
		r.Warnings = append(r.Warnings, fmt.Sprintf("%v, so what it has after %s is not used.", err, s.End.UTC().Format(time.RFC3339)))
	case err != nil:
		return nil, damaged(filepath.Join(dir, logFile), err)
	}
	return s, nil
}

func damaged(path string, err error) error {
	return usererr.New("%s is damaged: %w", path, err).Fix("Restore it from a copy, or remove the folder %s, which leaves a gap", filepath.Dir(path))
}

var (
	commitPrefix    = []byte(`{"op":"` + Commit + `"`)
	migrationPrefix = []byte(`{"op":"` + Migration + `"`)
)

// note takes from a line what must be known before the changes are read.
func (s *Segment) note(line []byte) error {
	if !bytes.HasPrefix(line, commitPrefix) && !bytes.HasPrefix(line, migrationPrefix) {
		return nil
	}
	entry := new(Entry)
	if json.Unmarshal(line, entry) != nil {
		return errBadLine
	}
	if entry.Op == Migration {
		s.migrations = append(s.migrations, entry)
		return nil
	}
	if len(s.commits) == 0 && !entry.At.After(s.Start) { // the snapshot's time was read a little after it was taken
		s.Start = entry.At.Add(-tick)
		s.End = s.Start
	}
	if entry.At.After(s.End) { // the order of the log counts, where the clock's differs
		s.End = entry.At
	}
	s.commits = append(s.commits, s.End.UnixMicro())
	return nil
}

var errBadLine = errors.New("the line is damaged")

// readLog hands over each whole line, without its checksum, until use returns an error. That may be [io.EOF].
func (s *Segment) readLog(use func(line []byte) error) error {
	file, err := os.Open(filepath.Join(s.dir, logFile))
	if err != nil {
		return err
	}
	defer file.Close()
	reader := bufio.NewReaderSize(file, 1<<16)
	var sum uint32
	for number := 1; ; number++ {
		line, err := reader.ReadBytes('\n')
		if err == nil {
			written, entry, _ := bytes.Cut(line[:len(line)-1], []byte(" "))
			if sum, err = crc32.Update(sum, crc32.IEEETable, entry), errBadLine; string(written) == fmt.Sprintf("%08x", sum) {
				err = use(entry)
			}
		}
		switch {
		case errors.Is(err, io.EOF): // a line with no end is still being written, or never was
			return nil
		case errors.Is(err, errBadLine):
			return fmt.Errorf("%s:%d: %w", file.Name(), number, err)
		case err != nil:
			return err
		}
	}
}

// Changes hands over, oldest first, the layouts and changes of the transactions up to End. Each has its commit's time in At.
func (s *Segment) Changes(use func(*Entry) error) error {
	count, _ := slices.BinarySearch(s.commits, s.End.UnixMicro()+1)
	commits := s.commits[:count]
	if count == 0 {
		return nil
	}
	return s.readLog(func(line []byte) error {
		if bytes.HasPrefix(line, commitPrefix) {
			if commits = commits[1:]; len(commits) == 0 {
				return io.EOF
			}
			return nil
		}
		entry := &Entry{size: len(line)}
		if json.Unmarshal(line, entry) != nil {
			return errBadLine
		}
		if entry.At = time.UnixMicro(commits[0]); entry.Op == Migration {
			return nil
		}
		return use(entry)
	})
}

// History returns each form that one of the segment's tables had, oldest first, and the time up to which all its changes were sent.
func (s *Segment) History(table Table) (forms []Table, end time.Time) {
	forms, end = []Table{table}, s.End
	for _, migration := range s.migrations {
		if slices.Contains(migration.Unsent, table.ID) {
			if migration.At.Before(end) {
				end = migration.At
			}
			break
		}
		for _, form := range migration.Tables {
			if form.ID == table.ID && migration.At.Before(end) {
				forms = append(forms, form)
			}
		}
	}
	if end.Before(s.Start) {
		end = s.Start
	}
	return forms, end
}

// ReadCopy hands over a table's rows at Start, in COPY's text format: the partition's id, and then its columns.
func (s *Segment) ReadCopy(table Table, use func(io.Reader) error) error {
	path := copyPath(s.dir, table)
	file, err := os.Open(path)
	if err != nil {
		return damaged(path, err)
	}
	defer file.Close()
	rows, err := gzip.NewReader(file)
	if err != nil {
		return damaged(path, err)
	}
	err = use(rows)
	if err != nil { // use may have stumbled over damage that only the checksum at the end shows
		if _, broken := io.Copy(io.Discard, rows); broken != nil {
			return damaged(path, broken)
		}
	}
	return err
}
