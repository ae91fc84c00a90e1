package cache

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/replaydiff/replaydiff/internal/files"
	"github.com/replaydiff/replaydiff/internal/pgserver"
)

// format rises with any change to an entry's files, or to what the databases in it hold. An entry of another is made anew.
const format = 1

const (
	entryFile  = "entry.json"
	partPrefix = "part-"
	baseDir    = "base"
	usedPrefix = "used-"
)

// Content is what is kept beside a server's files.
type Content struct {
	Key Key `json:"key"`
	// Taken is when the copying began, and MaxAge the config's at that time.
	Taken  time.Time     `json:"taken"`
	MaxAge time.Duration `json:"max_age"`
	// Install made the files, for a source of the version SourceMajor.
	Install     pgserver.Install `json:"install"`
	SourceMajor int              `json:"source_major"`
	// State is the caller's.
	State json.RawMessage `json:"state"`
	// Parts are the caller's too, and may be large.
	Parts map[string][]byte `json:"-"`
}

// An Entry is one kept copy.
type Entry struct {
	Content

	Format int `json:"format"`
	// Program stamps the server's program. Listing covers the names, sizes and times of the base's files, and Checksum their bytes.
	Program  string `json:"program"`
	Listing  string `json:"listing"`
	Checksum uint32 `json:"checksum"`
	// PartSums has the checksum of each part.
	PartSums map[string]uint32 `json:"parts"`

	dir string
}

// readEntry takes one that cannot be read for expired.
func readEntry(dir string) *Entry {
	e := &Entry{dir: dir}
	if text, err := os.ReadFile(e.path(entryFile)); err != nil || json.Unmarshal(text, e) != nil {
		return &Entry{dir: dir}
	}
	return e
}

func (e *Entry) path(name string) string { return filepath.Join(e.dir, name) }
func (e *Entry) spare() string           { return e.path("spare-" + digest(bootID())) }
func (e *Entry) program() string         { return stamp(filepath.Join(e.Install.Bin, "postgres")) }

func (e *Entry) write(ctx context.Context, dataDir string) (err error) {
	if err := os.Mkdir(e.dir, 0o700); err != nil {
		return err
	}
	held, err := e.hold(syscall.LOCK_SH)
	if err != nil {
		return err
	}
	defer held.Close()
	if err := mirror(ctx, dataDir, e.path(baseDir)); err != nil {
		return err
	}
	if err := mirror(ctx, dataDir, e.spare()); err != nil {
		return err
	}
	if e.Checksum, err = checksum(ctx, e.path(baseDir)); err != nil {
		return err
	}
	e.PartSums = map[string]uint32{}
	for name, part := range e.Parts {
		e.PartSums[name] = crc32.ChecksumIEEE(part)
		if err := os.WriteFile(e.path(partPrefix+name), part, 0o600); err != nil {
			return err
		}
	}
	e.Format, e.Program, e.Listing = format, e.program(), e.listing()
	return files.ReplaceJSON(e.path(entryFile), 0o600, e)
}

// unfit says why the entry cannot be used, if so.
func (e *Entry) unfit(ctx context.Context, key Key, maxAge time.Duration) string {
	if e.Format != format {
		return "another version of replaydiff made it"
	}
	if changed := e.Key.differences(key); changed != "" {
		return changed + " changed"
	}
	if age := time.Since(e.Taken); age < 0 || age > maxAge {
		return "it is older than cache.max_age"
	}
	if !e.sameServer(ctx, key.bin) {
		return "PostgreSQL's programs changed"
	}
	if !e.whole(ctx) {
		return "it is damaged"
	}
	return ""
}

// sameServer reports whether the programs are unchanged, and are those that a new copy would get.
func (e *Entry) sameServer(ctx context.Context, bin string) bool {
	if e.program() != e.Program {
		return false
	}
	if e.Install.Private { // a download, whose version is fixed
		return true
	}
	install, err := pgserver.Find(ctx, bin, e.SourceMajor)
	return err == nil && install == e.Install
}

// whole reads the parts, and reports whether they and the base are as they were written.
func (e *Entry) whole(ctx context.Context) bool {
	e.Parts = map[string][]byte{}
	for name, sum := range e.PartSums {
		part, err := os.ReadFile(e.path(partPrefix + name))
		if e.Parts[name] = part; err != nil || crc32.ChecksumIEEE(part) != sum {
			return false
		}
	}
	if _, err := os.Stat(e.spare()); err == nil && e.listing() == e.Listing {
		return true
	}
	sum, err := checksum(ctx, e.path(baseDir))
	return err == nil && sum == e.Checksum
}

func (e *Entry) listing() string {
	var lines strings.Builder
	base := e.path(baseDir)
	err := filepath.Walk(base, func(path string, info fs.FileInfo, err error) error {
		if lines.WriteString(strings.TrimPrefix(path, base)); err == nil && !info.IsDir() {
			fmt.Fprintln(&lines, "", info.Size(), info.ModTime().Unix())
		}
		return err
	})
	return digest(lines.String(), err == nil)
}

// hold locks the entry's folder until the file is closed.
func (e *Entry) hold(how int) (*os.File, error) {
	folder, err := os.Open(e.dir)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(folder.Fd()), how); err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	return folder, nil
}

// sweep removes the entry if it does not count, or else the copies that no command will use. It leaves alone one that is in use.
func (e *Entry) sweep() (removed []string, err error) {
	held, err := e.hold(syscall.LOCK_EX | syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) || errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer held.Close()
	paths := []string{e.dir}
	if _, err := os.Stat(e.path(entryFile)); err == nil {
		paths = e.abandoned()
	}
	for _, path := range paths {
		if failure := os.RemoveAll(path); failure == nil {
			removed = append(removed, path)
		} else {
			err = errors.Join(err, failure)
		}
	}
	return removed, err
}

func (e *Entry) abandoned() (paths []string) {
	found, _ := os.ReadDir(e.dir) // the next sweep tries again
	for _, f := range found {
		if path := e.path(f.Name()); f.IsDir() && f.Name() != baseDir && path != e.spare() {
			paths = append(paths, path)
		}
	}
	return paths
}

// A Copy is one command's own data folder, and its server.
type Copy struct {
	entry  *Entry
	held   *os.File
	dir    string
	server *pgserver.Server
}

// Take must come before [Cache.Close]. The caller must call [Copy.Close].
func (e *Entry) Take() (*Copy, error) {
	held, err := e.hold(syscall.LOCK_SH)
	if err != nil {
		return nil, fmt.Errorf("lock the cached copy: %w", err)
	}
	c := &Copy{entry: e, held: held, dir: e.path(usedPrefix + rand.Text())}
	_ = os.Rename(e.spare(), c.dir) // without one, Start copies all
	return c, nil
}

// Start runs a server on the copy.
func (c *Copy) Start(ctx context.Context) (_ *pgserver.Server, err error) {
	if err := mirror(ctx, c.entry.path(baseDir), c.dir); err != nil {
		return nil, fmt.Errorf("copy the cached files: %w", err)
	}
	slog.DebugContext(ctx, "starting a server on the cached copy", "dir", c.dir)
	c.server, err = pgserver.Resume(ctx, c.entry.Install, c.dir)
	return c.server, err
}

// Close stops the server, and makes the copy the entry's spare or else removes it.
func (c *Copy) Close() (err error) {
	reusable := c.server != nil && !c.server.Died()
	if c.server != nil {
		err = c.server.Stop()
	}
	if !reusable || err != nil || !c.becomeSpare() {
		err = errors.Join(err, os.RemoveAll(c.dir))
	}
	err = errors.Join(err, c.held.Close())
	_, _ = c.entry.sweep() // it may have been replaced or cleaned meanwhile; the next command tries again
	return err
}

func (c *Copy) becomeSpare() bool {
	e := c.entry
	if _, err := os.Stat(e.path(entryFile)); err != nil {
		return false
	}
	if _, err := os.Stat(e.spare()); err == nil {
		return false
	}
	slog.Debug("putting the cached copy back as it was")
	return mirror(context.Background(), e.path(baseDir), c.dir) == nil && os.Rename(c.dir, e.spare()) == nil
}
