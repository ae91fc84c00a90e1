package mask

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash"
	"strconv"
	"strings"
	"unicode"

	"github.com/replaydiff/replaydiff/internal/text"
)

// A faker makes replacements. Baselines depend on them, so they must never change.
type faker struct {
	mac hash.Hash
	// kept are digests from a snapshot, which need no secret. If made is set, it collects such digests.
	kept, made map[string][]byte
}

const (
	maskedDomain   = "@example.com"
	redactedPrefix = "redacted-"
)

func newFaker(secret string) faker { return faker{mac: hmac.New(sha256.New, []byte(secret))} }

func (f faker) digest(purpose, value string) []byte {
	message := purpose + "\x00" + value
	if f.kept != nil {
		if digest := f.kept[fingerprint(message)]; len(digest) == sha256.Size {
			return digest
		}
	}
	f.mac.Reset()
	f.mac.Write([]byte(message))
	digest := f.mac.Sum(nil)
	if f.made != nil {
		f.made[fingerprint(message)] = digest
	}
	return digest
}

// letters are pronounceable, with 11 bits to a syllable. Values that differ only
// in case get letters that do too, so both = and lower() join as before.
func (f faker) letters(purpose, value string, syllables int) string {
	const consonants, vowels = "bcdfghjklmnpqrstvwxz", "aeiou"
	lower := strings.ToLower(value)
	digest, letters := f.digest(purpose, lower), make([]byte, 0, 3*syllables)
	for i := range syllables {
		n := binary.BigEndian.Uint32(digest[4*i:])
		letters = append(letters, consonants[n%20], vowels[n/20%5], consonants[n/100%20])
	}
	switch value {
	case lower:
		return string(letters)
	case capitalize(lower):
		return capitalize(string(letters))
	case strings.ToUpper(value):
		return strings.ToUpper(string(letters))
	}
	for i, coin := range f.digest("case", value)[:len(letters)] {
		if i == 1 || i != 2 && coin%2 == 1 { // never one of the three patterns above
			letters[i] -= 'a' - 'A'
		}
	}
	return string(letters)
}

// maskShape finds the letters of an address, a name or a redacted value.
var maskShape = text.LazyRegexp(`(?i)\b([^\W\daeiouy_][aeiou][^\W\daeiouy_]){4,6}\b`)

func capitalize(word string) string {
	for i := range word {
		if i > 0 {
			return strings.ToUpper(word[:i]) + word[i:]
		}
	}
	return strings.ToUpper(word)
}

func (f faker) address(address string) string { return f.letters("email", address, 6) + maskedDomain }

func (f faker) redacted(value string) string { return redactedPrefix + f.letters("redact", value, 5) }

var anyWord = text.LazyRegexp(`[\pL\pN\pM]+`)

// name goes word by word, so that a first name agrees with the full name and with a greeting.
func (f faker) name(name string) string {
	return anyWord().ReplaceAllStringFunc(name, func(word string) string { return f.letters("name", word, 4) })
}

// email takes a list of addresses too, and display names.
func (f faker) email(text string) string {
	var out strings.Builder
	copied := 0
	for _, at := range addressShape().FindAllStringIndex(text, -1) {
		out.WriteString(f.name(text[copied:at[0]]) + f.address(text[at[0]:at[1]]))
		copied = at[1]
	}
	return out.String() + f.name(text[copied:])
}

// account keeps a number's layout, and an IBAN's country.
func (f faker) account(number string) string {
	digest, n := f.digest("account", compact(number)), 0
	return strings.Map(func(r rune) rune {
		if !inWord(r) {
			return r
		}
		coin := rune(digest[n%len(digest)])
		switch n++; {
		case unicode.IsDigit(r):
			return '0' + coin%10
		case n > 2:
			return 'A' + coin%26
		}
		return r
	}, number)
}

// subscriber shuffles the last seven digits of a phone number one to one, by a Feistel network.
func (f faker) subscriber(digits string) string {
	high, _ := strconv.ParseUint(digits[:3], 10, 32)
	low, _ := strconv.ParseUint(digits[3:], 10, 32)
	mix := func(round int, half uint64) uint64 {
		return uint64(binary.BigEndian.Uint32(f.digest("phone"+strconv.Itoa(round), strconv.FormatUint(half, 10))))
	}
	for round := 0; round < 8; round += 2 {
		high = (high + mix(round, low)) % 1_000
		low = (low + mix(round+1, high)) % 10_000
	}
	return fmt.Sprintf("%03d%04d", high, low)
}
