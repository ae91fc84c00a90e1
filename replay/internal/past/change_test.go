package past

import (
	"testing"
	"time"
)

func TestBetween(t *testing.T) {
	earlier := Moment{time.Date(2026, 5, 3, 2, 0, 0, 0, time.UTC), "backup"}
	for want, later := range map[string]Moment{
		"between the backups of 3 and 10 May":                  {earlier.At.AddDate(0, 0, 7), "backup"},
		"between the backups of 3 May and 3 June":              {earlier.At.AddDate(0, 1, 0), "backup"},
		"between the backups of 3 May 2026 and 3 May 2027":     {earlier.At.AddDate(1, 0, 0), "backup"},
		"between the backups of 3 May 02:00 and 3 May 03:00":   {earlier.At.Add(time.Hour), "backup"},
		"between the backup of 3 May and the source of 10 May": {earlier.At.AddDate(0, 0, 7), "source"},
	} {
		if got := between(earlier, later, time.UTC); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
