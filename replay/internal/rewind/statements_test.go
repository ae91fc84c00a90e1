package rewind

import (
	"testing"

	"github.com/replaydiff/replaydiff/replay/internal/config"
)

func TestSQL(t *testing.T) {
	sql := func(statements ...string) config.Rewind { return config.Rewind{SQL: queries(statements...)} }
	runScenarios(t, []scenario{
		{reason: "@case_id takes the type that each use needs", schema: plainTable, rows: `(1,"1 2024-01-10 @at")`,
			rewind: sql("update t set v = @case_id || ' ' || @at::date || ' @at' where id = @case_id;")},
		{reason: "it runs after changes, in order", schema: plainTable, audit: `('u', 1, '{"v": "a"}')`, rows: "(1,abc)",
			rewind: sql("update t set v = v || 'b'", "update t set v = v || 'c'")},
		{reason: "triggers are off", schema: plainTable + refuse + "create trigger r before delete on t execute function refuse()",
			rewind: sql("delete from t")},
		{reason: "a block has no plan", schema: plainTable, rewind: sql("do $$ begin delete from t; end $$")},
		{reason: "a mistake is found at the start", schema: plainTable, rewind: sql("update t set w = 1"), err: `column "w"`},
		{reason: "a failure on the case's rows is bad history", schema: plainTable, rewind: sql("update t set id = v::int"), err: ErrHistory.Error()},
	})
}
