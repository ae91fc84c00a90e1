package backups

import (
	"fmt"
	"testing"
	"time"
)

func TestTimeInName(t *testing.T) {
	const local, utc = "2026-11-01 02:30:00", "2026-11-01T02:30:00Z"
	at := func(text string) time.Time {
		moment, err := time.Parse(time.RFC3339, text)
		if err != nil {
			moment, _ = time.ParseInLocation(time.DateTime, text, time.Local)
		}
		return moment
	}
	for name, want := range map[string][2]string{
		"shop-2026-11-01T02:30:00Z.dump":    {utc, utc},
		"shop_20261101T0230Z.sql.gz":        {utc, utc},
		"2026-11-01_03-30-00+01:00.sql":     {utc, utc},
		"db1-2026-10-31T21:30:00-0500.dump": {utc, utc},
		"shop-1793500200.dump":              {utc, utc},
		"shop-20261101023000.sql":           {local, local},
		"shop-2026-11-01-02h30m.sql":        {local, local},
		"pg15-2026.11.01.sql":               {"2026-11-01 00:00:00", "2026-11-01 23:59:59"},
		"shop-01-11-2026.sql":               {}, // the day and the month could be either
		"shop-2026-13-01.sql":               {},
		"latest.dump":                       {},
	} {
		if earliest, latest := timeInName(name); !earliest.Equal(at(want[0])) || !latest.Equal(at(want[1])) {
			t.Errorf("%s: got %s to %s, want %q", name, earliest, latest, want)
		}
	}
}

func FuzzTimeInName(f *testing.F) {
	f.Add("shop-2026-11-01T02:30:00+01:00.dump")
	f.Fuzz(func(t *testing.T, name string) {
		if earliest, latest := timeInName(name); latest.Before(earliest) || latest.Sub(earliest) > 25*time.Hour {
			t.Errorf("got %s to %s", earliest, latest)
		}
	})
}

func TestOnlyTheBackupsNextToACaseAreNeeded(t *testing.T) {
	day := func(n int) time.Time { return time.Date(2026, 5, n, 0, 0, 0, 0, time.UTC) }
	exact, vague := &Set{}, &Set{}
	for n := 9; n > 0; n -= 2 {
		exact.backups = append(exact.backups, &backup{name: fmt.Sprint(n), at: day(n), latest: day(n)})
		vague.backups = append(vague.backups, &backup{name: fmt.Sprint(n), at: day(n), latest: day(n + 1)})
	}
	for _, test := range []struct {
		reason string
		set    *Set
		at     time.Time
		want   string
	}{
		{"one on either side", exact, day(4), "53"},
		{"after the newest, the source is the other", exact, day(10), "9"},
		{"before the oldest", exact, day(0), "1"},
		{"a backup of the case's own day may be on either side", vague, day(5).Add(time.Hour), "753"},
	} {
		got := ""
		for _, b := range test.set.nextTo([]time.Time{test.at}) {
			got += b.name
		}
		if got != test.want {
			t.Errorf("%s: got the days %s, want %s", test.reason, got, test.want)
		}
	}
}
