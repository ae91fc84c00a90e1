// Package cache keeps the files of a server that holds the masked copy, from one command to the next.
//
//	lock                 held while a command looks for an entry, makes one or removes some
//	copy-NAME/           an entry; each command that uses it holds a shared lock on this folder
//	    base/            the data folder, shut down cleanly; no server ever runs on it
//	    part-NAME        what the caller keeps outside the server
//	    entry.json       written last and removed first; without it the entry does not count
//	    spare-BOOT/      a copy of base, ready for the next command
//	    used-NAME/       a copy on which a server runs, or ran when its command was killed
//
// A command renames the spare, runs its server there, and in the end puts back the blocks that changed. So every
// command starts from the same bytes, whatever an earlier one did, and pays only for the files that it wrote to.
// One that finds no spare copies the base.
//
// The data are never flushed to disk. Instead a spare counts only until the machine restarts, and
// without a spare the base is checked against its checksum.
package cache

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/replaydiff/replaydiff/internal/files"
	"github.com/replaydiff/replaydiff/internal/pgserver/lease"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

const (
	lockFile    = "lock"
	ignoreFile  = ".gitignore"
	ignoreAll   = "# A replaydiff cache holds production data.\n*\n"
	entryPrefix = "copy-"
	lockPause   = 25 * time.Millisecond
)

// A Cache is a folder that this process alone may add to or remove from, until [Cache.Close].
type Cache struct {
	dir  string
	lock *os.File
}

// Open makes the folder if need be, and removes what is expired or was left by a kill.
// If another command has it, Open calls waiting and waits.
func Open(ctx context.Context, dir string, waiting func()) (*Cache, error) {
	if err := claim(dir); err != nil {
		return nil, err
	}
	c, err := lock(ctx, dir, waiting)
	if err == nil {
		_, _ = c.remove(expired) // it is tried again next time, and clean reports it
	}
	return c, err
}

// claim makes the folder private and unseen by git, which must not happen to one of the user's own.
func claim(dir string) error {
	if !isOurs(dir) {
		found, _ := os.ReadDir(dir) // MkdirAll reports it
		// Another command may be writing that file just now.
		found = slices.DeleteFunc(found, func(f fs.DirEntry) bool {
			return strings.HasPrefix(f.Name(), "."+ignoreFile) || f.Name() == "lost+found"
		})
		if len(found) > 0 && !isOurs(dir) {
			return usererr.New("%s holds other files, such as %s", dir, found[0].Name()).At("cache.dir").Fix("Name a new or empty folder")
		}
	}
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		err = os.Chmod(dir, 0o700)
	}
	if err == nil && !isOurs(dir) {
		err = files.ReplaceBytes(filepath.Join(dir, ignoreFile), 0o600, []byte(ignoreAll))
	}
	if err != nil {
		return usererr.New("make the cache's folder: %w", err).At("cache.dir").Fix("Name one of your own")
	}
	return nil
}

func isOurs(dir string) bool {
	ignored, _ := os.ReadFile(filepath.Join(dir, ignoreFile)) // without it the folder is not ours
	return string(ignored) == ignoreAll
}

func lock(ctx context.Context, dir string, waiting func()) (*Cache, error) {
	for pauses := 0; ; pauses++ {
		file, err := lease.TryLock(filepath.Join(dir, lockFile), os.O_CREATE)
		if err == nil {
			return &Cache{dir: dir, lock: file}, nil
		} else if !errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, usererr.New("lock the cache: %w", err).At("cache.dir").Fix("Name a folder of your own, on a local disk")
		}
		if pauses == int(time.Second/lockPause) {
			waiting()
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(lockPause):
		}
	}
}

// Close lets other commands in. A [Copy] stays good.
func (c *Cache) Close() { _ = c.lock.Close() } // nothing was written

// entries lists them all, finished or not.
func (c *Cache) entries() (entries []*Entry) {
	found, _ := os.ReadDir(c.dir) // what cannot be listed cannot be used
	for _, f := range found {
		if f.IsDir() && strings.HasPrefix(f.Name(), entryPrefix) {
			entries = append(entries, readEntry(filepath.Join(c.dir, f.Name())))
		}
	}
	return entries
}

// Find returns the entry that a command may use, or nil. If there was one that will not do, why says so, as a clause.
func (c *Cache) Find(ctx context.Context, key Key, maxAge time.Duration) (_ *Entry, why string) {
	for _, e := range c.entries() {
		if e.Key.Project != key.Project {
			continue
		}
		if why = e.unfit(ctx, key, maxAge); why == "" {
			return e, ""
		}
	}
	return nil, why
}

// Add stores a copy of a data folder, in place of the project's earlier entries.
func (c *Cache) Add(ctx context.Context, dataDir string, content Content) (*Entry, error) {
	_, _ = c.remove(func(e *Entry) bool { return e.Key.Project == content.Key.Project }) // as in Open
	e := &Entry{Content: content, dir: filepath.Join(c.dir, entryPrefix+rand.Text())}
	if err := e.write(ctx, dataDir); err != nil {
		return nil, errors.Join(usererr.New("keep the copy: %w", err).At("cache").
			Fix("It needs twice the database's size. Free some disk, or point cache.dir at a larger one"), os.RemoveAll(e.dir))
	}
	return e, nil
}

func expired(e *Entry) bool { return time.Since(e.Taken) > e.MaxAge }

// remove takes some entries away, with all that is unfinished or abandoned. One that is in use goes when its last command ends.
func (c *Cache) remove(unwanted func(*Entry) bool) (removed []string, err error) {
	for _, e := range c.entries() {
		if unwanted(e) {
			if failure := os.Remove(e.path(entryFile)); failure != nil && !errors.Is(failure, fs.ErrNotExist) {
				err = errors.Join(err, failure)
			}
		}
		swept, failure := e.sweep()
		removed, err = append(removed, swept...), errors.Join(err, failure)
	}
	return removed, err
}

// Clean removes what is expired or was left by a kill or, with all, every entry. It lists what went, and what goes once it is no longer in use.
func Clean(ctx context.Context, dir string, all bool) (removed, inUse []string, err error) {
	if !isOurs(dir) {
		return nil, nil, nil
	}
	if !all { // which is not worth waiting for a copy to be made
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Second)
		defer cancel()
	}
	c, err := lock(ctx, dir, func() {})
	if errors.Is(err, context.DeadlineExceeded) && !all {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	defer c.Close()
	if removed, err = c.remove(func(e *Entry) bool { return all || expired(e) }); all && err == nil {
		for _, e := range c.entries() {
			inUse = append(inUse, e.dir)
		}
	}
	return removed, inUse, err
}
