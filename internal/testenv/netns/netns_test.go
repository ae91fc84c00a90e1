package netns_test

import (
	"net"
	"testing"

	"github.com/replaydiff/replaydiff/internal/testenv/netns"
	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
)

func TestOnlyLoopbackIsUpAndPostgresRuns(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	addresses, err := net.InterfaceAddrs()
	if err != nil {
		t.Fatal(err)
	}
	for _, address := range addresses {
		if !address.(*net.IPNet).IP.IsLoopback() {
			t.Errorf("the namespace has %s", address)
		}
	}
	if got := pgtest.Value[int](t, pgtest.New(t).Conn, "select 1 + 1"); got != 2 {
		t.Errorf("got %d", got)
	}
}
