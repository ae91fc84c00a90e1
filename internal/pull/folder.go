package pull

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/replaydiff/replaydiff/internal/files"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

const (
	format       = 1
	manifestFile = "pull.json"
	// pendingDir holds an unfinished pull. Readers pass over hidden folders.
	pendingDir = ".pulling"
	stateFile  = "state.json"
	extension  = ".jsonl"
	notice     = "This folder holds customers' data as they are. It is not masked."

	privateFolder fs.FileMode = 0o700
	privateFile   fs.FileMode = 0o600
)

type folder struct {
	dir      string
	lock     *os.File
	manifest manifest
	state    state
}

// openFolder makes the folder or takes it over, and holds it until close or the end of the process.
func openFolder(dir string, who identity) (*folder, error) {
	if err := os.MkdirAll(dir, privateFolder); err != nil {
		return nil, usererr.New("%w", err).Fix("Name a folder that you may write with --out.")
	}
	lock, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	f := &folder{dir: dir, lock: lock}
	if err = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		err = usererr.New("another pull is writing to %s", dir).Fix("Wait for it to end, or name another folder with --out.")
	}
	if err == nil {
		err = f.claim(who)
	}
	if err == nil {
		err = f.readState()
	}
	if err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

func (f *folder) close() { _ = f.lock.Close() } // it was only read

func (f *folder) pending(name string) string { return filepath.Join(f.dir, pendingDir, name) }

func (f *folder) claim(who identity) error {
	m := &f.manifest
	found, err := readJSON(filepath.Join(f.dir, manifestFile), m, "Restore it, or pull into a new folder.")
	switch {
	case err != nil:
		return err
	case !found:
		if err := f.refuseOthersFiles(); err != nil {
			return err
		}
		*m = manifest{Format: format, Notice: notice, identity: who}
	case m.Product != who.Product || m.Mode != who.Mode || m.Account != who.Account && m.Account != "" && who.Account != "":
		return usererr.New("%s holds a pull of %s, and these credentials are for %s", f.dir, m.identity, who).
			Fix("Name another folder with --out, or use that account's credentials.")
	}
	m.Account = cmp.Or(m.Account, who.Account)
	if m.Objects == nil {
		m.Objects = map[string]int{}
	}
	if err := errors.Join(os.Chmod(f.dir, privateFolder), os.MkdirAll(f.pending(""), privateFolder)); err != nil {
		return err
	}
	if err := f.writeManifest(); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(f.dir, ".gitignore"), []byte("*\n"), privateFile)
}

func (f *folder) refuseOthersFiles() error {
	entries, err := os.ReadDir(f.dir)
	for _, entry := range entries {
		if name := entry.Name(); name != pendingDir && name != ".DS_Store" {
			return usererr.New("%s holds %s, and is no earlier pull", f.dir, name).
				Fix("Name a new or empty folder with --out, such as %s.", filepath.Join(f.dir, "pulled"))
		}
	}
	return err
}

// writeManifest keeps even its temporary file out of the readers' sight.
func (f *folder) writeManifest() error {
	if err := files.ReplaceJSON(f.pending(manifestFile), privateFile, f.manifest); err != nil {
		return err
	}
	return os.Rename(f.pending(manifestFile), filepath.Join(f.dir, manifestFile))
}

func (f *folder) readState() error {
	s := &f.state
	remedy := fmt.Sprintf("Remove %s, and pull again. Finished pulls are not in it.", f.pending(""))
	found, err := readJSON(f.pending(stateFile), s, remedy)
	if err != nil {
		return err
	} else if !found {
		*s = state{Format: format, coverage: f.manifest.coverage}
		s.Covered = maps.Clone(s.Covered)
	}
	if s.Covered == nil {
		s.Covered = map[string]span{}
	}
	if s.Sizes == nil {
		s.Sizes = map[string]int64{}
	}
	damaged := s.Done < 0 || s.Done > len(s.Plan)
	for file, size := range s.Sizes {
		info, err := os.Stat(f.pending(file + extension))
		damaged = damaged || err != nil || info.Size() < size || file != filepath.Base(file)
	}
	if damaged {
		return usererr.New("the unfinished pull in %s is damaged", f.dir).Fix("%s", remedy)
	}
	return nil
}

func readJSON(path string, into any, remedy string) (found bool, _ error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	if err := files.RefuseNewer(path, data, format); err != nil {
		return false, err
	}
	var head struct{ Format int }
	if json.Unmarshal(data, &head) != nil || head.Format < 1 || json.Unmarshal(data, into) != nil {
		return false, usererr.New("%s is damaged, or was not written by replaydiff pull", path).Fix("%s", remedy)
	}
	return true, nil
}

// add stores a page, and then the checkpoint that makes it count.
func (f *folder) add(p *page) error {
	for file, objects := range p.objects {
		var lines bytes.Buffer
		for _, o := range objects {
			if err := json.Compact(&lines, []byte(o)); err != nil {
				return err
			}
			lines.WriteByte('\n')
		}
		if err := writeAt(f.pending(file+extension), f.state.Sizes[file], lines.Bytes()); err != nil {
			return err
		}
		f.state.Sizes[file] += int64(lines.Len())
	}
	for _, warning := range p.warnings {
		if !slices.Contains(f.state.Warnings, warning) {
			f.state.Warnings = append(f.state.Warnings, warning)
		}
	}
	return files.ReplaceJSON(f.pending(stateFile), privateFile, f.state)
}

func writeAt(path string, offset int64, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, privateFile)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(data, offset)
	return errors.Join(err, file.Sync(), file.Close())
}

// discard removes the checkpoint first, so that it never names a file that is gone.
func (f *folder) discard() error {
	if err := os.Remove(f.pending(stateFile)); err != nil {
		return err
	}
	return os.RemoveAll(f.pending(""))
}

func (f *folder) summary(who identity) Summary {
	warnings := slices.Concat(who.warnings, f.manifest.Warnings)
	for _, g := range f.manifest.Gaps {
		warnings = append(warnings, fmt.Sprintf("the %s from %s to %s expired between two pulls, so the past of cases up to %[3]s is less exact. "+
			"Pull more often.", g.Stream, day(g.From), day(g.Until)))
	}
	return Summary{Account: f.manifest.String(), Objects: f.manifest.Objects, Warnings: warnings}
}
