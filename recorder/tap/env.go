package tap

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/replaydiff/replaydiff/internal/conf"
	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
	"github.com/replaydiff/replaydiff/recorder/internal/pgproxy"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
)

const loopback = "127.0.0.1"

// EnvNames lists what [Trial.Env] sets whatever the config says.
func EnvNames() []string { return EnvNamesFor(Sections()) }

// EnvNamesFor is [EnvNames] for sections that have been read, which may add some.
func EnvNamesFor(sections []conf.Section) []string {
	names := slices.Collect(maps.Keys(ownEnv(pgproxy.Login{}, 0, &httpproxy.Redirect{}, "")))
	for _, s := range each[service.Service](sections) {
		names = append(names, s.EnvNames()...)
	}
	slices.Sort(names)
	return names
}

// ownEnv leads an agent to the two proxies.
func ownEnv(login pgproxy.Login, port int, redirect *httpproxy.Redirect, proxyURL string) map[string]string {
	env := redirect.Env(proxyURL)
	env["DATABASE_URL"] = fmt.Sprintf("postgresql://%s:%s@%s:%d/%s?sslmode=disable", login.User, login.Password, loopback, port, login.Database)
	env["PGHOST"], env["PGPORT"], env["PGDATABASE"] = loopback, strconv.Itoa(port), login.Database
	env["PGUSER"], env["PGPASSWORD"] = login.User, login.Password
	return env
}

// gatherAccess joins that of the proxies and of every endpoint.
func (a *actor) gatherAccess(login pgproxy.Login, redirect *httpproxy.Redirect) service.Access {
	address := func(port int) string { return fmt.Sprintf("%s:%d", loopback, port) }
	all := service.Access{
		Env:       ownEnv(login, a.postgres.Port(), redirect, a.web.URL()),
		Ports:     []int{a.postgres.Port()},
		Secrets:   map[string]string{"PGPASSWORD": login.Password},
		Addresses: map[string]string{"postgres": address(a.postgres.Port()), "gateway": address(a.web.Port())},
	}
	for _, endpoint := range a.endpoints {
		access := endpoint.Access()
		maps.Copy(all.Env, access.Env)
		maps.Copy(all.Secrets, access.Secrets)
		maps.Copy(all.Addresses, access.Addresses)
		all.Ports = append(all.Ports, access.Ports...)
	}
	all.Ports = append(all.Ports, a.web.Port())
	return all
}

// Env holds the variables that lead an agent to the taps. They are the same in each of a worker's trials.
func (t *Trial) Env() map[string]string { return maps.Clone(t.taps.access.Env) }

// Ports are the loopback ports on which the taps listen.
func (t *Trial) Ports() []int { return slices.Clone(t.taps.access.Ports) }
