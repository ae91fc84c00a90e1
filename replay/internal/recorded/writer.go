package recorded

import (
	"bufio"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"github.com/replaydiff/replaydiff/internal/files"
)

// A Writer fills one segment. One goroutine may write its copies while another adds to its log.
type Writer struct {
	dir      string
	file     *os.File
	buffer   *bufio.Writer
	sum      uint32
	dirty    bool
	finished bool
}

// NewSegment starts the folder's next segment. The caller must call Close.
func (f *Folder) NewSegment() (*Writer, error) {
	f.last++
	w := &Writer{dir: segmentDir(f.dir, f.last)}
	err := os.Mkdir(w.dir, 0o700)
	if err != nil {
		return nil, err
	}
	if w.file, err = os.OpenFile(filepath.Join(w.dir, logFile), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err != nil {
		return nil, errors.Join(err, os.Remove(w.dir))
	}
	w.buffer = bufio.NewWriterSize(w.file, 1<<16)
	return w, nil
}

// WriteCopy stores one table of the base copy.
func (w *Writer) WriteCopy(table Table, fill func(io.Writer) error) error {
	return files.Replace(copyPath(w.dir, table), 0o600, func(file io.Writer) error {
		zipped, err := gzip.NewWriterLevel(file, gzip.BestSpeed)
		if err != nil {
			return err
		}
		if err := fill(zipped); err != nil {
			return err
		}
		return zipped.Close()
	})
}

func copyPath(dir string, table Table) string {
	return filepath.Join(dir, fmt.Sprintf("%d.copy.gz", table.ID))
}

// FinishBase makes the segment count. Call it when every table's copy is written.
func (w *Writer) FinishBase(base Base) error {
	if err := syncDir(w.dir); err != nil { // or a power cut could keep base.json and lose a copy
		return err
	}
	if err := files.ReplaceJSON(filepath.Join(w.dir, baseFile), 0o600, base); err != nil {
		return err
	}
	w.finished = true
	return errors.Join(syncDir(w.dir), syncDir(filepath.Dir(w.dir)))
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// Add appends a line: a checksum of the log so far, a space, and the entry. After an error, every later call fails too.
func (w *Writer) Add(entry *Entry) error {
	line, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	w.sum, w.dirty = crc32.Update(w.sum, crc32.IEEETable, line), true
	_, err = fmt.Fprintf(w.buffer, "%08x %s\n", w.sum, line)
	return err
}

// Sync puts what was added on the disk.
func (w *Writer) Sync() error {
	if !w.dirty {
		return nil
	}
	w.dirty = false
	if err := w.buffer.Flush(); err != nil {
		return err
	}
	return w.file.Sync()
}

// Close ends the segment, and removes it if its base copy is not whole.
func (w *Writer) Close() error {
	if !w.finished {
		return errors.Join(w.file.Close(), os.RemoveAll(w.dir))
	}
	return errors.Join(w.Sync(), w.file.Close())
}
