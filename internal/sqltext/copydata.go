package sqltext

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

// copyData streams the lines between COPY … FROM stdin and \. in pieces no
// larger than the script's buffer.
type copyData struct {
	script  *Script
	line    int    // of the COPY statement
	tail    string // the rest of the statement's line, which psql reads after the data
	piece   []byte
	midLine bool
	err     error
}

func newCopyData(s *Script, line int) *copyData {
	s.tailLine = s.position()
	return &copyData{script: s, line: line, tail: s.consume(lineLength(s.ahead))}
}

func lineLength(s string) int {
	if end := strings.IndexByte(s, '\n'); end >= 0 {
		return end + 1
	}
	return len(s)
}

func (d *copyData) Read(p []byte) (int, error) {
	n := 0
	for n < len(p) && d.err == nil {
		if len(d.piece) == 0 {
			d.piece, d.err = d.next()
		}
		copied := copy(p[n:], d.piece)
		d.piece = d.piece[copied:]
		n += copied
	}
	if n > 0 {
		return n, nil
	}
	return 0, d.err
}

func (d *copyData) next() ([]byte, error) {
	s := d.script
	piece, err := s.nextPiece()
	switch {
	case !d.midLine && bytes.HasPrefix(piece, []byte(`\.`)) && len(bytes.TrimRight(piece, "\r\n")) == 2:
		s.ahead, s.tail = d.tail+s.ahead, len(d.tail)
		return nil, io.EOF
	case errors.Is(err, io.EOF):
		return nil, usererr.New("line %d: the data of this COPY ends before its closing \\. line, so the file was cut short", d.line).
			Fix("Make the file again")
	case err != nil && !errors.Is(err, bufio.ErrBufferFull):
		return nil, fmt.Errorf("after line %d: %w", s.line, err)
	}
	d.midLine = err != nil
	return piece, nil
}

// nextPiece consumes a line, or a part of one with bufio.ErrBufferFull.
func (s *Script) nextPiece() ([]byte, error) {
	if s.ahead != "" {
		return []byte(s.consume(lineLength(s.ahead))), nil
	}
	piece, err := s.in.ReadSlice('\n')
	if err == nil {
		s.line++
	}
	return piece, err
}
