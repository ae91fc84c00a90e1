// Package text reads users' text, bounds it, and writes it for messages and terminals.
package text

import (
	"bufio"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

// NewReader gives UTF-8 without a byte-order mark. Bytes that do not show themselves to be Unicode are read as unmarked;
// [encoding.Nop] leaves them for the caller to check.
//
// It does not use x/net/html/charset, which decides on the first 1,024 bytes and obeys a <meta> tag in a ticket's body.
func NewReader(r io.Reader, unmarked encoding.Encoding) io.Reader {
	in := bufio.NewReader(r)
	head, _ := in.Peek(4) // a file may be shorter
	// BOMOverride knows neither UTF-32, nor UTF-16 without its mark, which shows in a first character from ASCII.
	switch {
	case string(head) == "\xff\xfe\x00\x00", string(head) == "\x00\x00\xfe\xff":
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM).NewDecoder().Reader(in)
	case len(head) > 1 && head[1] == 0:
		unmarked = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case len(head) > 1 && head[0] == 0:
		unmarked = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return transform.NewReader(in, unicode.BOMOverride(unmarked.NewDecoder()))
}
