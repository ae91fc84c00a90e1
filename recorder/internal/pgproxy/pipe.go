package pgproxy

import (
	"bufio"
	"encoding/binary"
	"io"
)

const (
	bufferSize = 32 << 10
	headerSize = 5 // the message's type and its length
)

// A pipe carries messages in one direction. It writes only when it is about to
// wait for input, so that messages that arrive together leave together.
type pipe struct {
	in  *bufio.Reader
	out *bufio.Writer
}

func newPipe(from io.Reader, to io.Writer) pipe {
	out := bufio.NewWriterSize(to, bufferSize)
	return pipe{in: bufio.NewReaderSize(flushingReader{from, out}, bufferSize), out: out}
}

type flushingReader struct {
	from io.Reader
	out  *bufio.Writer
}

func (r flushingReader) Read(p []byte) (int, error) {
	if err := r.out.Flush(); err != nil {
		return 0, err
	}
	return r.from.Read(p)
}

// next returns the type and the size, header included, of the next message, and consumes nothing.
func (p pipe) next() (kind byte, size int, err error) {
	header, err := p.in.Peek(headerSize)
	if err != nil {
		return 0, 0, err
	}
	size = 1 + int(binary.BigEndian.Uint32(header[1:]))
	if size < headerSize {
		return 0, 0, errMalformed
	}
	return header[0], size, nil
}

// forward passes the next message on, piece by piece.
func (p pipe) forward(size int) error {
	for size > 0 {
		if _, err := p.in.Peek(1); err != nil {
			return err
		}
		piece, _ := p.in.Peek(min(size, p.in.Buffered()))
		if _, err := p.out.Write(piece); err != nil {
			return err
		}
		_, _ = p.in.Discard(len(piece))
		size -= len(piece)
	}
	return nil
}

// take consumes the next message and returns it whole. It is valid until the next read.
func (p pipe) take(size int) ([]byte, error) {
	if size > bufferSize {
		message := make([]byte, size)
		_, err := io.ReadFull(p.in, message)
		return message, err
	}
	message, err := p.in.Peek(size)
	_, _ = p.in.Discard(len(message))
	return message, err
}
