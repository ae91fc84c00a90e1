// Package excerpt gives what an event may hold of an HTTP call: its start, without credentials.
package excerpt

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	// maxShown is how much of a body an event keeps. Twice that is read, so that a credential across the cut is still found.
	maxShown = 4 << 10
	withheld = "[withheld]"
	// minCredential spares a short value, whose removal would garble the text and hide nothing.
	minCredential = 8
)

const secretName = `(?i:[\w.-]*(?:password|passwd|secret|token|api[_-]?key|private[_-]?key|authorization|cookie|credential|signature|jwt)[\w.-]*)`

var (
	secretHeader = regexp.MustCompile(`^` + secretName + `$|(?i)auth|session`)
	secretInJSON = regexp.MustCompile(`("` + secretName + `"\s*:\s*")(?:\\.|[^"\\])*`)
	secretInForm = regexp.MustCompile(`((?:^|[&?])(?:[^=&\s"]*(?:\[|%5[Bb]))?(?:` + secretName + `|key)(?:\]|%5[Dd])?=)[^&\s"]*`)
	secretInPart = regexp.MustCompile(`(name="` + secretName + `"\r\n(?:.+\r\n)*?\r\n)[^\r]*`)
)

// A Body keeps the start of what passes through it. The transport may still be reading when the call is recorded.
type Body struct {
	mu    sync.Mutex
	start []byte
	size  int64
}

// Watch returns a reader that feeds b.
func (b *Body) Watch(from io.ReadCloser) io.ReadCloser {
	return struct {
		io.Reader
		io.Closer
	}{io.TeeReader(from, b), from}
}

func (b *Body) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.size += int64(len(p))
	b.start = append(b.start, p[:min(len(p), 2*maxShown-len(b.start))]...)
	return len(p), nil
}

// Text is what an event may hold of the body.
func (b *Body) Text(hidden []string) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	text := strings.ToValidUTF8(string(b.start), "")
	if strings.Contains(text, "\x00") || len(text) <= len(b.start)-utf8.UTFMax {
		return fmt.Sprintf("[%d bytes that are not text]", b.size)
	}
	if text = Of(text, hidden); b.size > int64(len(b.start)) && !strings.HasSuffix(text, "…") {
		text += "…"
	}
	return text
}

// Of is text as an event may hold it.
func Of(text string, hidden []string) string {
	if text = Withhold(text, hidden); len(text) > maxShown {
		return strings.ToValidUTF8(text[:maxShown], "") + "…"
	}
	return strings.ToValidUTF8(text, "\ufffd")
}

// Withhold takes out the hidden values, and those of the fields whose names suggest a credential.
func Withhold(text string, hidden []string) string {
	for _, value := range hidden {
		text = strings.ReplaceAll(text, value, withheld)
	}
	for _, field := range []*regexp.Regexp{secretInJSON, secretInForm, secretInPart} {
		text = field.ReplaceAllString(text, "${1}"+withheld)
	}
	return text
}

// Credentials are the values in a request's headers that a reply might repeat. The headers themselves are never kept.
func Credentials(r *http.Request) (values []string) {
	for name, lines := range r.Header {
		if !secretHeader.MatchString(name) {
			continue
		}
		for word := range strings.FieldsFuncSeq(strings.Join(lines, " "), func(r rune) bool { return strings.ContainsRune(" ;,=", r) }) {
			if len(word) >= minCredential {
				values = append(values, word)
			}
		}
	}
	return values
}

// Read reads a body to its end, and returns what an event may hold of it.
func Read(from io.Reader, hidden ...string) string {
	var b Body
	_, _ = io.Copy(&b, from) // half a reply is shown as it is
	return b.Text(hidden)
}

// Reply is what an event may hold of the answer to r.
func Reply(r *http.Request, body []byte) string {
	return Read(bytes.NewReader(body), Credentials(r)...)
}
