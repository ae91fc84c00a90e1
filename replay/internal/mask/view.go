package mask

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"html"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/replaydiff/replaydiff/internal/text"
)

// A view is a text as its reader would see it: without URL, backslash and HTML escapes, and in NFC.
type view struct {
	text, original string
	// at gives the place in original of each byte of text, and of its end. It is nil if the two are the same.
	at []int
}

// deepestEncoding allows for a link within a link within JSON.
const deepestEncoding = 4

func decode(original string) view {
	v := view{text: original, original: original}
	for depth := 0; depth < deepestEncoding && mayHaveEscape(v.text); depth++ {
		before := len(v.text)
		if v = v.through(unescape); len(v.text) == before {
			break
		}
	}
	if !norm.NFC.IsNormalString(v.text) {
		v = v.through(compose)
	}
	return v
}

// mayHaveEscape spares a further round to a URL with nothing left but its ampersands.
func mayHaveEscape(text string) bool {
	return strings.Contains(text, "%") || strings.Contains(text, `\`) || strings.Contains(text, "&") && strings.Contains(text, ";")
}

// through applies a step, which reads the start of a text and says how many bytes it took.
func (v view) through(step func(string) (string, int)) view {
	text, at := make([]byte, 0, len(v.text)), make([]int, 0, len(v.text)+1)
	for i := 0; i < len(v.text); {
		piece, size := step(v.text[i:])
		kept := piece == v.text[i:i+size]
		if kept && size == len(v.text) {
			return v
		}
		for j := range len(piece) {
			if !kept {
				j = 0
			}
			at = append(at, v.place(i+j))
		}
		text, i = append(text, piece...), i+size
	}
	if string(text) == v.text {
		return v
	}
	return view{text: string(text), original: v.original, at: append(at, len(v.original))}
}

func (v view) place(i int) int {
	if v.at == nil {
		return i
	}
	return v.at[i]
}

func compose(text string) (string, int) {
	size := max(norm.NFC.NextBoundaryInString(text, true), 1)
	return norm.NFC.String(text[:size]), size
}

var (
	unicodeEscape = text.LazyRegexp(`^(?:\\u[dD][89abAB]\w\w\\u\w{4}|\\u\w{4})`)
	entity        = text.LazyRegexp(`^&#?\w{1,31};`)
)

func unescape(text string) (piece string, size int) {
	switch text[0] {
	case '%':
		if bytes, err := hex.DecodeString(text[1:min(3, len(text))]); err == nil && len(bytes) == 1 {
			return string(bytes), 3
		}
	case '\\':
		if i := strings.IndexAny(`"\/bfnrt`, text[1:min(2, len(text))]); i >= 0 {
			return "\"\\/\b\f\n\r\t"[i : i+1], 2
		}
		if escape := unicodeEscape().FindString(text); escape != "" && json.Unmarshal([]byte(`"`+escape+`"`), &piece) == nil {
			return piece, len(escape)
		}
	case '&':
		if escape := entity().FindString(text); escape != "" {
			return html.UnescapeString(escape), len(escape)
		}
	}
	if size = 1 + strings.IndexAny(text[1:], `%\&`); size == 0 {
		size = len(text)
	}
	return text[:size], size
}

// An edit replaces a part of a text.
type edit struct {
	from, to int
	with     string
	// weak makes it give way to any edit that it overlaps.
	weak bool
}

// inOriginal carries an edit of the view over. A mask's letters and digits need no escape
// anywhere, and its other characters are spelled as the original spelled them.
func (v view) inOriginal(e edit) edit {
	var with strings.Builder
	next := e.from
	for _, r := range e.with {
		spelling := string(r)
		if i := strings.IndexRune(v.text[next:e.to], r); i >= 0 && !inWord(r) {
			start := next + i
			next = min(start+len(spelling), e.to)
			spelling = v.original[v.at[start]:v.at[next]]
		}
		with.WriteString(spelling)
	}
	return edit{from: v.at[e.from], to: v.at[e.to], with: with.String()}
}

// editBoth applies what find gives for a text and for its view, since what looks like an escape may be none.
func editBoth(text string, find func(string) []edit) string {
	edits := find(text)
	if v := decode(text); v.at != nil {
		for i, e := range edits {
			_, outsideEscape := slices.BinarySearch(v.at, e.from)
			edits[i].weak = !outsideEscape
		}
		for _, e := range find(v.text) {
			edits = append(edits, v.inOriginal(e))
		}
	}
	return applyEdits(text, edits)
}

// applyEdits takes, of edits that overlap, the one that starts first, and then the longest.
func applyEdits(text string, edits []edit) string {
	if len(edits) == 0 {
		return text
	}
	turn := func(e edit) int {
		if e.weak {
			return 2*e.to - 1
		}
		return 2 * e.from
	}
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(turn(a)-turn(b), b.to-a.to) })
	var out strings.Builder
	copied := 0
	for _, e := range edits {
		if e.from >= copied {
			out.WriteString(text[copied:e.from] + e.with)
			copied = e.to
		}
	}
	return out.String() + text[copied:]
}
