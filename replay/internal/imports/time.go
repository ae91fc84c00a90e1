package imports

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

// A timeReader knows what a column's times leave unsaid.
type timeReader struct {
	order      string
	orderIsSet bool
	repeated   string
	zone       func() (*time.Location, error)
}

var (
	unixTime   = text.LazyRegexp(`^(\d{9,10})(?:\.(\d{1,9})|(\d{3}|\d{6}))?$`)
	serialDate = text.LazyRegexp(`^[2-7]\d{4}(?:[.,]\d+)?$`)
	zoneOffset = text.LazyRegexp(`^(?:Z|(?:UTC|GMT)? ?(?:([-+])(\d{1,2}):?(\d\d)?)?)$`)
	serialZero = time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
)

func (r timeReader) parse(text string, dateOnly bool) (string, error) {
	wall, zone, err := r.split(text)
	if err != nil {
		return "", err
	}
	if dateOnly {
		return wall.Format(time.DateOnly), nil
	}
	instant, err := r.place(wall, zone)
	return instant.UTC().Format(time.RFC3339Nano), err
}

// split gives the wall clock, and the zone that the text names.
func (r timeReader) split(text string) (wall time.Time, zone string, err error) {
	if unix := unixTime().FindStringSubmatch(text); unix != nil {
		nanoseconds := atoi((unix[2] + unix[3] + "000000000")[:9])
		return time.Unix(int64(atoi(unix[1])), int64(nanoseconds)).UTC(), "UTC", nil
	}
	if serialDate().MatchString(text) {
		days, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
		return fromSerial(days), "", err
	}
	spelled, err := splitTime(text)
	if err != nil {
		return wall, "", err
	}
	wall, err = spelled.wall(r.order, r.orderIsSet)
	return wall, spelled.zone, err
}

// fromSerial reads a spreadsheet's count of days, to the second.
func fromSerial(days float64) time.Time {
	return time.Unix(serialZero.Unix()+int64(math.Round(days*24*60*60)), 0).UTC()
}

// place finds the instant at which the zone's clocks showed wall.
func (r timeReader) place(wall time.Time, named string) (time.Time, error) {
	if offset := zoneOffset().FindStringSubmatch(named); named != "" && offset != nil {
		east := time.Duration(atoi(offset[2])*60+atoi(offset[3])) * time.Minute
		if offset[1] == "-" {
			east = -east
		}
		return wall.Add(-east), nil
	}
	zone, err := r.zone()
	if err != nil {
		return wall, err
	}
	instants := instantsOf(wall, zone, named)
	switch {
	case len(instants) == 0 && named != "":
		return wall, usererr.New("is in %s, which %s was not in at that time", named, zone).Fix("Set timezone to the place that is meant")
	case len(instants) == 0:
		return wall, usererr.New("never came in %s, where the clocks went forward", zone).Fix("Set timezone to the one that the export is in")
	case len(instants) == 1 || r.repeated == "earlier":
		return instants[0], nil
	case r.repeated == "later":
		return instants[1], nil
	}
	return wall, usererr.New("came twice in %s, where the clocks went back", zone).Fix("Set repeated_time: earlier or repeated_time: later")
}

// instantsOf tries the offsets of the day before and the day after. The earlier instant comes first.
func instantsOf(wall time.Time, zone *time.Location, abbreviation string) (instants []time.Time) {
	for _, days := range []int{-1, 1} {
		_, offset := wall.AddDate(0, 0, days).In(zone).Zone()
		instant := wall.Add(-time.Duration(offset) * time.Second)
		name, actual := instant.In(zone).Zone()
		if actual == offset && (abbreviation == "" || abbreviation == name) && !slices.ContainsFunc(instants, instant.Equal) {
			instants = append(instants, instant)
		}
	}
	return instants
}
