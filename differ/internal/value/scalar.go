package value

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"
)

// maxExponent keeps arithmetic from spelling out a number such as 1e999999999.
const maxExponent = 1000

// plainNumber leaves out "007" and "1e3": as text, those are codes.
var plainNumber = regexp.MustCompile(`^-?(0|[1-9][0-9]*)(\.[0-9]+)?$`)

// Number reads a JSON number, or a string that plainly spells one.
func Number(v any) (decimal.Decimal, bool) {
	var text string
	switch v := v.(type) {
	case json.Number:
		text = string(v)
	case string:
		if !plainNumber.MatchString(v) {
			return decimal.Zero, false
		}
		text = v
	}
	if text == "" || len(text) > maxExponent {
		return decimal.Zero, false
	}
	number, err := decimal.NewFromString(text)
	if err != nil || number.Exponent() > maxExponent || number.Exponent() < -maxExponent {
		return decimal.Zero, false
	}
	return number, true
}

// Integer reads a whole number that fits 64 bits.
func Integer(v any) (int64, bool) {
	number, ok := Number(v)
	if !ok {
		return 0, false
	}
	integer, err := strconv.ParseInt(number.String(), 10, 64)
	return integer, err == nil
}

var timeLayouts = []string{
	"2006-01-02T15:04:05Z07:00",
	"2006-01-02T15:04:05",
	"2006-01-02T15:04:05Z07",
	"2006-01-02T15:04:05Z0700",
	"2006-01-02T15:04:05Z07:00:00",
}

// Instant reads a date with a time of day. Without an offset it is in UTC.
func Instant(v any) (time.Time, bool) { return InstantIn(v, time.UTC) }

// InstantIn is like [Instant], but a time without an offset is in the zone.
func InstantIn(v any, zone *time.Location) (time.Time, bool) {
	text, _ := v.(string)
	if len(text) < len("2006-01-02T15:04:05") || text[4] != '-' || text[13] != ':' {
		return time.Time{}, false
	}
	text = strings.Replace(text, " ", "T", 1)
	for _, layout := range timeLayouts {
		if instant, err := time.ParseInLocation(layout, text, zone); err == nil {
			return instant, true
		}
	}
	return time.Time{}, false
}

// Date reads a date without a time of day, as midnight in UTC.
func Date(v any) (time.Time, bool) {
	text, _ := v.(string)
	if len(text) != len(time.DateOnly) {
		return time.Time{}, false
	}
	date, err := time.Parse(time.DateOnly, text)
	return date, err == nil
}

// Epoch reads a number as Unix seconds, milliseconds or microseconds, if that gives a time from 2001 to 2286.
func Epoch(v any) (time.Time, bool) {
	number, ok := Number(v)
	if !ok {
		return time.Time{}, false
	}
	for _, toMicros := range []int32{6, 3, 0} {
		if micros := number.Shift(toMicros); micros.IsPositive() && len(micros.Truncate(0).String()) == len("1700000000000000") {
			return time.UnixMicro(micros.IntPart()), true
		}
	}
	return time.Time{}, false
}

// sameScalar expects want to be neither an object nor a list.
func sameScalar(want, got any) bool {
	if want == got {
		return true
	}
	_, wantText := want.(string)
	_, gotText := got.(string)
	if wantText && gotText {
		x, ok := Instant(want)
		if !ok {
			return false
		}
		y, ok := Instant(got)
		return ok && x.Equal(y)
	}
	x, ok := Number(want)
	if !ok {
		return false
	}
	y, ok := Number(got)
	return ok && x.Equal(y)
}

func within(tolerance float64, want, got any) bool {
	x, wantNumber := Number(want)
	y, gotNumber := Number(got)
	limit, finite := Number(json.Number(strconv.FormatFloat(tolerance, 'g', -1, 64)))
	return wantNumber && gotNumber && finite && x.Sub(y).Abs().LessThanOrEqual(limit)
}
