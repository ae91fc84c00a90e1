package pull

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/tidwall/gjson"

	"github.com/replaydiff/replaydiff/internal/files"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

// publish joins the pending files to the visible ones. It is safe to repeat after a kill at any point.
func (f *folder) publish(now time.Time) error {
	const merged = ".merged"
	for file, size := range f.state.Sizes {
		err := files.Replace(f.pending(file+merged), privateFile, func(w io.Writer) (err error) {
			f.manifest.Objects[file], err = merge(w, filepath.Join(f.dir, file+extension), f.pending(file+extension), size)
			return err
		})
		if err != nil {
			return err
		}
	}
	for file := range f.state.Sizes {
		if err := os.Rename(f.pending(file+merged), filepath.Join(f.dir, file+extension)); err != nil {
			return err
		}
	}
	since := f.state.Since
	if f.manifest.Finished != "" {
		since = min(since, f.manifest.Since)
	}
	f.manifest.coverage = f.state.coverage
	f.manifest.Since, f.manifest.Finished = since, now.UTC().Format(time.RFC3339)
	if err := f.writeManifest(); err != nil {
		return err
	}
	if err := f.lock.Sync(); err != nil { // the renames must outlast a power cut, since their sources go next
		return err
	}
	return f.discard()
}

// merge writes each object once, as it was last seen. Old ones that the product no longer lists are kept. Only ids are held in memory.
func merge(w io.Writer, oldPath, newPath string, newSize int64) (count int, _ error) {
	lastLine := map[string]int{}
	err := scan(newPath, newSize, func(n int, id string, _ []byte) error {
		lastLine[id] = n
		return nil
	})
	if err != nil {
		return 0, err
	}
	out := bufio.NewWriter(w)
	copyIf := func(keep bool, line []byte) error {
		if !keep {
			return nil
		}
		count++
		_, err := out.Write(append(line, '\n'))
		return err
	}
	err = scan(oldPath, math.MaxInt64, func(_ int, id string, line []byte) error { return copyIf(lastLine[id] == 0, line) })
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, err
	}
	if err := scan(newPath, newSize, func(n int, id string, line []byte) error { return copyIf(lastLine[id] == n, line) }); err != nil {
		return 0, err
	}
	return count, out.Flush()
}

// scan visits the objects within a file's first size bytes. Lines count from 1.
func scan(path string, size int64, visit func(n int, id string, line []byte) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	r := bufio.NewReaderSize(io.LimitReader(file, size), 1<<16)
	for n, last := 1, false; !last; n++ {
		line, err := r.ReadBytes('\n')
		if last = errors.Is(err, io.EOF); err != nil && !last {
			return err
		}
		if line = bytes.TrimSpace(line); len(line) == 0 {
			continue
		}
		id := gjson.GetBytes(line, "id").String()
		if id == "" || !gjson.ValidBytes(line) {
			return usererr.New("line %d is not a JSON object with an id", n).At(path).Fix("Mend or remove that line, and pull again.")
		}
		if err := visit(n, id, line); err != nil {
			return err
		}
	}
	return nil
}
