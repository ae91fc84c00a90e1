package app

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"
	"time"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay/internal/app/proc"
	"github.com/replaydiff/replaydiff/replay/internal/config"
)

// watchEvery is shorter than the life of any backend that serves a case.
const watchEvery = 25 * time.Millisecond

// WatchAllowed returns when ctx ends, or with an error once one of the run's own process groups listens on a port of network.allow.
// Every worker's agent would reach that one process, and cases would get each other's effects.
func WatchAllowed(ctx context.Context, cfg *config.Config, groups func() []int) error {
	var ports []int
	for _, address := range cfg.Network.Allow {
		_, digits, _ := net.SplitHostPort(address) // the config has checked the form
		port, _ := strconv.Atoi(digits)
		ports = append(ports, port)
	}
	for len(ports) > 0 {
		for _, port := range proc.Ports(groups()...) {
			if i := slices.Index(ports, port); i >= 0 {
				return usererr.New("a process of this run listens on port %d, so all workers would share it, and cases would get each other's effects", port).
					At(cfg.Place(fmt.Sprintf("network.allow[%d]", i))).
					Fix("Remove it here, and start that program under app, where each worker has its own: " +
						`app: {backend: {command: […], ready: tcp}}. The agent then finds it at ${APP_BACKEND_URL}`)
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(watchEvery):
		}
	}
	return nil
}
