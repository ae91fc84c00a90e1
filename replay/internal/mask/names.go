package mask

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A full name is also known by the sum of its words' hashes, which neither their order nor
// what joins them changes: "Quibble, Xavier", Xavier_Quibble.pdf and xavier-quibble.

const (
	mostNameWords = 6
	// shortestJoined keeps the name Ad Min from being found in "admin".
	shortestJoined = 10
)

// learnName takes a name in lower case, such as "unknown", for a name in prose only.
func (k *known) learnName(text string) {
	words := anyWord().FindAllString(text, -1)
	if len(words) == 1 && unicode.IsLower(firstRune(words[0])) {
		k.add(text, namePart)
	} else {
		k.add(text, name)
	}
	for _, word := range words {
		if unicode.IsLetter(firstRune(word)) {
			k.add(capitalize(strings.ToLower(word)), namePart)
			k.add(strings.ToUpper(word), namePart)
			if !unicode.IsLower(firstRune(word)) { // not the van or de of a name
				k.add(word, namePart)
			}
		}
	}
	if isFullName(words) {
		k.learnFullName(words)
	}
}

// isFullName is false of "Customer 7", or the id customer_7 would be taken for it, and of initials.
func isFullName(words []string) bool {
	long := 0
	for _, word := range words {
		if !unicode.IsLetter(firstRune(word)) {
			return false
		}
		if utf8.RuneCountInString(word) > 1 {
			long++
		}
	}
	return long > 1 && len(words) <= mostNameWords
}

func (k *known) learnFullName(words []string) {
	var sum uint64
	for _, word := range words {
		hash := extend(hashSeed, word)
		k.nameWords[hash], sum = true, sum+scatter(hash)
	}
	k.fullNames[sum] = true
	if joined := strings.Join(words, ""); len(joined) >= shortestJoined {
		hash := extend(hashSeed, joined)
		k.phrases[hash] = max(k.phrases[hash], name)
	}
}

// scatter makes hashes fit to be added: those of words that differ in their last letter lie evenly apart.
func scatter(hash uint64) uint64 {
	hash = (hash ^ hash>>32) * 0x9e3779b97f4a7c15
	return hash ^ hash>>29
}

// matchFullName returns the end of the longest name that starts with the word from start to end, or 0.
func (k *known) matchFullName(text string, start, end int) (to int) {
	var sum uint64
	for range mostNameWords {
		hash := extend(hashSeed, text[start:end])
		if !k.nameWords[hash] {
			break
		}
		if sum += scatter(hash); k.fullNames[sum] {
			to = end
		}
		from, next := nextWord(text, end)
		if from == next || !joinsName(text[end:from]) {
			break
		}
		if _, as := k.matchPhrase(text, from, next); as == email {
			break
		}
		start, end = from, next
	}
	return to
}

func joinsName(gap string) bool {
	return gap == "." || strings.Trim(gap, " \u00a0,_+-'’") == ""
}

// onlyResembles is true of a code such as support_agent where somebody is called Support Agent.
func (k *known) onlyResembles(text string) bool {
	start, end := nextWord(text, 0)
	_, as := k.matchPhrase(text, start, end)
	return as == none && k.matchFullName(text, start, end) == len(text)
}
