package mask

import (
	"strings"
	"unicode/utf8"
)

// known holds the values to hide as 64-bit hashes, some tens of bytes a value.
type known struct {
	fake faker
	// phrases are values of several words, in any case. The start of one is there too, as none.
	phrases map[uint64]kind
	// words are values of one word, as they are spelled.
	words  map[uint64]kind
	phones map[uint64]bool
	// fullNames are names in any order, and nameWords their words in any case.
	fullNames, nameWords map[uint64]bool
	// guessed is set when a single word is replaced outside prose.
	guessed bool
}

func newKnown(fake faker) *known {
	return &known{
		fake: fake, phrases: map[uint64]kind{}, words: map[uint64]kind{}, phones: map[uint64]bool{},
		fullNames: map[uint64]bool{}, nameWords: map[uint64]bool{},
	}
}

func (k *known) learn(text string, as kind) {
	if as == none || as == label {
		return
	}
	k.learnAsSpelled(text, as)
	if v := decode(text); v.at != nil {
		k.learnAsSpelled(v.text, as)
	}
}

func (k *known) learnAsSpelled(text string, as kind) {
	switch as {
	case email:
		for _, address := range addressShape().FindAllString(text, -1) {
			k.add(address, email)
		}
	case name:
		k.learnName(text)
	case redact, null:
		k.add(text, redact)
	case phone:
		k.learnPhones(text)
	case prose:
		k.learnFromProse(text)
	}
}

func (k *known) add(value string, as kind) {
	start, end := nextWord(value, 0)
	if start == end {
		return
	}
	word, hash := value[start:end], extend(hashSeed, value[start:end])
	for single := true; ; single = false {
		from, to := nextWord(value, end)
		switch {
		case from < to:
			k.phrases[hash] = max(k.phrases[hash], none)
			hash, end = extend(hash, value[end:to]), to
			continue
		case !single:
			k.phrases[hash] = max(k.phrases[hash], as)
		case distinctive(word):
			k.words[exact(word)] = max(k.words[exact(word)], as)
		}
		return
	}
}

// distinctive is false of what would be found everywhere, such as F, NL and 1011.
func distinctive(word string) bool {
	length := utf8.RuneCountInString(word)
	if strings.Trim(word, "0123456789") == "" {
		return length >= 6
	}
	return length >= 3 || length == 2 && word != strings.ToUpper(word) && word != strings.ToLower(word)
}

// mask replaces a value of a masked column, or the known values within any other text.
func (k *known) mask(text string, as kind) string {
	switch as {
	case email:
		return k.fake.email(text)
	case name, namePart:
		return k.fake.name(text)
	case account:
		return k.fake.account(text)
	case phone:
		return k.maskPhoneColumn(text)
	case redact, null:
		start := len(text) - len(strings.TrimLeftFunc(text, notInWord))
		if core := strings.TrimRightFunc(text[start:], notInWord); core != "" {
			return text[:start] + k.fake.redacted(core) + text[start+len(core):]
		}
		return text
	}
	return editBoth(text, func(text string) []edit { return append(k.find(text, as), k.findPhones(text)...) })
}

// mayBeIn is a quick look that spares most documents the parser. Escapes could hide a value.
func (k *known) mayBeIn(text string) bool {
	return strings.Contains(text, `\`) || strings.HasPrefix(text, "---") || k.mask(text, none) != text
}

func (k *known) find(text string, within kind) (edits []edit) {
	for start, end := nextWord(text, 0); start < end; start, end = nextWord(text, end) {
		if to, as := k.match(text, start, end, within); as != none {
			edits, end = append(edits, edit{from: start, to: to, with: k.mask(text[start:to], as)}), to
		}
	}
	return edits
}

// match finds the longest known value that starts with the word from start to end.
func (k *known) match(text string, start, end int, within kind) (to int, as kind) {
	word := text[start:end]
	to, as = k.matchPhrase(text, start, end)
	if len(k.fullNames) > 0 && (as == none || as == name) {
		if longest := k.matchFullName(text, start, end); longest > to {
			to, as = longest, name
		}
	}
	if as != none || within == label {
		return to, as
	}
	if within == lexemes {
		word = capitalize(word)
	}
	if as = k.words[exact(word)]; as == namePart && within == none {
		return 0, none
	}
	k.guessed = k.guessed || within == none && (as == name || as == redact)
	return end, as
}

func (k *known) matchPhrase(text string, start, end int) (to int, as kind) {
	for hash, last := extend(hashSeed, text[start:end]), end; ; {
		found, starts := k.phrases[hash]
		if !starts {
			return to, as
		}
		if found != none {
			to, as = last, found
		}
		from, next := nextWord(text, last)
		if from == next {
			return to, as
		}
		hash, last = extend(hash, text[last:next]), next
	}
}
