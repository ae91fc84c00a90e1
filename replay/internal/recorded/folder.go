// Package recorded is the folder that replaydiff record writes, and rewind.recorded reads.
//
//	recording.json      the format, and which database this is
//	000001/             a segment: the life of one replication slot
//	    16384.copy.gz   a table at the slot's snapshot, in COPY's text format; the first column is the partition's id
//	    base.json       the tables and the snapshot's time; written once the copies are whole
//	    changes.log     what was committed after the snapshot; only ever added to
//
// A segment with no base.json does not count, nor does what follows a log's last commit. So a folder
// can be read at any moment, whatever became of its writer.
package recorded

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/replaydiff/replaydiff/internal/files"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

const (
	format       = 1
	manifestFile = "recording.json"
	baseFile     = "base.json"
	logFile      = "changes.log"
	ignoreFile   = ".gitignore"
	ignoreAll    = "# A replaydiff recording holds production data, not masked.\n*\n"
)

// ErrOtherDatabase is wrapped by the errors for a recording and a database that do not belong together.
var ErrOtherDatabase = errors.New("a recording of another database")

// A Database is what a recording is of.
type Database struct {
	Name string `json:"database"`
	// System is the cluster's identifier, which its standbys share.
	System string `json:"system"`
}

func (d Database) String() string { return fmt.Sprintf("%q (system %s)", d.Name, d.System) }

type manifest struct {
	Format int `json:"format"`
	Database
}

// A Folder is a recording that this process alone may add to.
type Folder struct {
	dir      string
	lock     *os.File
	database Database
	last     int
}

// Take makes the folder, or opens it to add to it. The caller must call Close.
func Take(dir string, database Database) (*Folder, error) {
	f := &Folder{dir: dir, database: database}
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		f.lock, err = os.Open(dir)
	}
	if err != nil {
		return nil, usererr.New("make the recording's folder: %w", err).Fix("Name one that you can write to")
	}
	if err := f.prepare(database); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (f *Folder) prepare(database Database) error {
	if err := syscall.Flock(int(f.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		return usererr.New("another replaydiff is recording to %s", f.dir).Fix("Stop that one, or name another folder")
	} else if err != nil {
		return usererr.New("lock %s: %w", f.dir, err).Fix("Name a folder on a local disk")
	}
	m, err := readManifest(f.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return f.create()
	} else if err != nil {
		return err
	}
	f.database = m.Database
	if err := f.Check(database); err != nil {
		return err
	}
	return errors.Join(f.hide(), f.removeUnfinished())
}

// Check refuses a database other than the folder's.
func (f *Folder) Check(database Database) error {
	if database != f.database {
		return usererr.New("%s is %w: it has %s, and source.url leads to %s", f.dir, ErrOtherDatabase, f.database, database).
			Fix("Correct source.url, or name another folder")
	}
	return nil
}

func (f *Folder) create() error {
	entries, err := os.ReadDir(f.dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := entry.Name()
		ours := name == "lost+found" || strings.HasPrefix(name, "."+manifestFile) // a disk of its own, or a start that was killed
		if name == ignoreFile {
			ignored, err := os.ReadFile(filepath.Join(f.dir, name))
			ours = err == nil && strings.HasPrefix(ignoreAll, string(ignored))
		}
		if !ours {
			return usererr.New("%s holds other files, such as %s", f.dir, name).Fix("Name a new or empty folder for the recording")
		}
	}
	if err := f.hide(); err != nil {
		return err
	}
	return files.ReplaceJSON(filepath.Join(f.dir, manifestFile), 0o600, manifest{Format: format, Database: f.database})
}

// hide makes the folder private, and unseen by git.
func (f *Folder) hide() error {
	path := filepath.Join(f.dir, ignoreFile)
	if ignored, _ := os.ReadFile(path); string(ignored) != ignoreAll { // one that is missing is written too
		if err := os.WriteFile(path, []byte(ignoreAll), 0o600); err != nil {
			return err
		}
	}
	return os.Chmod(f.dir, 0o700)
}

func (f *Folder) removeUnfinished() error {
	numbers, err := segmentNumbers(f.dir)
	for _, f.last = range numbers {
		dir := segmentDir(f.dir, f.last)
		if _, missing := os.Stat(filepath.Join(dir, baseFile)); errors.Is(missing, fs.ErrNotExist) {
			err = errors.Join(err, os.RemoveAll(dir))
		}
	}
	return err
}

// Close lets another recorder have the folder.
func (f *Folder) Close() error { return f.lock.Close() }

func readManifest(dir string) (m manifest, err error) {
	path := filepath.Join(dir, manifestFile)
	data, err := os.ReadFile(path)
	if err != nil {
		return m, err
	}
	if err := files.RefuseNewer(path, data, format); err != nil {
		return m, err
	}
	if json.Unmarshal(data, &m) != nil || m.Format < 1 || m.Name == "" {
		return m, usererr.New("%s is damaged", path).Fix("Restore it from a copy, or record to a new folder")
	}
	return m, nil
}

func segmentDir(dir string, number int) string {
	return filepath.Join(dir, fmt.Sprintf("%06d", number))
}

// segmentNumbers lists them oldest first.
func segmentNumbers(dir string) (numbers []int, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if n, err := strconv.Atoi(entry.Name()); err == nil && entry.IsDir() && segmentDir("", n) == entry.Name() {
			numbers = append(numbers, n)
		}
	}
	return numbers, err
}
