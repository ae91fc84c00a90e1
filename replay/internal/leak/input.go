package leak

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/history"
	"github.com/replaydiff/replaydiff/replay/internal/query"
)

// laterMessage is rule 3. A difference of less than a second is rounding.
func (l *Check) laterMessage(ctx context.Context, conn *pgx.Conn, c *history.Case) ([]recorder.Problem, error) {
	for _, m := range messagesIn(c.Input) {
		at, err := readTime(ctx, conn, m.time, l.inputZone())
		if err != nil {
			return nil, fmt.Errorf("check the input for leaks: %w", err)
		}
		if at.Sub(c.At) >= time.Second {
			return []recorder.Problem{{Code: recorder.Leak, Subject: strings.TrimSuffix("input."+m.column, "."), Message: fmt.Sprintf(
				"The agent could read the person's answer: the message in %s is dated %s, after the case began at %s. "+
					"Let cases.query leave out the messages that are later than at.",
				m.path, at.UTC().Format(time.RFC3339), c.At.Format(time.RFC3339))}}, nil
		}
	}
	return nil, nil
}

// inputZone is that of the import that the cases come from. It is empty for the source's.
func (l *Check) inputZone() string {
	for _, name := range slices.Sorted(maps.Keys(l.config.Imports)) {
		if zone := l.config.Imports[name].Timezone; zone != "" && strings.Contains(l.config.Cases.Query.SQL, "imports."+name) {
			return zone
		}
	}
	return ""
}

var (
	dayAndMonth = text.LazyRegexp(`^(\d\d?)[-/.](\d\d?)[-/.](\d{4})\b`)
	hasYear     = text.LazyRegexp(`\d{4}`)
	// ornament is what mail and JavaScript add, and Postgres refuses or misreads: "GMT+0100 (CET)", "1st".
	ornament = text.LazyRegexp(`\s*[(\[].*|(?:GMT|UTC)([+-])|(\d)(?:st|nd|rd|th)\b`)
)

// readTime gives the earliest moment that some text can mean, or the zero time. Postgres reads the rarer spellings.
func readTime(ctx context.Context, conn *pgx.Conn, spelling, zone string) (earliest time.Time, err error) {
	if at, err := time.Parse(time.RFC3339, spelling); err == nil {
		return at, nil
	}
	if number, err := strconv.ParseFloat(spelling, 64); err == nil && number > 1e8 && number < 1e20 {
		for number > 1e11 { // milliseconds, or finer
			number /= 1000
		}
		return time.UnixMilli(int64(number * 1000)), nil
	}
	if len(spelling) > 100 || !hasYear().MatchString(spelling) {
		return time.Time{}, nil
	}
	spelling = ornament().ReplaceAllString(strings.TrimSpace(spelling), "$1$2")
	for _, reading := range slices.Compact([]string{
		dayAndMonth().ReplaceAllString(spelling, "$3-$1-$2"), dayAndMonth().ReplaceAllString(spelling, "$3-$2-$1"),
	}) {
		var at time.Time
		var batch pgx.Batch
		batch.Queue("select set_config('timezone', coalesce(nullif($1, ''), current_setting('timezone')), true)", zone)
		batch.Queue("select $1::text::timestamptz", reading).QueryRow(func(row pgx.Row) error { return row.Scan(&at) })
		switch err := conn.SendBatch(ctx, &batch).Close(); {
		case query.Refusal(err) != nil: // it is no time
		case err != nil:
			return time.Time{}, err
		case earliest.IsZero() || at.Before(earliest):
			earliest = at
		}
	}
	return earliest, nil
}
