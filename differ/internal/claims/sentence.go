package claims

import (
	"html"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/replaydiff/replaydiff/internal/text"
)

// MaxBytes is how much of a text is read.
const MaxBytes = 256 << 10

// In a sentence's words, an amount and any punctuation each stand as one word.
const (
	amountMark = "¤"
	pause      = " , "
)

// A sentence has its words in lower case, with one space between them and at either end.
type sentence struct {
	written, words string
	amounts        []Amount
	question       bool
}

var (
	unseenMarkup = text.LazyRegexp(`(?is)<style.*?</style>|<head\b.*?</head>|<!--.*?-->|<blockquote.*</blockquote>`)
	blockTag     = text.LazyRegexp(`(?i)</?(?:p|div|li|tr|h\d|table|ul|ol)\b[^<>]*>`)
	breakTag     = text.LazyRegexp(`(?i)<br\b[^<>]*>`)
	otherTag     = text.LazyRegexp(`(?i)</?[a-z!][^<>@]*>|<a\s[^<>]*>`)
	listStart    = text.LazyRegexp(`:\s*\n\s*([-•] )`)
	// threadStart is the line after which an earlier mail follows.
	threadStart = text.LazyRegexp(`(?i)^(?:-{2,} ?(?:original|forwarded|oorspronk|ursprüng|message|mensaje|tin nhắn|thư)|` +
		`(?:from|van|von|de|từ) ?:.*@|(?:on|op|am|le|el|vào) .*(?:wrote|schreef|schrieb|a écrit|escribió|đã viết).*:$)`)
	// quotation has at least two words: one in quotes is a name or a status.
	quotation = text.LazyRegexp(`"[^"\s]+\s[^"]*"|[“„][^“”\s]+\s[^“”]*[”“]|«[^»]*»|‘[^’\s]+\s[^’]*’(?:\PL|$)|(?:^|\s)'\pL[^'\s]*\s[^']*'(?:\PL|$)`)
	// abbreviation ends in a period that ends no sentence. German writes its dates so.
	abbreviation = text.LazyRegexp(`(?i)(?:^|[\s(])(?:nr|no|mrs?|ms|dr|sra?|ca|approx|incl|inkl|bzw|ref|[a-z]\.[a-z]|(?:am|vom|zum|de[mn]) \d\d?)\.$`)
)

// ownWords returns a text without markup and quotations, one paragraph to a line.
func ownWords(body string) string {
	body = strings.ToValidUTF8(body[:min(len(body), MaxBytes)], " ")
	if strings.Contains(body, "<") {
		body = blockTag().ReplaceAllString(unseenMarkup().ReplaceAllString(body, "\n\n"), "\n\n")
		body = otherTag().ReplaceAllString(breakTag().ReplaceAllString(body, "\n"), "")
	}
	body = strings.NewReplacer("*", "", amountMark, " ").Replace(norm.NFC.String(html.UnescapeString(body)))
	body = listStart().ReplaceAllString(body, ":\n$1")
	var own strings.Builder
	previous := ""
	lines := strings.Split(body, "\n")
	for i, line := range lines {
		line = strings.Join(strings.Fields(line), " ")
		// A thread whose lines are marked may have the answer below it.
		if threadStart().MatchString(line) && !startsQuote(lines[i+1:]) {
			break
		}
		if strings.HasPrefix(line, ">") {
			line = ""
		}
		own.WriteString(separator(previous, line) + line)
		previous = line
	}
	return quotation().ReplaceAllString(own.String(), " … ")
}

func startsQuote(lines []string) bool {
	for _, line := range lines {
		if line = strings.TrimSpace(line); line != "" {
			return line[0] == '>'
		}
	}
	return false
}

// shortLine is less than any mail program wraps at.
const shortLine = 50

// separator joins the lines that were only wrapped, and a list to the words that bring it in.
func separator(previous, line string) string {
	first, _ := utf8.DecodeRuneInString(line)
	if previous == "" || line == "" || len(previous) < shortLine && unicode.IsUpper(first) && !strings.HasSuffix(previous, ":") {
		return "\n"
	}
	return " "
}

func sentences(own string) (all []sentence) {
	for paragraph := range strings.SplitSeq(own, "\n") {
		start := 0
		for i, r := range paragraph {
			ends := strings.ContainsRune(".!?", r) && strings.HasPrefix(paragraph[i+1:], " ")
			if strings.ContainsRune("—–;", r) && isQuestion(paragraph[i:]) {
				all, start = append(all, newSentence(paragraph[start:i])), i+utf8.RuneLen(r)
			} else if ends && !abbreviation().MatchString(paragraph[max(start, i-12):i+1]) {
				all, start = append(all, newSentence(paragraph[start:i+1])), i+1
			}
		}
		if strings.TrimSpace(paragraph[start:]) != "" {
			all = append(all, newSentence(paragraph[start:]))
		}
	}
	return all
}

// isQuestion reports whether a whole question follows, and no tag such as "right?".
func isQuestion(rest string) bool {
	rest = rest[:min(len(rest), 200)]
	end := strings.IndexAny(rest, ".!?")
	return end >= 0 && rest[end] == '?' && len(strings.Fields(rest[:end])) > 5
}

var (
	// token is a word, a number or a code, or else a mark that parts clauses.
	token = text.LazyRegexp(`\d+(?:[.,:/-]\d+)+|[\pL\pM\pN]+(?:[-_][\pL\pM\pN]+)*|[¤%¿,;:()—–]| - `)
	link  = text.LazyRegexp(`https?://\S+`)
)

func newSentence(written string) sentence {
	s := sentence{written: strings.TrimSpace(written)}
	marked := link().ReplaceAllString(s.written, "link")
	s.question = strings.ContainsAny(marked, "?¿")
	marked, s.amounts = markAmounts(marked)
	words := token().FindAllString(strings.ToLower(marked), -1)
	for i, word := range words {
		if strings.Contains(",;:()—– - ", word) {
			words[i] = ","
		}
	}
	s.words = strings.Join(append(append([]string{""}, words...), ""), " ")
	return s
}
