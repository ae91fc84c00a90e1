package workerdb

import (
	"fmt"
	"strings"
	"testing"

	"github.com/replaydiff/replaydiff/internal/pgserver"
)

func TestWorkersFitTheDisk(t *testing.T) {
	for _, test := range []struct {
		reason         string
		free           pgserver.Bytes
		insist, shared bool
		want           string
	}{
		{reason: "eight copies of 11 GB and 1 GB to spare just fit", free: 89e9, insist: true, want: "8 <nil>"},
		{reason: "the default gives way", free: 40e9, want: "3 <nil>"},
		{reason: "a number that was asked for does not", free: 40e9, insist: true,
			want: "0 /tmp: the workers' copies of the database need 89.0 GB (8 × 11.0 GB, and 1.0 GB to spare), and 40.0 GB is free.\nUse --workers 3,"},
		{reason: "clones take little", free: 40e9, insist: true, shared: true, want: "8 <nil>"},
		{reason: "no room for one is an error", free: 500e6, want: "and 500 MB is free.\nFree some disk"},
	} {
		r := room{Disk: pgserver.Disk{Dir: "/tmp", Free: test.free}, template: 10e9, shared: test.shared}
		if got := fmt.Sprintln(r.fit(8, test.insist)); !strings.Contains(got, test.want) {
			t.Errorf("%s: got %q, want %q", test.reason, got, test.want)
		}
	}
}
