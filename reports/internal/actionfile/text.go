package actionfile

import (
	"io"
	"os"

	"golang.org/x/text/encoding"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

const maxFileBytes = 1 << 30

// readText returns a file's text without a byte order mark, and UTF-16 as UTF-8. The file may be a pipe.
func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, usererr.New("%w", err).Fix("Name a JSON Lines file")
	}
	defer file.Close()
	tooLarge := usererr.New("the file passes the limit of 1 GiB").At(path).Fix("Split it")
	if info, err := file.Stat(); err == nil && info.Size() > maxFileBytes {
		return nil, tooLarge
	}
	data, err := io.ReadAll(io.LimitReader(text.NewReader(file, encoding.Nop), maxFileBytes+1))
	switch {
	case err != nil:
		return nil, usererr.New("%w", err).Fix("Name a JSON Lines file")
	case len(data) > maxFileBytes:
		return nil, tooLarge
	}
	return data, nil
}
