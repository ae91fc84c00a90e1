package config

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestFilesAsEditorsSaveThem(t *testing.T) {
	const text = minimal + "stripe:\n  charges: |\n    select 'é'\n    \tfrom orders\n"
	utf16 := func(order unicode.Endianness, bom unicode.BOMPolicy) string {
		encoded, _ := unicode.UTF16(order, bom).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		return encoded
	}
	want := Query{SQL: "select 'é'\n\tfrom orders", Place: Place{File: "replaydiff.yaml", Line: 6, Path: "stripe.charges"}}
	for name, saved := range map[string]string{
		"a byte-order mark":  "\ufeff" + text,
		"CRLF":               strings.ReplaceAll(text, "\n", "\r\n"),
		"CR":                 strings.ReplaceAll(text, "\n", "\r"),
		"UTF-16LE":           utf16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE":           utf16(unicode.BigEndian, unicode.UseBOM),
		"UTF-16LE, unmarked": utf16(unicode.LittleEndian, unicode.IgnoreBOM),
		"a closing ---":      text + "---\n",
	} {
		t.Run(name, func(t *testing.T) {
			if got := queryAt(load(t, saved), "stripe.charges"); got != want {
				t.Errorf("got %+v", got)
			}
		})
	}
}
