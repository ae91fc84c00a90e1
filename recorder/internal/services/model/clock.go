package model

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	// caseWindow is fixed, so that what counts as the present does not hang on how fast the agent ran.
	caseWindow = 15 * time.Minute
	clockSlack = 2 * time.Second
	maxZone    = 14 * time.Hour
	present    = "<now>"
)

// timePattern matches ISO 8601 as JSON, Python and Postgres write it, and Unix seconds and milliseconds.
var timePattern = regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d(:?\d\d)?)?|\b\d{10}(\d{3}|\.\d+)?\b`)

// A clock knows the times that an agent can have read during its trial.
type clock struct {
	at      time.Time // the case's moment
	started time.Time // the real one
}

// caseReading returns what stands in the cache for a reading of the case's clock.
func (c clock) caseReading(text string) (string, bool) {
	t, zoned, ok := parseTime(text)
	if !ok {
		return "", false
	}
	since := t.Sub(c.at.Truncate(time.Second))
	var zone time.Duration
	if !zoned && since.Abs() <= maxZone+caseWindow {
		zone = since.Round(time.Hour)
	}
	if since -= zone; since < 0 || since >= caseWindow {
		return "", false
	}
	if zone != 0 {
		return fmt.Sprintf("<now%+dh>", zone/time.Hour), true
	}
	return present, true
}

// isRealReading reports whether text is a time at which the trial was really running.
func (c clock) isRealReading(text string) bool {
	t, zoned, ok := parseTime(text)
	during := func(t time.Time) bool {
		return t.After(c.started.Add(-clockSlack)) && t.Before(time.Now().Add(clockSlack))
	}
	_, offset := c.started.Zone()
	return ok && (during(t) || !zoned && during(t.Add(-time.Duration(offset)*time.Second)))
}

// parseTime reads a match of timePattern. One without a zone is read as UTC.
func parseTime(text string) (t time.Time, zoned, ok bool) {
	whole, _, _ := strings.Cut(text, ".")
	if number, err := strconv.ParseInt(whole, 10, 64); err == nil {
		if len(whole) > len("1234567890") {
			return time.UnixMilli(number), true, true
		}
		return time.Unix(number, 0), true, true
	}
	for _, zone := range []string{"", "Z07:00", "Z0700", "Z07"} {
		if t, err := time.Parse("2006-01-02T15:04:05"+zone, strings.Replace(text, " ", "T", 1)); err == nil {
			return t, zone != "", true
		}
	}
	return t, false, false
}
