package excerpt

import (
	"testing"
	"unicode/utf8"
)

func FuzzBody(f *testing.F) {
	for _, seed := range []string{`{"token": "a\`, "user%5Bpassword%5D=x&key=y", "name=\"secret\"\r\n\r\nx", "\xff\x00"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		var b Body
		_, _ = b.Write(content)
		if text := b.Text(nil); !utf8.ValidString(text) || len(text) > maxShown+len("…") {
			t.Errorf("got %q", text)
		}
	})
}
