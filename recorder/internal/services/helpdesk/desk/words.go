package desk

import (
	"slices"
	"strings"

	"github.com/k3a/html2text"

	"github.com/replaydiff/replaydiff/internal/text"
)

var (
	markup = text.LazyRegexp(`(?i)</(?:p|div|span|a|b|i|u|em|strong|li|td|h\d|blockquote|body)>|<br\s*/?>`)
	// block finds where a quotation starts or ends, and where a signature starts.
	block   = text.LazyRegexp(`(?i)</?blockquote[^>]*>|<(?:div|span|p|table)\s[^>]*(?:class|id)=["']?[^"'>]*signature[^>]*>`)
	lineTag = text.LazyRegexp(`(?i)</(?:div|tr)>`)
	gaps    = text.LazyRegexp(`[ \t]*\n(?:[ \t]*\n)+`)
)

// IsHTML reports whether a body that should be text has markup all the same.
func IsHTML(body string) bool { return strings.Contains(body, "<") && markup().MatchString(body) }

// FromHTML gives a body's text, with quotations and the signature marked as in plain mail.
func FromHTML(html string) string {
	var out strings.Builder
	depth, from := 0, 0
	write := func(part string) {
		part = html2text.HTML2TextWithOptions(lineTag().ReplaceAllString(part, "<br>"),
			html2text.WithUnixLineBreaks(), html2text.WithLinksInnerText(), html2text.WithListSupport())
		for line := range strings.Lines(strings.TrimSpace(strings.ReplaceAll(part, "\u00a0", " "))) {
			out.WriteString(strings.Repeat("> ", min(depth, 1)) + strings.TrimSpace(line) + "\n")
		}
	}
	for _, at := range block().FindAllStringIndex(html, -1) {
		write(html[from:at[0]])
		switch tag := strings.ToLower(html[at[0]:at[1]]); {
		case strings.HasPrefix(tag, "</"):
			depth = max(depth-1, 0)
		case strings.HasPrefix(tag, "<blockquote"):
			depth++
		case depth == 0 && !strings.HasSuffix(out.String(), "--\n"):
			out.WriteString("--\n")
		}
		from = at[1]
	}
	write(html[from:])
	return strings.TrimSpace(gaps().ReplaceAllString(strings.ReplaceAll(out.String(), "\x00", ""), "\n\n"))
}

var (
	// attribution is the line above a quotation: "On 3 May 2026, Ann wrote:".
	attribution = text.LazyRegexp(`(?i)^(?:on|am|op|le|el|il|em|den|vào)\s.*\d.*` +
		`(?:wrote|schrieb|schreef|écrit|escribió|scritto|escreveu|skrev|viết).*:$`)
	// divider starts a quotation that runs to the end.
	divider = text.LazyRegexp(`(?i)^(?:-{2,}\s*(?:original|forwarded|ursprüngliche|oorspronkelijk|message d'origine|mensaje original).*-{2,}|##-.*-##)$`)
	sender  = text.LazyRegexp(`(?i)^\**(?:from|von|van|de|từ)\s?:`)
	sent    = text.LazyRegexp(`(?i)^\**(?:sent|date|gesendet|datum|verzonden|envoyé|enviado(?: el)?|fecha|to|an|aan|à|para)\s?:`)
	footer  = text.LazyRegexp(`(?i)^(?:--|—|sent from my .{1,30}|get outlook for .{1,30}|von meinem .{1,30} gesendet|envoyé de mon .{1,30})$`)
	closing = text.LazyRegexp(`(?i)^(?:(?:best|kind|warm|many)\s(?:regards|wishes|thanks)|regards|best|thanks|cheers|(?:yours )?sincerely|` +
		`(?:mit )?(?:freundliche|viele|beste|liebe)n? grü(?:ß|ss)en?|(?:met )?vriendelijke groet(?:en)?|groet(?:en|jes)|(?:bien )?cordialement|` +
		`(?:un )?saludos?(?: cordiale?s?)?|atentamente|trân trọng)[,.!]?$`)
)

// withoutQuotes drops the earlier mail that a message repeats.
func withoutQuotes(body string) string {
	lines := strings.Split(body, "\n")
	var own []string
	for i := 0; i < len(lines); i++ {
		line, next := strings.TrimSpace(lines[i]), ""
		if i+1 < len(lines) {
			next = strings.TrimSpace(lines[i+1])
		}
		wrapped := !strings.HasSuffix(line, ".") && !attribution().MatchString(next) && attribution().MatchString(line+" "+next)
		if wrapped {
			i++
		}
		switch introduces := wrapped || attribution().MatchString(line); {
		case introduces && !startsQuoted(lines[i+1:]), divider().MatchString(line), sender().MatchString(line) && sent().MatchString(next):
			i = len(lines)
		case !introduces && !strings.HasPrefix(line, ">"):
			own = append(own, strings.TrimRight(lines[i], "\r"))
		}
	}
	return orWhole(own, body)
}

func startsQuoted(lines []string) bool {
	i := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
	return i >= 0 && strings.HasPrefix(strings.TrimSpace(lines[i]), ">")
}

// ownWords drops quoted mail and the signature, which the author may have on record.
func ownWords(body, signature string) string {
	body = withoutQuotes(body)
	if signature = strings.TrimSpace(signature); signature != "" {
		body = orWhole([]string{strings.TrimSuffix(body, signature)}, body)
	}
	lines := strings.Split(body, "\n")
	for i, line := range lines {
		if line = strings.TrimSpace(line); i > 0 && (footer().MatchString(line) || closing().MatchString(line) && isSignature(lines[i+1:])) {
			return orWhole(lines[:i], body)
		}
	}
	return body
}

// isSignature tells the block beneath "Kind regards" from a mere name, and from more of the message.
func isSignature(lines []string) bool {
	const mostLines, longestName = 15, 40
	if len(lines) > mostLines {
		return false
	}
	filled := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return strings.TrimSpace(line) == "" })
	return len(filled) >= 2 && len(filled[0]) <= longestName && !strings.ContainsAny(filled[0], "?!") &&
		!slices.ContainsFunc(filled, func(line string) bool { return strings.HasPrefix(strings.ReplaceAll(line, ".", ""), "PS") })
}

func orWhole(lines []string, whole string) string {
	if own := strings.TrimRight(strings.TrimSpace(strings.Join(lines, "\n")), "_\n "); own != "" {
		return own
	}
	return strings.TrimSpace(whole)
}
