package mail

import (
	"strings"
	"unicode/utf8"

	"github.com/k3a/html2text"
	"golang.org/x/text/encoding/charmap"

	"github.com/replaydiff/replaydiff/recorder"
)

// Parts are a mail, by whichever wire it came.
type Parts struct {
	From string
	// To is everyone who would have received it, Cc and Bcc included.
	To      []string
	Subject string
	Text    string
	HTML    string
	// Attachments holds their names.
	Attachments []string
}

// Action is the sending of the mail. Its body is the text, or else the words of the HTML.
func (p Parts) Action() recorder.Action {
	body := clean(p.Text)
	if strings.TrimSpace(body) == "" {
		body = strings.TrimSpace(html2text.HTML2TextWithOptions(clean(p.HTML),
			html2text.WithUnixLineBreaks(), html2text.WithLinksInnerText(), html2text.WithListSupport()))
	}
	fields := recorder.Fields{
		"from":    clean(p.From),
		"to":      cleanAll(p.To),
		"subject": clean(p.Subject),
		"body":    strings.TrimRight(clean(body), "\n"), // SMTP adds a last line end
	}
	if len(p.Attachments) > 0 {
		fields["attachments"] = cleanAll(p.Attachments)
	}
	return recorder.Action{Kind: "email", Fields: fields, Status: recorder.Applied, Source: recorder.Observed}
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// clean returns UTF-8 with LF line ends. Other bytes are read as mail programs do, as Windows-1252.
func clean(text string) string {
	var valid strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(text[0])
		}
		valid.WriteRune(r)
		text = text[size:]
	}
	return lineEnds.Replace(valid.String())
}

func cleanAll(texts []string) []any {
	list := make([]any, len(texts))
	for i, text := range texts {
		list[i] = clean(text)
	}
	return list
}
