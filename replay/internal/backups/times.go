package backups

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay/internal/snapshot"
)

func spell(moment time.Time) string { return moment.UTC().Format(time.RFC3339) }

func parseAt(text string) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z07", "2006-01-02T15:04Z07:00"} {
		if at, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			return at, nil
		}
	}
	return time.Time{}, usererr.New("at is %q, which is not a time with a zone", text).Fix("Write one such as 2026-11-01T02:00:00Z")
}

// readHeader finds a dump's time, unless it was given. That stays zero if there is none.
func (b *backup) readHeader() error {
	written, err := snapshot.DumpTime(b.source.Dump)
	if err != nil {
		return err
	}
	if info, err := os.Stat(b.source.Dump); err == nil && !info.IsDir() {
		b.size = info.Size()
	}
	if !b.at.IsZero() {
		return nil
	}
	if b.at, b.latest = timeInName(filepath.Base(b.name)); b.at.IsZero() { // as in 2026-11-01/shop.sql
		b.at, b.latest = timeInName(filepath.Base(filepath.Dir(b.name)))
	}
	switch {
	case written.IsZero():
	case !b.at.IsZero() && written.After(b.latest.AddDate(0, 0, 1)): // a backup that was restored, and dumped again
		b.remark = "some were written over a day after the time in their names, and the names are believed."
	default:
		b.at, b.latest = written, written
	}
	return nil
}

var (
	namedTime = regexp.MustCompile(`(?:^|\D)((?:19|20)\d\d)[-_.]?(\d\d)[-_.]?(\d\d)` +
		`(?:[-T_. ]?(\d\d)[-:_.h]?(\d\d)(?:[-:_.m]?(\d\d))?(Z|[-_.]?UTC|\+\d\d(?::?\d\d)?|-\d\d:?\d\d)?)?(?:\D|$)`)
	namedSeconds = regexp.MustCompile(`(?:^|\D)(1\d{9})(?:\D|$)`)
)

// timeInName returns the first and the last moment that a name can mean. As in an archive's header, a time with no zone is this machine's.
func timeInName(name string) (earliest, latest time.Time) {
	if m := namedTime.FindStringSubmatch(name); m != nil {
		text := fmt.Sprintf("%s-%s-%s %s:%s:%s", m[1], m[2], m[3], cmp.Or(m[4], "00"), cmp.Or(m[5], "00"), cmp.Or(m[6], "00"))
		at, err := time.ParseInLocation(time.DateTime, text, zoneNamed(m[7]))
		switch {
		case err != nil:
		case m[4] == "":
			return at, at.AddDate(0, 0, 1).Add(-time.Second)
		default:
			return at, at
		}
	}
	if m := namedSeconds.FindStringSubmatch(name); m != nil {
		seconds, _ := strconv.ParseInt(m[1], 10, 64) // they are digits
		return time.Unix(seconds, 0), time.Unix(seconds, 0)
	}
	return time.Time{}, time.Time{}
}

func zoneNamed(text string) *time.Location {
	if text == "" {
		return time.Local
	}
	for _, layout := range []string{"-07:00", "-0700", "-07"} {
		if at, err := time.ParseInLocation(layout, text, time.UTC); err == nil {
			return at.Location()
		}
	}
	return time.UTC
}

// nextTo returns the backups that may be the last before a moment, or the first after one. With no moments it returns all.
func (s *Set) nextTo(moments []time.Time) []*backup {
	if moments == nil {
		return s.backups
	}
	var needed []*backup
	for i, b := range s.backups {
		if slices.ContainsFunc(moments, func(at time.Time) bool {
			newerIsAfter := i == 0 || s.backups[i-1].latest.After(at)
			olderIsBefore := i == len(s.backups)-1 || !s.backups[i+1].at.After(at)
			return newerIsAfter && olderIsBefore
		}) {
			needed = append(needed, b)
		}
	}
	return needed
}
