package query

import (
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
)

func TestPlanIndexesWhatALargeTableIsSearchedBy(t *testing.T) {
	conn := pgtest.New(t, `
		create table large as select n as ticket, n as other from generate_series(1, 5000) n;
		create table small as select 1 as ticket;
		analyze`).Conn
	tables, err := catalog.Load(t.Context(), conn)
	if err != nil {
		t.Fatal(err)
	}
	written, err := Plan(t.Context(), conn, tables, "delete from small using large where small.ticket = large.ticket")
	if err != nil {
		t.Fatal(err)
	}
	if len(written) != 1 || written[0].Name() != "small" {
		t.Errorf("got the written tables %v, want small", written)
	}
	indexes := pgtest.Value[string](t, conn, "select string_agg(indexname, ' ') from pg_indexes where schemaname = 'public'")
	if indexes != "large_ticket_idx" {
		t.Errorf("got the indexes %s, want one on large.ticket", indexes)
	}
	if rows := pgtest.Value[int](t, conn, "select count(*) from small"); rows != 1 {
		t.Errorf("the statement was run: small has %d rows", rows)
	}
}
