package imports

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

// An opener gives the file's text from its start, in UTF-8 and without a byte-order mark.
type opener func() (io.ReadCloser, error)

func (f *File) decoded(head []byte) (opener, error) {
	charset, err := f.charset(head)
	return func() (io.ReadCloser, error) {
		file, err := os.Open(f.settings.File)
		if err != nil {
			return nil, err
		}
		return struct {
			io.Reader
			io.Closer
		}{text.NewReader(file, charset), file}, nil
	}, err
}

func (f *File) charset(head []byte) (encoding.Encoding, error) {
	if marked := bytes.HasPrefix(head, []byte("\ufeff")); marked || f.settings.Encoding == "" {
		return f.guessCharset(marked)
	}
	charset, err := htmlindex.Get(f.settings.Encoding)
	if err != nil {
		return nil, usererr.New("there is no encoding %q", f.settings.Encoding).Fix("Set encoding to a name such as windows-1250, shift_jis or gbk")
	}
	return charset, nil
}

// guessCharset takes stray bytes for Excel's Western encoding only if they stand
// as accents do: a few at a time, in a file with no other letters beyond ASCII.
// A library's detector always gives an answer, and a wrong one would garble names without a word.
func (f *File) guessCharset(marked bool) (encoding.Encoding, error) {
	file, err := os.Open(f.settings.File)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var firstStray, run, longestRun, wide int
	for in, line := bufio.NewReader(text.NewReader(file, encoding.Nop)), 1; ; {
		r, size, err := in.ReadRune()
		if errors.Is(err, io.EOF) {
			break
		}
		switch {
		case err != nil:
			return nil, err
		case r == utf8.RuneError && size == 1:
			run++
			firstStray, longestRun = cmp.Or(firstStray, line), max(longestRun, run)
			continue
		case size > 1:
			wide++
		case r == '\n':
			line++
		}
		run = 0
	}
	switch {
	case firstStray == 0:
		return encoding.Nop, nil
	case marked || wide > 0 || longestRun > 2:
		return nil, errorAt(firstStray, 0, usererr.New("the text is not in UTF-8").
			Fix("Save it as UTF-8, or set encoding, as in encoding: windows-1251"))
	}
	f.warn("encoding", firstStray, "the text is not in UTF-8 and was read as windows-1252; set encoding to confirm or change that")
	return charmap.Windows1252, nil
}
