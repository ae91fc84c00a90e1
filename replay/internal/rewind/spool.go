package rewind

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"time"
)

// An entry is one change, ready to be taken back.
type entry struct {
	At time.Time
	// Undo is an index into the plan's statements.
	Undo     int
	Key, Old json.RawMessage
	// Row spells the key. Unreadable says why the change cannot be read, if so.
	Row        string
	Unreadable string `json:",omitempty"`
}

// A spool keeps entries on disk, newest first, so that a long history takes no memory.
type spool struct {
	file   *os.File
	buffer *bufio.Writer
}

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
	if err := errors.Join(keyErr, oldErr); err != nil {
		return err
	}
	return json.NewEncoder(s.buffer).Encode(entry{At: *c.At, Undo: undo, Key: key, Old: old, Row: c.rowName(), Unreadable: unreadable})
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
