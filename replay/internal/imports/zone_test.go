package imports

import (
	"strings"
	"testing"
)

func TestZoneInAHeader(t *testing.T) {
	const unchanged = "14:00" // 10:00 in New York's summer
	for label, want := range map[string]string{
		"At (GMT+01:00)": "09:00", "At UTC-5": "15:00", "At +0530": "04:30", "At (UTC−03:30)": "13:30", "At [gmt +2]": "08:00",
		"At (UTC+5.5)": "04:30", "At (UTC+5:45)": "04:15", "At (-08:00)": "18:00", "At (+1)": "09:00", "at_utc_minus_3": "13:00",
		"At (UTC±00:00)": "10:00", "At（GMT＋9）": "01:00", "At (GMT–7)": "17:00", "At (UTC+530)": "04:30", "At GMT+0100": "09:00",
		"At (UTC)": "10:00", "atUtc": "10:00", "UTC time": "10:00", "At (Etc/GMT+5)": "15:00", "At (GMT+01:00 Europe/Paris)": "08:00",
		"At (GMT+01:00) Amsterdam": "09:00 warned", "At (GMT-05:00) Eastern Time (US & Canada)": unchanged, "At (EST)": unchanged,
		"Due +1 day": unchanged, "Q1-2025": unchanged, "Outcome at": unchanged, "At (EUR/h)": unchanged,
		"At (UTC+25)": unchanged + " warned", "at_gmt_01_00": unchanged + " warned", "At (CET)": unchanged + " warned",
	} {
		got, warnings, err := read(settings{
			File: write(t, "t.csv", "id,"+label+"\n1,2025-07-01 10:00\n"), Timezone: "America/New_York", Types: map[string]string{label: "time"},
		})
		clock, warned := strings.CutSuffix(want, " warned")
		if err != nil || !strings.HasSuffix(got, "2025-07-01T"+clock+":00Z") || warned != (warnings != "") {
			t.Errorf("%s: got %q, %v and the warnings %q; want %s", label, got, err, warnings, want)
		}
	}
}
