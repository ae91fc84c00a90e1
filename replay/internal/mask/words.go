package mask

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

func inWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsNumber(r) || r >= utf8.RuneSelf && unicode.IsMark(r)
}

func notInWord(r rune) bool { return !inWord(r) }

// standsAlone is true in scripts where no space sets a name off, so that any character may start one.
func standsAlone(r rune) bool {
	return r >= '\u0e00' && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}

// nextWord finds the first word at or after from. If there is none, start equals end.
func nextWord(text string, from int) (start, end int) {
	start = -1
	for i, r := range text[from:] {
		switch {
		case start >= 0 && (!inWord(r) || standsAlone(r)):
			return start, from + i
		case start < 0 && standsAlone(r):
			return from + i, from + i + utf8.RuneLen(r)
		case start < 0 && inWord(r):
			start = from + i
		}
	}
	if start < 0 {
		start = len(text)
	}
	return start, len(text)
}

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

// compact drops a number's spaces and dashes.
func compact(number string) string {
	return strings.ToUpper(strings.Join(strings.FieldsFunc(number, notInWord), ""))
}

// The constants of FNV-1a, which can be extended word by word.
const (
	hashSeed  uint64 = 14695981039346656037
	hashPrime uint64 = 1099511628211
)

// extend hashes further text, blind to case and to the kind and length of white space, which a URL writes as +.
func extend(hash uint64, text string) uint64 {
	spaced := false
	for _, r := range text {
		switch {
		case !unicode.IsSpace(r) && r != '+':
			hash, spaced = (hash^uint64(unicode.ToLower(r)))*hashPrime, false
		case !spaced:
			hash, spaced = (hash^' ')*hashPrime, true
		}
	}
	return hash
}

func exact(word string) uint64 {
	hash := hashSeed
	for i := range len(word) {
		hash = (hash ^ uint64(word[i])) * hashPrime
	}
	return hash
}
