package mask

import (
	"strings"

	"github.com/replaydiff/replaydiff/internal/text"
)

const addressLetter = `\p{Latin}\p{Greek}\p{Cyrillic}\pM\d`

var (
	addressShape = text.LazyRegexp(`[` + addressLetter + `][` + addressLetter + `._%+'-]*@[` + addressLetter + `-]+(?:\.[` + addressLetter + `-]*[` +
		addressLetter + `])+`)
	cardShape    = text.LazyRegexp(`\b(?:[2-6]\d{3}(?:[ -]?\d{4}){3}|3[47]\d\d[ -]?\d{6}[ -]?\d{5})\b`)
	ibanShape    = text.LazyRegexp(`(?i)\b[a-z]{2}\d\d(?: ?[a-z\d]{4}){2,7}(?: ?[a-z\d]{1,3})?\b`)
	accountShape = text.LazyRegexp(`(?i)\b(?:account|acct|routing|iban|card|konto|rekening|compte|cuenta)[a-z]*\W{0,3}` +
		`(?:(?:number|no|nr|is)\W{1,3}){0,2}((?:[a-z]{2}\d\d ?[a-z]{0,4} ?)?\d(?:[ -]?\d){7,25})\b`)
	internationalPhone = text.LazyRegexp(`\+\d(?:[ ().-]{0,2}\d){7,14}\b`)
)

// learnFromProse learns what shows by its shape alone, so that it is replaced in other columns too.
func (k *known) learnFromProse(text string) {
	if strings.Contains(text, "@") {
		k.learnAsSpelled(text, email)
	}
	if countDigits(text) < 8 {
		return
	}
	var numbers []string
	for _, card := range cardShape().FindAllString(text, -1) {
		if card != compact(card) || passesLuhn(card) { // else it may be an order number
			numbers = append(numbers, card)
		}
	}
	for _, candidate := range ibanShape().FindAllString(text, -1) {
		numbers = append(numbers, leadingIBAN(candidate))
	}
	for _, found := range accountShape().FindAllStringSubmatch(text, -1) {
		numbers = append(numbers, found[1])
	}
	for _, number := range numbers {
		k.add(number, account)
		k.add(compact(number), account)
	}
	for _, number := range internationalPhone().FindAllString(text, -1) {
		k.learnPhones(number)
	}
}

func countDigits(text string) (count int) {
	for i := range len(text) {
		if isDigit(text[i]) {
			count++
		}
	}
	return count
}

func passesLuhn(digits string) bool {
	sum := 0
	for i := range len(digits) {
		digit := int(digits[len(digits)-1-i]-'0') * (1 + i%2)
		sum += digit/10 + digit%10
	}
	return sum%10 == 0
}

// leadingIBAN drops the words that the shape took for further groups. It is empty if no check digits fit.
func leadingIBAN(text string) string {
	const shortest = 15
	for ; len(compact(text)) >= shortest; text = text[:max(strings.LastIndex(text, " "), 0)] {
		number, remainder := compact(text), 0
		for _, r := range number[4:] + number[:4] {
			if r >= 'A' {
				remainder = (remainder*100 + int(r-'A') + 10) % 97
			} else {
				remainder = (remainder*10 + int(r-'0')) % 97
			}
		}
		if remainder == 1 {
			return text
		}
	}
	return ""
}
