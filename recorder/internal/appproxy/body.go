package appproxy

import (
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

// A body keeps the start of what passes through it. The transport may still be reading when the call is recorded.
type body struct {
	mu    sync.Mutex
	start []byte
	size  int64
}

func (b *body) watch(from io.ReadCloser) io.ReadCloser {
	return struct {
		io.Reader
		io.Closer
	}{io.TeeReader(from, b), from}
}

func (b *body) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.size += int64(len(p))
	b.start = append(b.start, p[:min(len(p), 2*maxShown-len(b.start))]...)
	return len(p), nil
}

func (b *body) text(hidden []string) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	text := strings.ToValidUTF8(string(b.start), "")
	if strings.Contains(text, "\x00") || len(text) <= len(b.start)-utf8.UTFMax {
		return fmt.Sprintf("[%d bytes that are not text]", b.size)
	}
	if text = shown(text, hidden); b.size > int64(len(b.start)) && !strings.HasSuffix(text, "…") {
		text += "…"
	}
	return text
}

// shown is text as an event may hold it.
func shown(text string, hidden []string) string {
	if text = withhold(text, hidden); len(text) > maxShown {
		return strings.ToValidUTF8(text[:maxShown], "") + "…"
	}
	return strings.ToValidUTF8(text, "\ufffd")
}

// withhold takes out the hidden values, and those of the fields whose names suggest a credential.
func withhold(text string, hidden []string) string {
	for _, value := range hidden {
		text = strings.ReplaceAll(text, value, withheld)
	}
	for _, field := range []*regexp.Regexp{secretInJSON, secretInForm, secretInPart} {
		text = field.ReplaceAllString(text, "${1}"+withheld)
	}
	return text
}

// credentials are the values in a request's headers that a reply might repeat. The headers themselves are never kept.
func credentials(r *http.Request) (values []string) {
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

// ReadShown reads a body to its end, and returns what an event may hold of it.
func ReadShown(from io.Reader, hidden ...string) string {
	var b body
	_, _ = io.Copy(&b, from) // half a reply is shown as it is
	return b.text(hidden)
}
