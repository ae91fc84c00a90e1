package config

import (
	"fmt"
	"net"
)

// Network says what the agent may reach beside Postgres, Stripe, mail and the model.
type Network struct {
	// Allow lists host:port addresses that are real, and not recorded.
	Allow []string `yaml:"allow"`
	Stubs []Stub   `yaml:"stubs"`
}

// A Stub answers the HTTP requests that match, and records them.
type Stub struct {
	Name string `yaml:"name"`
	// Match is a method and an address, such as "POST hooks.slack.com/*".
	Match  string `yaml:"match"`
	Status int    `yaml:"status"`
	Body   string `yaml:"body"`
}

func (d *decoder) validateNetwork(n Network) {
	for i, address := range n.Allow {
		_, port, err := net.SplitHostPort(address)
		if err == nil {
			_, err = parseInt(port)
		}
		d.Require(err == nil, fmt.Sprintf("network.allow[%d]", i), "%q is not a host and a port.\nWrite it like localhost:7233", address)
	}
	for i, stub := range n.Stubs {
		path := fmt.Sprintf("network.stubs[%d]", i)
		d.Require(stub.Name != "", path+".name", "the stub has no name.\nGive it one: its calls are recorded as http.<name>")
		d.Require(stub.Match != "", path+".match", "the stub matches nothing.\nWrite match: \"POST hooks.slack.com/*\"")
		d.Require(stub.Status == 0 || stub.Status >= 200 && stub.Status <= 599, path+".status",
			"%d is not a reply's status.\nWrite one from 200 to 599", stub.Status)
	}
}
