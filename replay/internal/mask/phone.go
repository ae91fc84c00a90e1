package mask

import (
	"iter"
	"strings"

	"github.com/replaydiff/replaydiff/internal/text"
)

// A phone number is known by its last nine digits, which its national and
// international spellings share, and loses its last seven.
const (
	knownDigits  = 9
	maskedDigits = 7
	mostDigits   = 15
)

// A run is the positions of digits that stand together as a phone number's do.
type run []int

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func runsIn(text string) iter.Seq[run] {
	return func(yield func(run) bool) {
		var current run
		for i := range len(text) + 1 {
			if i < len(text) && isDigit(text[i]) {
				current = append(current, i)
				continue
			}
			if len(current) == 0 || i < len(text) && i-current[len(current)-1] <= 2 && joinsDigits(text, i) {
				continue
			}
			if len(current) >= maskedDigits && !yield(current) {
				return
			}
			current = current[:0]
		}
	}
}

// joinsDigits takes + for a URL's space, unless it follows one and so starts a number.
func joinsDigits(text string, i int) bool {
	return strings.IndexByte(" -()./", text[i]) >= 0 || text[i] == '+' && (isDigit(text[i-1]) || text[i-1] == ')')
}

func (r run) last(count int, text string) string {
	var digits []byte
	for _, at := range r[max(len(r)-count, 0):] {
		digits = append(digits, text[at])
	}
	return string(digits)
}

func (k *known) learnPhones(text string) {
	for r := range runsIn(text) {
		if digits := r.last(knownDigits, text); strings.Trim(digits, digits[:1]) != "" { // 000000000 is nobody's
			k.phones[exact(digits)] = true
		}
	}
}

func (k *known) shuffle(r run, text string) edit {
	r = r[len(r)-maskedDigits:]
	from, to := r[0], r[len(r)-1]+1
	out := []byte(text[from:to])
	for i, digit := range []byte(k.fake.subscriber(r.last(maskedDigits, text))) {
		out[r[i]-from] = digit
	}
	return edit{from: from, to: to, with: string(out)}
}

// maskPhoneColumn treats what is no phone number, or several run together, as an account number.
func (k *known) maskPhoneColumn(text string) string {
	var edits []edit
	for r := range runsIn(text) {
		if len(r) > mostDigits {
			return k.fake.account(text)
		}
		edits = append(edits, k.shuffle(r, text))
	}
	if edits == nil {
		return k.fake.account(text)
	}
	return applyEdits(text, edits)
}

var leadingDate = text.LazyRegexp(`^(?:(?:19|20)\d\d-[01]\d-[0-3]\d|[0-3]\d[-./][01]\d[-./](?:19|20)\d\d)\b`)

func (k *known) findPhones(text string) (edits []edit) {
	if len(k.phones) == 0 || countDigits(text) < maskedDigits {
		return nil
	}
	for r := range runsIn(text) {
		if leadingDate().MatchString(text[r[0]:]) {
			r = r[min(len("20060102"), len(r)):]
		} else if continuesID(text[:r[0]]) {
			continue
		}
		for ; len(r) >= maskedDigits; r = r[:len(r)-1] {
			next := r[len(r)-1] + 1
			if (next == len(text) || !inWord(rune(text[next])) || text[next] > '\x7f') && k.phones[exact(r.last(knownDigits, text))] {
				edits = append(edits, k.shuffle(r, text))
				r = r[:len(r)-maskedDigits+1]
			}
		}
	}
	return edits
}

// continuesID tells whether digits after this text are part of an id or a time, as in ch_123, a1f-123 and 09:12.
func continuesID(before string) bool {
	if len(before) < 2 {
		return false
	}
	last, earlier := before[len(before)-1], before[len(before)-2]
	return last == '_' || last < '\x80' && inWord(rune(last)) || last == '-' && inWord(rune(earlier)) || last == ':' && isDigit(earlier)
}
