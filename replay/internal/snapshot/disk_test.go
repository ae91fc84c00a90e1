package snapshot

import (
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
)

func TestSourceLargerThanTheFreeDiskIsRefused(t *testing.T) {
	db := pgtest.New(t, "create table orders (id int); create table views as select repeat('x', 1000) from generate_series(1, 3500)")
	disk := pgserver.Disk{Dir: "/tmp", Free: 1e6}
	tables, err := listTables(t.Context(), db.Conn)
	must(t, err)
	must(t, measure(t.Context(), db.Conn, tables))
	for exclude, want := range map[string]string{"orders": "/tmp: the copy of the source needs 4 MB or more, and 1 MB is free.", "views": ""} {
		for _, table := range tables {
			table.unreached = table.Name == exclude
		}
		if err := checkDiskSpace(leastSize(tables), disk); (err == nil) != (want == "") || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("without %s: got %v, want %q", exclude, err, want)
		}
	}
}
