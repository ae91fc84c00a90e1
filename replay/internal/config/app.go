package config

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
)

// A Process is one program of the team's application. Command and Env are expanded for each worker.
type Process struct {
	Name    string
	Command []string `yaml:"command" expand:"later"`
	// Ready is a path that answers 2xx, "tcp", or empty for a process that needs no port.
	Ready string   `yaml:"ready"`
	Hosts []string `yaml:"hosts"`
	// Webhooks has the path that takes each service's events.
	Webhooks map[string]string `yaml:"webhooks"`
	// Reset is "restart", a request such as "POST /flush", or empty.
	Reset string            `yaml:"reset"`
	Env   map[string]string `yaml:"env" expand:"later"`
	Role  Role              `yaml:"role"`
}

// Key is the process's path in the config.
func (p Process) Key() string { return "app." + p.Name }

// Restarts reports whether the process is started afresh for each case.
func (p Process) Restarts() bool { return p.Reset == "restart" }

// ReadyByHTTP reports whether Ready is a path.
func (p Process) ReadyByHTTP() bool { return strings.HasPrefix(p.Ready, "/") }

// ResetRequest returns the request that resets the process, if one does.
func (p Process) ResetRequest() (method, path string, ok bool) {
	if match := resetForm.FindStringSubmatch(p.Reset); match != nil {
		return match[1], match[2], true
	}
	return "", "", false
}

// Variable is APP_ and the name, to which _URL and _PORT are added.
func (p Process) Variable() string {
	return "APP_" + strings.ToUpper(strings.ReplaceAll(p.Name, "-", "_"))
}

// HasGrants reports whether the role lists anything that it may use.
func (r Role) HasGrants() bool {
	return r.Select != nil || r.Insert != nil || r.Update != nil || r.Delete != nil || r.Execute != nil
}

var (
	processName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]{0,39}$`)
	hostName    = regexp.MustCompile(`^[A-Za-z0-9_]([A-Za-z0-9_.-]*[A-Za-z0-9])?$`)
	pathForm    = regexp.MustCompile(`^/[^\x00-\x20\x7f]*$`)
	resetForm   = regexp.MustCompile(`^([A-Z]+) +(/[^\x00-\x20\x7f]*)$`)
)

// processes lists the app section in the file's order.
func (d *decoder) processes(app map[string]Process) (list []Process) {
	for _, name := range d.order["app"] {
		p := app[name]
		if p.Name = name; p.Reset == "none" {
			p.Reset = ""
		}
		list = append(list, p)
	}
	return list
}

func (d *decoder) validateApp(processes []Process) {
	variables, hosts := map[string]string{}, map[string]string{}
	for _, p := range processes {
		key := p.Key()
		d.Require(processName.MatchString(p.Name) && p.Name != recorder.ActorAgent, key,
			"a process cannot have this name.\nUse up to 40 letters, digits, _ and -, start with a letter, and leave \"agent\" to the agent")
		d.Require(variables[p.Variable()] == "", key, "%s_URL would be that of %s too.\nRename one", p.Variable(), variables[p.Variable()])
		variables[p.Variable()] = key
		for _, host := range p.Hosts {
			host = strings.ToLower(host)
			d.Require(hostName.MatchString(host), key+".hosts", "%q is not a host's name.\nWrite it with no scheme, port or path", host)
			d.Require(host != "localhost" && !strings.HasPrefix(host, "127."), key+".hosts",
				"%s is this machine, where each worker has other ports.\nGive the caller ${%s_URL} instead", host, p.Variable())
			d.Require(host != "api.stripe.com", key+".hosts", "replaydiff serves %s itself.\nRemove it", host)
			d.Require(hosts[host] == "", key+".hosts", "%s already leads to %s.\nList it once", host, hosts[host])
			hosts[host] = key
		}
		d.validateProcess(p)
	}
}

func (d *decoder) validateProcess(p Process) {
	key := p.Key()
	d.Require(len(p.Command) > 0, key+".command", "there is nothing to run.\nName its program and arguments, as in command: [node, server.js]")
	d.Require(p.Ready == "" || p.Ready == "tcp" || pathForm.MatchString(p.Ready), key+".ready",
		"%q is neither a path nor tcp.\nWrite a path that answers 2xx, such as /health, or tcp", p.Ready)
	_, _, byRequest := p.ResetRequest()
	d.Require(p.Reset == "" || p.Restarts() || byRequest, key+".reset",
		"%q is no way to reset.\nWrite restart, or a request such as POST /flush", p.Reset)
	d.Require(p.Ready != "" || !byRequest && len(p.Hosts)+len(p.Webhooks) == 0, key+".ready",
		"the process takes requests, but nothing says when it is ready for them.\nAdd ready: with a path such as /health, or tcp")
	senders := slices.Sorted(maps.Keys(tap.WebhookSenders()))
	for _, service := range slices.Sorted(maps.Keys(p.Webhooks)) {
		at := key + ".webhooks." + service
		d.Require(slices.Contains(senders, service), at, "%q sends no webhooks here.\nWrite one of: %s", service, strings.Join(senders, ", "))
		d.Require(pathForm.MatchString(p.Webhooks[service]), at, "%q is not a path.\nWrite one such as /webhooks/stripe", p.Webhooks[service])
	}
	_, ownPort := p.Env["PORT"]
	d.Require(!ownPort || p.Env["PORT"] == "${PORT}", key+".env.PORT",
		"every worker's process would have this one port.\nRemove it: each is given a PORT")
	d.validateEnv(key+".env", p.Env)
	d.validateRole(key+".role", p.Role)
}
