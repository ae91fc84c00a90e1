package imports

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

// A spelledTime is a date and a time of day, taken apart but not yet understood.
// time.Parse and libraries such as dateparse settle 03/04/2026 value by value, where here the whole column does.
type spelledTime struct {
	// date is the three numbers as written. With a month's name they are year, month and day.
	date   [3]string
	dotted bool
	clock  time.Duration
	zone   string
}

var (
	errNotATime = notA("a date or a time")
	clockShape  = text.LazyRegexp(`(?i)(?:T|,? +(?:at +|- +)?)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? *(?:([ap])\.?m\b\.?)?` +
		` *((?:UTC|GMT)? ?[-+]\d{1,2}(?::?\d\d)?|[a-z]{1,5})?(?: +(?:UTC|\(.*\)))?$`)
	numericDate = text.LazyRegexp(`^(\d{1,4})([-/.年]) ?(\d{1,2})[-/.月] ?(\d{1,4})[.日]?$|^((?:19|20)\d\d)(\d\d)(\d\d)$`)
	namedDate   = text.LazyRegexp(`(?i)^(?:\pL+\.?,? +)??(?:(\d{1,2})(?:st|nd|rd|th|\.)?[- /]+(?:de )?(\pL+)\.?|(\pL+)\.? +(\d{1,2})(?:st|nd|rd|th)?)` +
		`,?[- /]+(?:de )?(\d{4}|\d\d)$`)
)

// months holds the starts of their names in English, Dutch, German, French and Spanish.
var months = [][]string{
	{"jan", "ene"}, {"feb", "fév"}, {"mar", "maa", "mrt", "mär", "mrz"}, {"apr", "avr", "abr"}, {"may", "mei", "mai"}, {"jun", "juin"},
	{"jul", "juil"}, {"aug", "aoû", "ago"}, {"sep"}, {"oct", "okt"}, {"nov"}, {"dec", "dez", "déc", "dic"},
}

func splitTime(text string) (t spelledTime, err error) {
	text = plainSigns.Replace(text)
	if clock := clockShape().FindStringSubmatch(text); clock != nil {
		text, t.zone = strings.TrimSuffix(text, clock[0]), strings.ToUpper(clock[6])
		if t.clock, err = timeOfDay(clock[1:6]); err != nil {
			return t, err
		}
	}
	if parts := numericDate().FindStringSubmatch(text); parts != nil {
		t.date, t.dotted = [3]string{parts[1] + parts[5], parts[3] + parts[6], parts[4] + parts[7]}, parts[2] == "."
		return t, nil
	}
	parts := namedDate().FindStringSubmatch(text)
	if parts == nil {
		return t, errNotATime
	}
	name := strings.ToLower(parts[2] + parts[3])
	month := 1 + slices.IndexFunc(months, func(starts []string) bool {
		return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(name, start) })
	})
	if month == 0 {
		return t, errNotATime
	}
	t.date = [3]string{strconv.Itoa(fullYear(parts[5])), strconv.Itoa(month), parts[1] + parts[4]}
	return t, nil
}

// timeOfDay takes hours, minutes, seconds, their fraction and the a or p of a.m.
func timeOfDay(parts []string) (time.Duration, error) {
	hour, minute, second, half := atoi(parts[0]), atoi(parts[1]), atoi(parts[2]), strings.ToLower(parts[4])
	if hour > 23 || minute > 59 || second > 59 || half != "" && hour > 12 {
		return 0, errNotATime
	}
	if half != "" {
		hour %= 12
	}
	if half == "p" {
		hour += 12
	}
	nanoseconds := atoi((parts[3] + "000000000")[:9])
	return time.Duration((hour*60+minute)*60+second)*time.Second + time.Duration(nanoseconds), nil
}

func atoi(digits string) int {
	n, _ := strconv.Atoi(digits) // a part that is absent is 0
	return n
}

func fullYear(digits string) int {
	switch year := atoi(digits); {
	case len(digits) > 2:
		return year
	case year < 69:
		return 2000 + year
	default:
		return 1900 + year
	}
}

// order is the only one that a date with its year last can be in, if there is just one.
func (t spelledTime) order() string {
	switch {
	case len(t.date[0]) > 2:
		return ""
	case atoi(t.date[0]) > 12:
		return "dmy"
	case atoi(t.date[1]) > 12:
		return "mdy"
	}
	return ""
}

// wall is what the clock on the wall showed, given as if in UTC.
func (t spelledTime) wall(usual string, isSet bool) (time.Time, error) {
	order := usual
	switch {
	case len(t.date[0]) == 4:
		order = "ymd"
	case isSet:
	case t.order() != "":
		order = t.order()
	case atoi(t.date[0]) == atoi(t.date[1]), t.dotted && usual == "": // no country puts the month first with points
		order = "dmy"
	case usual == "" || usual == mixed:
		return time.Time{}, usererr.New("can have the day or the month first, and the other values do not tell which").
			Fix("Set date_order: dmy or date_order: mdy")
	}
	part := func(letter string) string { return t.date[strings.Index(order, letter)] }
	month, day := time.Month(atoi(part("m"))), atoi(part("d"))
	date := time.Date(fullYear(part("y")), month, day, 0, 0, 0, 0, time.UTC)
	if date.Month() != month || date.Day() != day || len(part("y"))%2 == 1 || date.Year() == 0 {
		return date, usererr.New("is no day of the calendar in the order %s", order).Fix("Correct it, set date_order, or list it under nulls")
	}
	return date.Add(t.clock), nil
}
