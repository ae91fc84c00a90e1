package workerdb

import (
	"testing"

	"github.com/replaydiff/replaydiff/recorder/tap"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
)

func unorderedReads(sql string) int {
	big := &catalog.Table{Relation: "big", Indexes: []catalog.Index{{Primary: true, Columns: []string{"id"}}}}
	db := &DB{template: &Template{unordered: []*catalog.Table{big}}}
	return len(db.UnorderedReads(tap.Statements{Types: map[string][]uint32{sql: nil}}))
}

func TestUnorderedReads(t *testing.T) {
	for sql, want := range map[string]int{
		"select * from big limit 1":                                                1,
		`select 1; SELECT * FROM public."big" FETCH FIRST ROW ONLY`:                1,
		"update big set n = 1 where id = (select id from big limit $1)":            1,
		"with free as (select * from big) select * from free limit 1":              1,
		"select rank() over (order by n) from big limit 1":                         1,
		"select * from big where id = 1 or n = 2 limit 1":                          1,
		"select * from big order by id limit 1":                                    0,
		`select * from big where "big"."id" = $1 limit 1`:                          0,
		"select exists (select from big limit 1)":                                  0,
		"select * from big where n = (select n from small limit 1)":                0,
		"select 'limit' from big; select * from small limit 1 -- unlike big limit": 0,
	} {
		if got := unorderedReads(sql); got != want {
			t.Errorf("%s: got %d, want %d", sql, got, want)
		}
	}
}

func FuzzUnorderedReads(f *testing.F) {
	f.Add(")) (select * from big where id = limit")
	f.Fuzz(func(t *testing.T, sql string) {
		if got := unorderedReads(sql); got > 1 {
			t.Errorf("one table is listed %d times", got)
		}
	})
}
