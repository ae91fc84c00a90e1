package rewind

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"sort"
	"time"

	"github.com/replaydiff/replaydiff/replay/internal/past"
)

// An entry is one change, ready to be taken back.
type entry struct {
	At time.Time
	// Undo is an index into the plan's statements.
	Undo          int
	Key, Old, New json.RawMessage
	// These are as in [past.Change].
	Source         past.Source
	Since, Until   time.Time `json:",omitzero"`
	Between        string    `json:",omitempty"`
	Undated, Blind bool      `json:",omitempty"`
	// Kept is set for a row under rewind.keep.
	Kept bool `json:",omitempty"`
	// Row spells the key. Unreadable says why the change cannot be read, if so.
	Row        string
	Unreadable string `json:",omitempty"`
}

// A spool keeps entries on disk, newest first, so that a long history takes no memory.
type spool struct {
	file   *os.File
	buffer *bufio.Writer
	size   int64
	// marks has an entry for every so many bytes, to seek by time.
	marks []mark
}

type mark struct {
	at     time.Time
	offset int64
}

const bytesPerMark = 32 << 10

func newSpool() (*spool, error) {
	file, err := os.CreateTemp("", "replaydiff-changes-")
	if err != nil {
		return nil, fmt.Errorf("make a file for the audit rows: %w", err)
	}
	// With no name, the customer data in it cannot outlive this process.
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &spool{file: file, buffer: bufio.NewWriter(file)}, nil
}

func (s *spool) add(undo int, c *change, unreadable string) error {
	key, keyErr := json.Marshal(c.key)
	old, oldErr := json.Marshal(c.old)
	after, newErr := json.Marshal(c.after)
	e := entry{At: *c.At, Undo: undo, Key: key, Old: old, New: after, Source: past.Audit, Kept: c.kept, Row: c.rowName(), Unreadable: unreadable}
	if from := c.stored; from != nil {
		e.Source, e.Since, e.Until, e.Between, e.Undated, e.Blind = from.Source, from.Since, from.Until, from.Between, from.Undated, from.Blind
	}
	line, err := json.Marshal(e)
	if err := errors.Join(keyErr, oldErr, newErr, err); err != nil {
		return err
	}
	if s.size >= int64(len(s.marks))*bytesPerMark {
		s.marks = append(s.marks, mark{e.At, s.size})
	}
	s.size += int64(len(line))
	_, err = s.buffer.Write(line)
	return err
}

// seek returns an offset before which all entries are later than a moment. For the zero time it is the start.
func (s *spool) seek(until time.Time) int64 {
	i := sort.Search(len(s.marks), func(i int) bool { return !s.marks[i].at.After(until) })
	if until.IsZero() || i == 0 {
		return 0
	}
	return s.marks[i-1].offset
}

// read returns up to limit entries after a moment, from an offset on, and the offset that follows them.
func (s *spool) read(offset int64, after time.Time, limit int) (entries []entry, next int64, err error) {
	decoder := json.NewDecoder(io.NewSectionReader(s.file, offset, math.MaxInt64-offset))
	next = offset
	for len(entries) < limit {
		var e entry
		if err := decoder.Decode(&e); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, 0, fmt.Errorf("read the audit rows back: %w", err)
		}
		if !e.At.After(after) {
			break
		}
		entries = append(entries, e)
		next = offset + decoder.InputOffset()
	}
	return entries, next, nil
}
