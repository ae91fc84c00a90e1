package text

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/charmap"
)

func TestEverySavingGivesTheSameText(t *testing.T) {
	for saved, want := range map[string]string{
		"": "", "a": "a", "a\xeb": "aë", "\ufeffaë": "aë",
		"\xff\xfea\x00\xeb\x00": "aë", "\xfe\xff\x00a\x00\xeb": "aë", "a\x00\xeb\x00": "aë", "\x00a\x00\xeb": "aë",
		"\xff\xfe\x00\x00\xeb\x00\x00\x00": "ë", "\x00\x00\xfe\xff\x00\x00\x00\xeb": "ë",
	} {
		got, err := io.ReadAll(NewReader(iotest.OneByteReader(strings.NewReader(saved)), charmap.Windows1252))
		if err != nil || string(got) != want {
			t.Errorf("%q: got %q and %v, want %q", saved, got, err, want)
		}
	}
}
