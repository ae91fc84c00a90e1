package desk

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

// maxPacking is how deep archives may lie within each other.
const maxPacking = 3

// ErrNoTicket says that the files could be read, and have nothing of this product's.
var ErrNoTicket = errors.New("holds no ticket")

// Read reads a folder, a file or a zip. It goes by a file's content, whatever that is called.
func Read(name string, face Face) (*History, error) {
	root, err := filepath.EvalSymlinks(name)
	if err != nil {
		return nil, usererr.New("%w", err).Fix("Name a folder, a file or a zip, relative to the config")
	}
	h := NewHistory()
	files := walker{face.NewReader(h)}
	err = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		switch hidden := err == nil && name != root && isHidden(entry.Name()); {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case err != nil, hidden, entry.IsDir():
			return err
		}
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		return files.read(filepath.ToSlash(name), file, 0)
	})
	if err == nil {
		err = files.Finish()
	}
	if err == nil && len(h.Tickets) == 0 {
		err = usererr.New("%s %w", name, ErrNoTicket).Fix("Check helpdesk.kind, and fill it with the JSON export or with replaydiff pull")
	}
	if err != nil {
		return nil, err
	}
	h.complete()
	return h, nil
}

// isHidden knows what editors, archivers and file managers leave in a folder, and the notes that people do.
func isHidden(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || strings.HasPrefix(name, "readme") || path.Ext(name) == ".md" ||
		slices.Contains([]string{"__macosx", "thumbs.db", "desktop.ini"}, name)
}

type walker struct{ Reader }

func (w walker) read(name string, file io.Reader, depth int) error {
	r := bufio.NewReader(file)
	head, _ := r.Peek(4) // a file may be shorter
	var err error
	switch zipped, gzipped := bytes.HasPrefix(head, []byte("PK")), bytes.HasPrefix(head, []byte("\x1f\x8b")); {
	case (zipped || gzipped) && depth == maxPacking:
		err = usererr.New("it has archives within archives").Fix("Unpack it")
	case zipped:
		return w.unzip(name, r, depth)
	case gzipped:
		var inner *gzip.Reader
		if inner, err = gzip.NewReader(r); err == nil {
			return w.read(name, inner, depth+1)
		}
	default:
		err = w.parse(name, r)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (w walker) unzip(name string, r io.Reader, depth int) error {
	packed, err := io.ReadAll(r)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return usererr.New("%w", err).At(name).Fix("Download it again")
	}
	slices.SortFunc(archive.File, func(x, y *zip.File) int { return strings.Compare(x.Name, y.Name) })
	for _, entry := range archive.File {
		if entry.FileInfo().IsDir() || slices.ContainsFunc(strings.Split(path.Clean(entry.Name), "/"), isHidden) {
			continue
		}
		file, err := entry.Open()
		if err != nil {
			return usererr.New("%s: %w", entry.Name, err).At(name).Fix("Unpack it")
		}
		if err := errors.Join(w.read(name+"/"+entry.Name, file, depth+1), file.Close()); err != nil {
			return err
		}
	}
	return nil
}
