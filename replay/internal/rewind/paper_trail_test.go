package rewind

import (
	"testing"

	"github.com/replaydiff/replaydiff/replay/internal/config"
)

// The case is on 10 January. Row 1 was made on the 1st, and the versions of row 2 show how time passed.
func TestAVersionWithNoTimeOfItsOwn(t *testing.T) {
	const schema, warning = plainTable + "insert into t values (2, 'b')", "has no time of its own"
	update := func(day string) string { return `('` + day + `', 'update', 1, '{v: [then, today]}')` }
	other := func(day string) string { return `('` + day + `', 'update', 2, '{}')` }
	versions := func(rows string) config.Rewind {
		return config.Rewind{Changes: queries(`select ('2024-01-' || day)::date as at, row_number() over () as seq, 't' as table,
			op, item_id as key, old, true as pairs from (values ('01', 'create', 1, null), ` + rows + `) v (day, op, item_id, old)`)}
	}
	runScenarios(t, []scenario{
		{reason: "it follows a version from after the case", rewind: versions(other("11") + "," + update("01")),
			schema: schema, rows: "(1,then) (2,b)"},
		{reason: "it precedes one from before the case", rewind: versions(update("01") + "," + other("09")),
			schema: schema, rows: "(1,today) (2,b)"},
		{reason: "the case lies between its neighbours", rewind: versions(other("09") + "," + update("01") + "," + other("11")),
			schema: schema, rows: "(1,today) (2,b)", warning: warning},
		{reason: "nothing follows it", rewind: versions(update("01")), schema: schema, rows: "(1,today) (2,b)", warning: warning},
		{reason: "an old date that is not the row's last may be true, in an imported trail", rewind: versions(other("11") + "," + update("05")),
			schema: schema, rows: "(1,today) (2,b)", warning: warning},
		{reason: "versions in order have their own times", rewind: versions(update("05") + "," + other("11")),
			schema: schema, rows: "(1,today) (2,b)"},
	})
}
