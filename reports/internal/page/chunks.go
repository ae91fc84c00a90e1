package page

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/replaydiff/replaydiff/reports/internal/view"
)

// chunkBytes is large enough to compress well, and small enough to open within a frame or two.
const chunkBytes = 512 << 10

// A place says where the details of a trial are.
type place struct {
	Chunk int `json:"chunk"`
	Slot  int `json:"slot"`
}

// A chunkWriter writes trials in blocks named chunk-0, chunk-1 and so on.
type chunkWriter struct {
	out     io.Writer
	written int
	pending []json.RawMessage
	size    int
}

func (c *chunkWriter) add(t view.Trial) (place, error) {
	encoded, err := json.Marshal(t)
	if err != nil {
		return place{}, err
	}
	at := place{Chunk: c.written, Slot: len(c.pending)}
	c.pending = append(c.pending, encoded)
	if c.size += len(encoded); c.size >= chunkBytes {
		err = c.flush()
	}
	return at, err
}

func (c *chunkWriter) flush() error {
	if len(c.pending) == 0 {
		return nil
	}
	err := writeBlock(c.out, fmt.Sprintf("chunk-%d", c.written), c.pending)
	*c = chunkWriter{out: c.out, written: c.written + 1}
	return err
}

// writeBlock embeds a value as gzipped JSON in base64, in which no user's text can end the element.
func writeBlock(w io.Writer, id string, value any) error {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	if err := errors.Join(json.NewEncoder(zipper).Encode(value), zipper.Close()); err != nil {
		return err
	}
	text := base64.StdEncoding.EncodeToString(packed.Bytes())
	_, err := fmt.Fprintf(w, "<script type=\"application/gzip\" id=\"%s\">%s</script>\n", id, text)
	return err
}
