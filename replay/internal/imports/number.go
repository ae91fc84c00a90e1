package imports

import (
	"strings"

	"github.com/shopspring/decimal"
	"golang.org/x/text/currency"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

// The decimal marks, as the setting spells them.
const (
	point = "point"
	comma = "comma"
)

// A number is one whose marks have yet to be understood.
type number struct {
	negative         bool
	digits, exponent string
}

var (
	money       = `(?:[A-Z]{0,2}\p{Sc}|([A-Z]{3})|kr\.?|zł|Kč|đ)?`
	numberShape = text.LazyRegexp(`^([-+]?) ?` + money + ` ?([-+]?)([.,]?\d(?:[\d.,' ]*\d)?)(?:[.,]-|\.)?([eE][-+]?\d{1,3})? ?` + money + `(-?)$`)
	// In India the groups before the last have two digits.
	grouped      = text.LazyRegexp(`^(?:\d*|[1-9]\d{0,2}(?:_\d{3})+|[1-9]\d?(?:_\d\d)+_\d{3})$`)
	plainSigns   = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'", "−", "-", "–", "-")
	withoutMarks = strings.NewReplacer(".", "_", ",", "_", " ", "_", "'", "_")
)

func splitNumber(text string) (n number, ok bool) {
	text = plainSigns.Replace(text)
	if len(text) > 2 && text[0] == '(' && text[len(text)-1] == ')' { // as accountants write a loss
		text = "-" + text[1:len(text)-1]
	}
	parts := numberShape().FindStringSubmatch(text)
	if parts == nil {
		return n, false
	}
	if code := parts[2] + parts[6]; code != "" {
		if _, err := currency.ParseISO(code); err != nil {
			return n, false
		}
	}
	sign := parts[1] + parts[3] + parts[7]
	return number{negative: sign == "-", digits: parts[4], exponent: parts[5]}, len(sign) < 2
}

func isNumber(text string) bool {
	_, ok := splitNumber(text)
	return ok
}

// read gives the number that the digits are under one decimal mark, if they are one.
func (n number) read(mark string) (decimal.Decimal, bool) {
	sign := "."
	if mark == comma {
		sign = ","
	}
	whole, fraction, _ := strings.Cut(n.digits, sign)
	whole = withoutMarks.Replace(whole)
	if !grouped().MatchString(whole) || strings.ContainsAny(fraction, ".,' ") || n.exponent != "" && strings.Contains(whole, "_") {
		return decimal.Zero, false
	}
	value, err := decimal.NewFromString("0" + strings.ReplaceAll(whole, "_", "") + strings.TrimSuffix("."+fraction, ".") + n.exponent)
	if n.negative {
		value = value.Neg()
	}
	return value, err == nil
}

// mark is the only decimal mark under which the number can be read, if there is just one.
func (n number) mark() string {
	if !strings.ContainsAny(n.digits, ".,") {
		return ""
	}
	_, withPoint := n.read(point)
	_, withComma := n.read(comma)
	switch {
	case withPoint && !withComma:
		return point
	case withComma && !withPoint:
		return comma
	}
	return ""
}

// parseNumber reads by the value's own mark, and else by the usual one. One that is set holds for every value.
func parseNumber(text, usual string, isSet, whole bool) (string, error) {
	n, ok := splitNumber(text)
	if !ok {
		return "", notA("a number")
	}
	mark := n.mark()
	if mark != "" && isSet && mark != usual {
		return "", usererr.New("does not have a decimal %s", usual).Fix("Correct it, or decimal_mark")
	}
	if mark == "" {
		mark = usual
	}
	value, ok := n.read(mark)
	if !ok {
		return "", notA("a number")
	}
	if other, _ := n.read(comma); mark != point && mark != comma && !other.Equal(value) {
		if !whole || value.IsInteger() == other.IsInteger() {
			return "", usererr.New("is %s or %s, and the other values do not tell which", value, other).
				Fix("Set decimal_mark: point or decimal_mark: comma")
		}
		value = decimal.Max(value.Abs(), other.Abs()).Mul(decimal.NewFromInt(int64(value.Sign())))
	}
	if !whole {
		return value.StringFixed(max(-value.Exponent(), 0)), nil
	}
	if !value.IsInteger() || !value.BigInt().IsInt64() {
		return "", usererr.New("is not a whole number of at most 18 digits").Fix("Make the column decimal, or take it out of types")
	}
	return value.String(), nil
}
