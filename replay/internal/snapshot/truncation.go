package snapshot

import (
	"archive/tar"
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
)

// These checks find a dump that was cancelled or downloaded in part. Restoring does
// not always: rows that stop at the end of a line look like a whole table.

const tailSize = 4 << 10

var plainEnd = []byte("-- PostgreSQL database dump complete")

func checkPlainEnd(file *unzipped) error {
	if !file.zipped {
		if tail, err := fileTail(file.file); err != nil || bytes.Contains(tail, plainEnd) {
			return err
		}
	}
	// People add statements of their own after the end.
	for {
		line, err := file.ReadSlice('\n')
		switch {
		case bytes.HasPrefix(line, plainEnd):
			return nil
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			return err
		}
	}
}

// checkCustomEnd looks for the zero that closes both a table's rows and the table of
// contents. pg_restore notices a cut that happens to follow one.
func checkCustomEnd(file *unzipped) error {
	if file.zipped {
		_, err := io.Copy(io.Discard, file)
		return err
	}
	tail, err := fileTail(file.file)
	if err == nil && !bytes.HasSuffix(tail, make([]byte, 5)) {
		return errCutShort
	}
	return err
}

func checkTarEnd(file *unzipped) error {
	members := tar.NewReader(file)
	for {
		member, err := members.Next()
		if err != nil || member.Name == "restore.sql" { // which pg_dump writes last
			return err
		}
	}
}

var rowsFile = regexp.MustCompile(`^\d+\.dat(\.\w+)?$`)

// checkDirectoryEnd is needed because pg_dump writes toc.dat first. pg_restore
// notices a file that is missing, or compressed and incomplete.
func checkDirectoryEnd(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if rowsFile.MatchString(entry.Name()) {
			if err := checkRowsEnd(filepath.Join(dir, entry.Name())); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkRowsEnd(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	tail, err := fileTail(file)
	if err != nil {
		return err
	}
	// Rows end in blank lines, as COPY data and as INSERTs.
	if len(tail) == 0 || filepath.Ext(path) == ".dat" && !bytes.HasSuffix(tail, []byte("\n\n")) {
		return errCutShort
	}
	return nil
}

func fileTail(file *os.File) ([]byte, error) {
	stat, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.NewSectionReader(file, max(0, stat.Size()-tailSize), tailSize))
}
