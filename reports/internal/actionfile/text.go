package actionfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
)

const maxFileBytes = 1 << 30

// readText returns a file's text without a byte order mark, and UTF-16 as UTF-8. The file may be a pipe.
func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w.\nName a JSON Lines file", err)
	}
	defer file.Close()
	tooLarge := errors.New(path + ": the file passes the limit of 1 GiB.\nSplit it")
	if info, err := file.Stat(); err == nil && info.Size() > maxFileBytes {
		return nil, tooLarge
	}
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w.\nName a JSON Lines file", err)
	case len(data) > maxFileBytes:
		return nil, tooLarge
	case len(data) < 2:
		return data, nil
	case data[0] == 0xFF && data[1] == 0xFE, data[1] == 0: // JSON starts with an ASCII character
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(data)
	case data[0] == 0xFE && data[1] == 0xFF, data[0] == 0:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder().Bytes(data)
	}
	return bytes.TrimPrefix(data, []byte("\uFEFF")), nil
}
