package imports

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"golang.org/x/text/width"

	"github.com/replaydiff/replaydiff/internal/text"
)

var (
	zoneName = text.LazyRegexp(`[A-Z][A-Za-z]+/[\w/+-]+`)
	// An offset without UTC before it needs its minutes or brackets, so that "Due +1 day" has none.
	headerOffset = text.LazyRegexp(`(?i)(?:UTC|GMT)[ _]?([-+±]|plus|minus)[ _]?(\d{1,2})(?:[:._h]?(\d\d)|[.,](5))?(?:\D|$)` +
		`|(?:^|[ _(\[,])([-+])(\d\d|\d:):?(00|30|45)(?:\D|$)|[(\[]([-+])(\d{1,2})[)\]]`)
	headerUTC    = text.LazyRegexp(`(?:^|_)(?:utc|gmt|zulu)(_?\d)?(?:\d|_|$)`)
	placeAfter   = text.LazyRegexp(`\d[)\]] *\pL|[(\[][^)\]]*\d[ ,]+\pL`)
	abbreviation = text.LazyRegexp(`[(\[]([A-Z]{2,3}T)[)\]]`)
	dashes       = strings.NewReplacer("−", "-", "–", "-", "—", "-", "‐", "-", "‑", "-", "\u00a0", " ", "\u202f", " ")
)

// zoneFor reads headers such as "Created (UTC)", "Started at (America/New_York)" and "Solved (GMT+01:00) Amsterdam".
// It is nil if neither the header nor the settings name a zone.
func (f *File) zoneFor(c *column, label string) *time.Location {
	label = dashes.Replace(width.Fold.String(label))
	for _, name := range zoneName().FindAllString(label, -1) {
		if zone, err := time.LoadLocation(name); err == nil { // else it is a unit, such as EUR/h
			return zone
		}
	}
	if east, ok := offsetIn(label); ok {
		if placeAfter().MatchString(label) {
			// Windows and Rails label a place by its winter offset, all year round.
			if standard, _ := seasons(f.zone); f.zone != nil && standard == east {
				return f.zone
			}
			f.warn("zone "+c.name, 0, "column %s was read at its header's offset all year; if that place has summer time, set timezone to it", c.name)
		}
		return time.FixedZone(fmt.Sprintf("UTC%+g", float64(east)/3600), east)
	}
	utc, short := headerUTC().FindStringSubmatch(snakeCase(label)), abbreviation().FindStringSubmatch(label)
	if utc != nil && utc[1] == "" {
		return time.UTC
	}
	if _, names := seasons(f.zone); utc != nil || short != nil && !strings.Contains(names, short[1]) {
		f.warn("zone "+c.name, 0, "the zone in the header of column %s is not clear, and was not used; "+
			"write it as (UTC+01:00) or (Europe/Paris)", c.name)
	}
	return f.zone
}

// offsetIn gives seconds east of UTC.
func offsetIn(label string) (east int, ok bool) {
	found := headerOffset().FindStringSubmatch(label)
	if found == nil {
		return 0, false
	}
	sign := strings.ToLower(found[1] + found[5] + found[8])
	hours, minutes := atoi(strings.TrimSuffix(found[2]+found[6]+found[9], ":")), atoi(found[3]+found[7])+6*atoi(found[4])
	east = (hours*60 + minutes) * 60
	if sign == "-" || sign == "minus" {
		east = -east
	}
	return east, hours <= 14 && minutes < 60 && minutes%15 == 0
}

// seasons gives a zone's offset outside summer time, and its abbreviations.
func seasons(zone *time.Location) (standard int, names string) {
	zone = cmp.Or(zone, time.UTC)
	january, first := time.Date(2025, time.January, 1, 0, 0, 0, 0, zone).Zone()
	july, second := time.Date(2025, time.July, 1, 0, 0, 0, 0, zone).Zone()
	return min(first, second), january + " " + july
}
