package agent

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/recorder"
)

var unwatched = recorder.Unjudged{
	Reason: "unwatched",
	Message: "A call that went round replaydiff, such as one by a child process that lost its environment, would not have been seen. " +
		"Seeing it takes agent.sandbox on Linux 6.7 or newer, and processes that do not change user.",
}

// localNames know which lookups are no sign of a call.
type localNames struct {
	// harmless are this machine's names, which runtimes look up as they start, and the hosts in network.allow.
	harmless []string
	// domains are those that the resolver adds to a name.
	domains []string
}

func readLocalNames(allow []string) localNames {
	host, _ := os.Hostname()
	resolver, _ := os.ReadFile("/etc/resolv.conf") // without it, no domain is added
	return newLocalNames(host, string(resolver), allow)
}

func newLocalNames(host, resolver string, allow []string) localNames {
	host = strings.ToLower(host)
	short, domain, _ := strings.Cut(host, ".")
	names := localNames{harmless: []string{"localhost", "localhost.localdomain", host, short, short + ".local"}, domains: []string{domain}}
	for _, address := range allow {
		allowed, _, _ := net.SplitHostPort(strings.ToLower(address)) // the config has checked the form
		names.harmless = append(names.harmless, strings.TrimSuffix(allowed, "."))
	}
	for line := range strings.Lines(strings.ToLower(resolver)) {
		if words := strings.Fields(line); len(words) > 0 && (words[0] == "search" || words[0] == "domain") {
			names.domains = append(names.domains, words[1:]...)
		}
	}
	return names
}

// asked returns a name as the program gave it to the resolver, and whether looking it up is harmless.
func (l localNames) asked(name string) (shortest string, harmless bool) {
	shortest = name
	for _, domain := range append([]string{""}, l.domains...) {
		bare := strings.TrimSuffix(name, "."+strings.TrimSuffix(domain, "."))
		if slices.Contains(l.harmless, bare) || strings.HasSuffix(bare, ".localhost") || isReverseLookup(bare) {
			return bare, true
		}
		if len(bare) < len(shortest) {
			shortest = bare
		}
	}
	return shortest, false
}

func isReverseLookup(name string) bool {
	return strings.HasSuffix(name, ".in-addr.arpa") || strings.HasSuffix(name, ".ip6.arpa")
}

// A bypassWatch picks, from what the sandbox sees, the calls that go round the taps.
type bypassWatch struct {
	names   localNames
	program string
	report  func(target string)
}

func (b bypassWatch) lookup(name string) (allowed bool) {
	if name, allowed = b.names.asked(name); !allowed {
		b.report(name)
	}
	return allowed
}

// socket minds only Postgres and container engines: runtimes try many other sockets as they start.
func (b bypassWatch) socket(path string) {
	engines, name := []string{"docker", "podman"}, filepath.Base(path)
	startsContainer := slices.Contains(engines, strings.TrimSuffix(name, ".sock")) && !slices.Contains(engines, filepath.Base(b.program))
	if filepath.IsAbs(path) && (startsContainer || strings.HasPrefix(name, ".s.PGSQL.")) {
		b.report(path)
	}
}
