package imports

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	maxFileSize = 1 << 30
	sampleSize  = 256 << 10
)

var errEmpty = errors.New("the file is empty.\nExport it again")

// detect goes by what the file holds, since exports are often misnamed.
func (f *File) detect() (rowReader, error) {
	head, err := readHead(f.settings.File)
	switch {
	case err != nil:
		return nil, err
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return f.workbook()
	case bytes.HasPrefix(head, []byte("\xd0\xcf\x11\xe0")):
		return nil, errors.New("it is an old .xls workbook, or one with a password.\nSave it as .xlsx without a password, or as CSV")
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return nil, errors.New("it is compressed.\nUnpack it with gunzip")
	}
	open, err := f.decoded(head)
	if err != nil {
		return nil, err
	}
	text, err := open()
	if err != nil {
		return nil, err
	}
	defer text.Close()
	sample, err := io.ReadAll(io.LimitReader(text, sampleSize))
	start := bytes.TrimSpace(sample)
	switch {
	case err != nil:
		return nil, err
	case len(start) == 0:
		return nil, errEmpty
	case start[0] == '<':
		return nil, errors.New("it is HTML or XML, as when a download ends at a login page.\nExport it as CSV, JSON or xlsx")
	case f.isJSON(start):
		return f.json(open)
	}
	return f.table(f.delimited(open, sample), true)
}

func (f *File) isJSON(start []byte) bool {
	if slices.Contains([]string{".json", ".jsonl", ".ndjson"}, strings.ToLower(filepath.Ext(f.settings.File))) {
		return true
	}
	return bytes.HasPrefix(bytes.TrimLeft(start, "[ \t\r\n"), []byte("{"))
}

func readHead(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, errors.New("there is no such file.\nGive its path relative to the config file")
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a file.\nName one CSV, TSV, JSON or xlsx file")
	case info.Size() > maxFileSize:
		return nil, errors.New("it is over the limit of 1 GiB an import.\nExport a shorter period or fewer columns")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w.\nMake it readable for this user", errors.Unwrap(err))
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, 512))
}
