package claims

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/replaydiff/replaydiff/internal/text"
)

// An Amount is a sum of money as a reply gives it.
type Amount struct {
	// Thousandths counts thousandths of the main unit: 49,000 for $49.
	Thousandths int64
	// Currencies are the lower-case codes that its sign may stand for.
	Currencies []string
}

const codes = "usd eur gbp vnd jpy chf cad aud nzd sgd hkd mxn ars clp cop brl sek nok dkk isk pln czk huf inr krw cny thb zar aed kwd bhd"

var (
	dollars = strings.Fields("usd cad aud nzd sgd hkd twd mxn ars clp cop")
	crowns  = strings.Fields("sek nok dkk isk")
	signs   = map[string][]string{
		"$": dollars, "us$": {"usd"}, "c$": {"cad"}, "ca$": {"cad"}, "a$": {"aud"}, "au$": {"aud"}, "mx$": {"mxn"}, "r$": {"brl"},
		"dollar": dollars, "dollars": dollars, "dólar": dollars, "dólares": dollars, "pesos": dollars, "đô": dollars,
		"€": {"eur"}, "euro": {"eur"}, "euros": {"eur"}, "£": {"gbp"}, "pound": {"gbp"}, "pounds": {"gbp"},
		"₫": {"vnd"}, "đ": {"vnd"}, "đồng": {"vnd"}, "vnđ": {"vnd"}, "¥": {"jpy", "cny"}, "yen": {"jpy"}, "円": {"jpy"},
		"₩": {"krw"}, "₹": {"inr"}, "kr": crowns, "zł": {"pln"}, "franken": {"chf"}, "francs": {"chf"},
	}
	multiples = map[string]int64{"k": 1e3, "nghìn": 1e3, "ngàn": 1e3, "triệu": 1e6}
)

func currencies(sign string) []string {
	sign = strings.ToLower(sign)
	if len(sign) == 3 && slices.Contains(strings.Fields(codes), sign) {
		return []string{sign}
	}
	return signs[sign]
}

// figure is a number with the words or signs on either side, of which one may be a currency.
var figure = text.LazyRegexp(`(?i)(?:(\pL*\$|[€£¥₫₩₹]|\pL+) ?)?` +
	`(\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?\b|\d+(?:[.,]\d+)*)(?:[.,][-–=]+)?(?: ?(k\b|nghìn|ngàn|triệu))?(?: ?([$€£¥₫₩₹]|\pL+))?`)

// centsAfter are those of "49 € 50" and "49 euros and 50 cents".
var centsAfter = text.LazyRegexp(`(?i)^(?: (?:and|en|und|et|con|y) (\d\d?) c[eé]nt\pL*| ?(\d\d)(?:$|[.,]?\s|\.$))`)

// markAmounts replaces each amount in a sentence by [amountMark]. A number without a currency is no amount.
func markAmounts(s string) (marked string, amounts []Amount) {
	var out strings.Builder
	for {
		at := figure().FindStringSubmatchIndex(s)
		if at == nil {
			return out.String() + s, amounts
		}
		amount, start, end, ok := readAmount(s, at)
		if ok {
			out.WriteString(s[:start] + " " + amountMark + " ")
			amounts = append(amounts, amount)
		} else {
			end = at[5]
			out.WriteString(s[:end])
		}
		s = s[end:]
	}
}

func readAmount(s string, at []int) (amount Amount, start, end int, ok bool) {
	group := func(n int) string { return s[max(at[2*n], 0):max(at[2*n+1], 0)] }
	before, after := currencies(group(1)), currencies(group(4))
	multiple := multiples[strings.ToLower(group(3))]
	start, end = at[4], max(at[5], at[7])
	if before != nil {
		start, amount.Currencies = at[2], before
	}
	if after != nil && (before == nil || slices.Contains(before, after[0])) { // "$49 USD"
		end, amount.Currencies = at[9], after
	}
	if amount.Currencies == nil && multiple > 0 && group(3) != "k" && group(3) != "K" {
		amount.Currencies = signs["₫"]
	}
	if amount.Thousandths, ok = parseNumber(group(2), multiple, amount.Currencies); !ok || amount.Currencies == nil {
		return amount, 0, 0, false
	}
	// In "ch_49 usd" and "$4X.XX" the digits are part of something else.
	previous, _ := utf8.DecodeLastRuneInString(s[:start])
	next, _ := utf8.DecodeRuneInString(strings.TrimPrefix(s[end:], "."))
	if before == nil && (previous == '_' || unicode.IsLetter(previous)) || after == nil && unicode.IsLetter(next) {
		return amount, 0, 0, false
	}
	if cents := centsAfter().FindStringSubmatch(s[end:]); cents != nil && before == nil && amount.Thousandths%1000 == 0 {
		count, _ := strconv.ParseInt(cents[1]+cents[2], 10, 64)
		amount.Thousandths += count * 10
	}
	return amount, start, end, true
}

// maxDigits keeps sums of amounts far from overflowing.
const maxDigits = 13

// parseNumber reads 1,234.56 and 1.234,56 alike. Three digits after the last mark are thousands,
// unless the marks differ or the currency has three decimals.
func parseNumber(number string, multiple int64, currencies []string) (thousandths int64, ok bool) {
	number = strings.NewReplacer(" ", "", "'", "", "’", "").Replace(number)
	whole, fraction := number, ""
	if i := strings.LastIndexAny(number, ".,"); i >= 0 {
		mixed := strings.Contains(number, ".") && strings.Contains(number, ",")
		threeDecimals := slices.Contains(currencies, "kwd") || slices.Contains(currencies, "bhd")
		if len(number)-i-1 != 3 || mixed || number[0] == '0' || threeDecimals && number[i] == '.' {
			whole, fraction = number[:i], number[i+1:]
		}
	}
	groups := strings.FieldsFunc(whole, func(r rune) bool { return r == '.' || r == ',' })
	if len(groups) > 1 && len(groups[len(groups)-1]) != 3 || len(fraction) > 3 {
		return 0, false // a date or a version
	}
	digits := strings.Join(groups, "")
	thousandths, err := strconv.ParseInt(digits+(fraction + "000")[:3], 10, 64)
	multiple = max(multiple, 1)
	if err != nil || thousandths >= int64(math.Pow10(maxDigits+3))/multiple {
		return 0, false
	}
	return thousandths * multiple, true
}
