package config

import (
	"fmt"
	"net"
)

// Network says what the agent may reach beside Postgres and the services.
type Network struct {
	// Allow lists host:port addresses that are real, and not recorded.
	Allow []string `yaml:"allow"`
}

func (d *decoder) validateNetwork(n Network) {
	for i, address := range n.Allow {
		_, port, err := net.SplitHostPort(address)
		if err == nil {
			_, err = parseInt(port)
		}
		d.Require(err == nil, fmt.Sprintf("network.allow[%d]", i), "%q is not a host and a port.\nWrite it like localhost:7233", address)
	}
}
