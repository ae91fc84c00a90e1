package imports

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

const (
	maxFileSize = 1 << 30
	sampleSize  = 256 << 10
)

var errEmpty = usererr.New("the file is empty").Fix("Export it again")

// detect goes by what the file holds, since exports are often misnamed.
func (f *File) detect() (rowReader, error) {
	head, err := readHead(f.settings.File)
	switch {
	case err != nil:
		return nil, err
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return f.workbook()
	case bytes.HasPrefix(head, []byte("\xd0\xcf\x11\xe0")):
		return nil, usererr.New("it is an old .xls workbook, or one with a password").Fix("Save it as .xlsx without a password, or as CSV")
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return nil, usererr.New("it is compressed").Fix("Unpack it with gunzip")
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
		return nil, usererr.New("it is HTML or XML, as when a download ends at a login page").Fix("Export it as CSV, JSON or xlsx")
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
		return nil, usererr.New("there is no such file").Fix("Give its path relative to the config file")
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, usererr.New("it is not a file").Fix("Name one CSV, TSV, JSON or xlsx file")
	case info.Size() > maxFileSize:
		return nil, usererr.New("it is over the limit of 1 GiB an import").Fix("Export a shorter period or fewer columns")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, usererr.New("%w", errors.Unwrap(err)).Fix("Make it readable for this user")
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, 512))
}
