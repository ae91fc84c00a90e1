package cache

import (
	"bytes"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/replaydiff/replaydiff/internal/pgserver"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

func tree(t *testing.T, dir string) map[string]string {
	t.Helper()
	found := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(filepath.Join(dir, path)) // a folder has none
		found[path] = digest(content)
		return err
	}))
	return found
}

func TestMirrorUndoesAnyChange(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	base, used := t.TempDir(), filepath.Join(t.TempDir(), "used")
	name := func(n int) string { return filepath.Join(strconv.Itoa(n%3), strconv.Itoa(n)) }
	for n, size := range []int{0, 1, blockSize - 1, blockSize, blockSize + 1, 3 * blockSize} {
		write(t, base, name(n), string(bytes.Repeat([]byte{byte(n + 1)}, size)))
	}
	want := tree(t, base)
	for range 100 {
		must(t, mirror(t.Context(), base, used))
		if diff := cmp.Diff(want, tree(t, used)); diff != "" {
			t.Fatal(diff)
		}
		path := filepath.Join(used, name(random.IntN(8)))
		file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
		must(t, err)
		switch at := random.Int64N(4 * blockSize); random.IntN(5) {
		case 0:
			err = file.Truncate(at)
		case 1:
			err = os.RemoveAll(filepath.Dir(path))
		case 2:
			must(t, os.Remove(path))
			write(t, path, "in a folder", "")
		default:
			_, err = file.WriteAt([]byte("x"), at)
		}
		must(t, err)
		must(t, file.Close())
	}
}

func TestAnEntryIsUsedOnlyWhileItIsSound(t *testing.T) {
	key := Key{Project: "shop", Parts: map[string]string{"source": "a"}}
	restart := func(e *Entry) { must(t, os.Rename(e.spare(), e.path("spare-of-an-earlier-boot"))) }
	for _, test := range []struct {
		reason string
		change func(*Entry)
		usable bool
		why    string
	}{
		{"nothing changed", func(*Entry) {}, true, ""},
		{"the base outlives a restart", restart, true, ""},
		{"it was never finished", func(e *Entry) { must(t, os.Remove(e.path(entryFile))) }, false, ""},
		{"a file is gone", func(e *Entry) { must(t, os.Remove(e.path("base/rows"))) }, false, "it is damaged"},
		{"a part is cut short", func(e *Entry) { write(t, e.dir, "part-mask", "seal") }, false, "it is damaged"},
		{"a power cut lost a block", func(e *Entry) {
			write(t, e.dir, "base/rows", "\x00\x00\x00\x00")
			must(t, os.Chtimes(e.path("base/rows"), untouched, untouched))
			restart(e)
		}, false, "it is damaged"},
		{"PostgreSQL was updated", func(e *Entry) { write(t, e.Install.Bin, "postgres", "newer") }, false, "PostgreSQL's programs changed"},
		{"another format", func(e *Entry) { edit(t, e, `"format": 1`, `"format": 2`) }, false, "another version of replaydiff made it"},
		{"another source", func(e *Entry) { edit(t, e, `"source": "a"`, `"source": "b"`) }, false, "source changed"},
		{"another project's", func(e *Entry) { edit(t, e, `"shop"`, `"other"`) }, false, ""},
		{"max_age was lowered", func(e *Entry) { retake(t, e, -2*time.Hour) }, false, "it is older than cache.max_age"},
		{"the clock was set back", func(e *Entry) { retake(t, e, time.Hour) }, false, "it is older than cache.max_age"},
	} {
		data, dir, bin := t.TempDir(), filepath.Join(t.TempDir(), "cache"), t.TempDir()
		write(t, data, "rows", "rows")
		write(t, bin, "postgres", "program")
		c, err := Open(t.Context(), dir, nil)
		must(t, err)
		e, err := c.Add(t.Context(), data, Content{
			Key: key, Taken: time.Now(), MaxAge: 9 * time.Hour,
			Install: pgserver.Install{Bin: bin, Private: true}, Parts: map[string][]byte{"mask": []byte("sealed")},
		})
		must(t, err)
		c.Close()
		test.change(e)
		c, err = Open(t.Context(), dir, nil)
		must(t, err)
		if found, why := c.Find(t.Context(), key, time.Hour); (found != nil) != test.usable || why != test.why {
			t.Errorf("%s: got %v and %q, want %q", test.reason, found, why, test.why)
		}
		c.Close()
	}
}

func edit(t *testing.T, e *Entry, old, text string) {
	t.Helper()
	before, err := os.ReadFile(e.path(entryFile))
	must(t, err)
	write(t, e.dir, entryFile, strings.Replace(string(before), old, text, 1))
}

func retake(t *testing.T, e *Entry, later time.Duration) {
	t.Helper()
	edit(t, e, e.Taken.Format(time.RFC3339Nano), e.Taken.Add(later).Format(time.RFC3339Nano))
}

func TestAFolderOfTheUsersIsLeftAlone(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "copy-of-my-thesis/text", "mine")
	want := tree(t, dir)
	if _, err := Open(t.Context(), dir, nil); err == nil || !strings.Contains(err.Error(), "holds other files") {
		t.Errorf("got %v", err)
	}
	_, _, err := Clean(t.Context(), dir, true)
	if diff := cmp.Diff(want, tree(t, dir)); diff != "" || err != nil {
		t.Error(diff, err)
	}
}
