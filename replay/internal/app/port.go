package app

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
)

// The ports are below those that the system hands out by itself, so none is taken while its process is down.
const firstPort, portCount = 20_000, 12_000

// A port is claimed by holding the UDP port of the same number, which other workers and other runs then fail to get.
type port struct {
	number int
	claim  io.Closer
}

// claimPort avoids the ports of network.allow, which every worker's sandbox has open.
func claimPort(allowed []string) (_ port, err error) {
	for range 100 {
		number := firstPort + rand.IntN(portCount)
		suffix := fmt.Sprint(":", number)
		var claim io.Closer
		if claim, err = net.ListenPacket("udp", "127.0.0.1"+suffix); err != nil {
			continue
		}
		if !slices.ContainsFunc(allowed, func(address string) bool { return strings.HasSuffix(address, suffix) }) && !listens(number) {
			return port{number, claim}, nil
		}
		claim.Close()
	}
	return port{}, fmt.Errorf("find a free port for the application between %d and %d: %w", firstPort, firstPort+portCount, err)
}
