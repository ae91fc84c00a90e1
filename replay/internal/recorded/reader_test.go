package recorded

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// sample was written by replaydiff record, in format 1. Never edit it: every later release must read it.
const sample = "testdata/format1"

var farFuture = time.Date(3000, 1, 1, 0, 0, 0, 0, time.UTC)

func copySample(t testing.TB) (dir, logPath string, log []byte) {
	dir = t.TempDir()
	logPath = filepath.Join(dir, "000001", logFile)
	err := os.CopyFS(dir, os.DirFS(sample))
	if err == nil {
		log, err = os.ReadFile(logPath)
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir, logPath, log
}

// spell lists all the changes in a folder.
func spell(dir string) (r *Recording, changes []string, err error) {
	if r, err = Open(dir, farFuture); err != nil {
		return nil, nil, err
	}
	for _, s := range r.Segments {
		err = errors.Join(err, s.Changes(func(e *Entry) error {
			line := string(e.Op)
			for _, value := range slices.Concat(e.Old, e.New) {
				if value != nil {
					line += " " + *value
				}
			}
			if e.Op != Layout {
				changes = append(changes, line)
			}
			return nil
		}))
	}
	return r, changes, err
}

var sampleChanges = []string{"update 1 refunded", "insert 3 new", "update 2 4 paid", "update 1 refunded 9", "delete 3", "truncate"}

func TestTheFrozenSampleOpens(t *testing.T) {
	r, changes, err := spell(sample)
	if err != nil || !slices.Equal(changes, sampleChanges) || r.Database.Name != "shop" || len(r.Warnings) > 0 {
		t.Fatalf("got %q, %+v, %v", changes, r, err)
	}
	s := r.Segments[0]
	if forms, _ := s.History(s.Tables[0]); len(forms) != 2 || *forms[1].Columns[2].Missing != "5" {
		t.Errorf("the table's forms are %+v", forms)
	}
	if err := s.ReadCopy(s.Tables[0], func(data io.Reader) error {
		rows, err := io.ReadAll(data)
		if want := fmt.Sprintf("%d\t1\tpaid\n%[1]d\t2\tpaid\n", s.Tables[0].ID); string(rows) != want {
			t.Errorf("the copy has %q, want %q", rows, want)
		}
		return err
	}); err != nil {
		t.Error(err)
	}
}

func TestALogCutAnywhereHasWholeTransactions(t *testing.T) {
	dir, path, log := copySample(t)
	for size := range len(log) {
		_ = os.WriteFile(path, log[:size], 0o600)
		r, changes, err := spell(dir)
		// The second and third changes are one transaction.
		if err != nil || len(r.Warnings) > 0 || len(changes) == 2 || !slices.Equal(changes, sampleChanges[:len(changes)]) {
			t.Fatalf("cut at %d: got %q, %v", size, changes, err)
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	dir, path, log := copySample(t)
	_ = os.WriteFile(path, bytes.Replace(log, []byte(`"new"]`), []byte(`"now"]`), 1), 0o600)
	if r, changes, err := spell(dir); err != nil || len(changes) != 1 || len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], path) {
		t.Errorf("a changed value: got %q, %+v, %v", changes, r, err)
	}
	for name, content := range map[string]string{"000001/" + baseFile: "{", manifestFile: `{"format": 2, "database": "shop"}`} {
		dir, _, _ := copySample(t)
		_ = os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600)
		if _, _, err := spell(dir); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAFolderWithOtherFilesIsLeftAlone(t *testing.T) {
	dir := t.TempDir()
	_ = os.WriteFile(filepath.Join(dir, ignoreFile), []byte("node_modules\n"), 0o600)
	if _, err := Take(dir, Database{Name: "shop"}); err == nil {
		t.Error("the folder was taken")
	}
}

// FuzzOpen tries each log as it is, and with the checksums that let it past the first check.
func FuzzOpen(f *testing.F) {
	dir, path, log := copySample(f)
	basePath := filepath.Join(dir, "000001", baseFile)
	base, _ := os.ReadFile(basePath)
	f.Add(base, log)
	f.Fuzz(func(t *testing.T, base, log []byte) {
		var signed []byte
		var sum uint32
		for line := range bytes.SplitSeq(log, []byte("\n")) {
			_, line, _ = bytes.Cut(line, []byte(" "))
			sum = crc32.Update(sum, crc32.IEEETable, line)
			signed = fmt.Appendf(signed, "%08x %s\n", sum, line)
		}
		for _, log := range [][]byte{log, signed} {
			_ = errors.Join(os.WriteFile(basePath, base, 0o600), os.WriteFile(path, log, 0o600))
			r, _, err := spell(dir)
			if err != nil {
				continue
			}
			for _, s := range r.Segments {
				for _, table := range s.Tables {
					if _, end := s.History(table); end.Before(s.Start) || end.After(s.End) {
						t.Errorf("%s ends at %v, outside %v to %v", table, end, s.Start, s.End)
					}
				}
			}
		}
	})
}
