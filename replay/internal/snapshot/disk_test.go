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
	for exclude, want := range map[string]string{"orders": "/tmp: the copy of the source needs 4 MB or more, and 1 MB is free.", "views": ""} {
		origin, err := Inspect(t.Context(), Source{URL: db.URL(), Exclude: []string{exclude}})
		if err != nil {
			t.Fatal(err)
		}
		if err := origin.checkDiskSpace(disk); (err == nil) != (want == "") || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("without %s: got %v, want %q", exclude, err, want)
		}
	}
}
