package language

import (
	"html"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// maxWords is plenty to tell a language by. What follows is often a footer in another one.
const maxWords = 80

// maxBytes bounds the work on a huge mail.
const maxBytes = 64 << 10

var markup = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)<style.*?</style>|<blockquote.*</blockquote>|<[a-z/!][^<>]*>`)
})

// proseWords returns the first words that the writer chose, in lower case:
// no markup, quoted lines, signature, links, addresses or codes.
func proseWords(text string) (words []string) {
	text = text[:min(len(text), maxBytes)]
	if strings.Contains(text, "<") {
		text = markup().ReplaceAllString(text, " ")
	}
	for line := range strings.Lines(norm.NFC.String(html.UnescapeString(text))) {
		line = strings.TrimSpace(line)
		if len(words) > 0 && (line == "--" || strings.HasPrefix(line, "-----")) {
			break
		}
		if strings.HasPrefix(line, ">") {
			continue
		}
		for token := range strings.FieldsSeq(strings.ToLower(line)) {
			if !isCode(token) {
				words = append(words, strings.FieldsFunc(token, isNoLetter)...)
			}
			if len(words) >= maxWords {
				return words[:maxWords]
			}
		}
	}
	return words
}

// isCode spares scripts without spaces, where one token is a whole sentence.
func isCode(token string) bool {
	unspaced := strings.ContainsFunc(token, func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Thai) })
	return !unspaced && (strings.ContainsAny(token, "0123456789@_") || strings.Contains(token, "://"))
}

func isNoLetter(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsMark(r)
}
