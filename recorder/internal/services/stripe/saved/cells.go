package saved

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/replaydiff/replaydiff/internal/currency"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

var (
	amountShape = regexp.MustCompile(`^(-?)(?:[A-Z]{0,3}\p{Sc}?)(-?)` +
		`(\d{1,15}|[1-9]\d{0,2}(?:[.,]\d{2,3})*?[.,]\d{3})(?:[.,](\d+))?(?:[A-Z]{3}|\p{Sc})?(-?)$`)
	plainAmount = strings.NewReplacer(" ", "", "\u00a0", "", "\u202f", "", "'", "", "’", "", "−", "-", "(", "-", ")", "")
	isCurrency  = regexp.MustCompile(`^[a-z]{3}$`).MatchString
)

func (r *row) currency() string {
	code := strings.ToLower(r.text("currency|disputecurrency"))
	if !isCurrency(code) {
		r.fail("currency", usererr.New("is not a currency").Fix("Export the column Currency too."))
	}
	return code
}

// amount reads major units, and gives minor ones. An empty cell gives nil.
func (r *row) amount(names string) any {
	cell := r.text(names)
	if cell == "" {
		return nil
	}
	minor, ok := minorUnits(cell, currency.Decimals(r.currency()))
	if !ok {
		r.fail(names, usererr.New("is not an amount of %s", strings.ToUpper(r.currency())).Fix("Write it as the dashboard does: 1234.50."))
	}
	return json.Number(strconv.FormatInt(minor, 10))
}

func (r *row) neededAmount(names string) any {
	if r.text(names) == "" {
		r.fail(names, usererr.New("is no amount").Fix("Export the file again."))
	}
	return r.amount(names)
}

// minorUnits needs no setting for the decimal mark: three digits after the only mark are thousands, unless the currency has three decimals.
func minorUnits(cell string, places int) (int64, bool) {
	parts := amountShape.FindStringSubmatch(plainAmount.Replace(cell))
	if parts == nil {
		return 0, false
	}
	whole, fraction := parts[3], parts[4]
	mark := strings.IndexAny(whole, ".,")
	sameMark := mark < 0 || !strings.Contains(cell, map[byte]string{'.': ",", ',': "."}[whole[mark]])
	switch {
	case len(fraction) == 3 && sameMark && (mark >= 0 || places != 3 && len(whole) <= 3 && whole[0] != '0'):
		whole, fraction = whole+fraction, ""
	case fraction != "" && mark >= 0 && sameMark:
		return 0, false
	}
	value, err := decimal.NewFromString(strings.NewReplacer(".", "", ",", "").Replace(whole) + "." + fraction + "0")
	if value = value.Shift(int32(places)); parts[1]+parts[2]+parts[5] != "" {
		value = value.Neg()
	}
	return value.IntPart(), err == nil && value.IsInteger() && value.BigInt().IsInt64()
}

type dateOrder int

const (
	dayFirst dateOrder = iota + 1
	monthFirst
)

var (
	errDayOrMonth = usererr.New("may have the day or the month first, and no other row tells").
			Fix("Use the file as the dashboard gave it, or write times as 2026-07-10 18:37:41.")
	localDate   = regexp.MustCompile(`^(\d\d?)([./-])(\d\d?)[./-](\d{4}|\d\d)\b,?`)
	isoDate     = regexp.MustCompile(`^(\d{4})[./-](\d\d?)[./-](\d\d?)[T ]*`)
	toTheMinute = regexp.MustCompile(`^[^:]*:\d\d(?:[^:]|$)`)
	clocks      = []string{"15:04:05", "15:04", "15:04:05Z07:00", "15:04:05Z07", "15:04:05 Z0700", "15:04:05 Z07:00", "3:04:05 PM", "3:04 PM"}
)

// time gives Unix seconds, or nil for an empty cell. A time with no zone is in UTC, as the dashboard's headers say.
func (r *row) time(names string) any {
	cell := strings.TrimSuffix(strings.ToUpper(r.text(names)), " UTC")
	if cell == "" {
		return nil
	}
	if _, err := strconv.ParseUint(cell, 10, 32); err == nil && len(cell) == 10 && cell[0] != '0' {
		return json.Number(cell)
	}
	if parts := localDate.FindStringSubmatch(cell); parts != nil {
		day, month, known := r.dayAndMonth(parts[1], parts[3], parts[2] == ".")
		if !known {
			r.fail(names, errDayOrMonth)
		}
		cell = "20"[:4-len(parts[4])] + parts[4] + "-" + month + "-" + day + cell[len(parts[0]):]
	}
	cell = isoDate.ReplaceAllString(cell, "$1-$2-$3 ")
	for _, clock := range clocks {
		if t, err := time.Parse("2006-1-2 "+clock, cell); err == nil {
			return json.Number(strconv.FormatInt(t.Unix(), 10))
		}
	}
	r.fail(names, usererr.New("is not a date with a time of day").Fix("Write it as the dashboard does: 2026-07-10 18:37:41."))
	return nil
}

// latestTime is for what a person did. If the cell has no seconds it gives the minute's end,
// so that a case which began within that minute does not show the deed as done.
func (r *row) latestTime(names string) any {
	written := r.time(names)
	seconds, _ := written.(json.Number)
	if start, err := seconds.Int64(); err == nil && toTheMinute.MatchString(r.text(names)) {
		return json.Number(strconv.FormatInt(start+59, 10))
	}
	return written
}

func (r *row) neededTime(names string) any {
	if r.text(names) == "" {
		r.fail(names, usererr.New("is no time").Fix("Export the file again."))
	}
	return r.time(names)
}

func (s *sheet) dayAndMonth(first, second string, dotted bool) (day, month string, known bool) {
	a, _ := strconv.Atoi(first) // both are digits
	b, _ := strconv.Atoi(second)
	switch {
	case s.order != 0:
	case dotted || a > 12:
		s.order = dayFirst
	case b > 12:
		s.order = monthFirst
	}
	if s.order == monthFirst {
		return second, first, true
	}
	return first, second, s.order != 0 || a == b
}

// flag gives nil for an empty cell.
func (r *row) flag(names string) any {
	switch cell := strings.ToLower(r.text(names)); {
	case cell == "":
		return nil
	case slices.Contains([]string{"true", "t", "yes", "y", "1", "waar", "wahr", "vrai", "verdadero"}, cell):
		return true
	case !slices.Contains([]string{"false", "f", "no", "n", "0", "onwaar", "falsch", "faux", "falso"}, cell):
		r.fail(names, usererr.New("is neither true nor false").Fix("Write one of those."))
	}
	return false
}

// count gives nil for an empty cell.
func (r *row) count(names string) any {
	if r.text(names) == "" {
		return nil
	}
	n, ok := minorUnits(r.text(names), 0)
	if !ok {
		r.fail(names, usererr.New("is not a whole number").Fix("Export the file again."))
	}
	return json.Number(strconv.FormatInt(n, 10))
}

// word gives "Past due" as past_due.
func (r *row) word(names string) string {
	return strings.Join(strings.Fields(strings.ToLower(r.text(names))), "_")
}

func (r *row) metadata() map[string]any {
	metadata := map[string]any{}
	for at, title := range r.header {
		if key, ok := strings.CutSuffix(strings.TrimSpace(title), " (metadata)"); ok && at < len(r.cells) {
			metadata[key] = strings.TrimSpace(r.cells[at])
		}
	}
	return metadata
}
