package agent

import (
	"errors"
	"flag"
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/replaydiff/replaydiff/internal/testenv/needs"
	"github.com/replaydiff/replaydiff/internal/testenv/netns"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/agent/sandbox"
)

// watch runs a command, and returns its output and the distinct targets by which it went round the taps.
func watch(t *testing.T, command ...string) (output, targets string) {
	t.Helper()
	var seen sync.Map
	cfg := project(t, command...)
	cfg.Network.Allow = []string{"crm.invalid:8443"}
	runner := mustNew(t, cfg).NewRunner()
	session, err := runner.Begin(Wires{
		Refused:  func(to netip.AddrPort) { seen.Store(to.String(), true) },
		Bypassed: func(target string) { seen.Store(target, true) },
	})
	if err != nil {
		t.Fatal(err)
	}
	exit, err := session.Deliver(t.Context(), ticket, ticket.At)
	session.Close()
	if err := errors.Join(err, runner.Close()); err != nil || runner.agent.unseen.Load() {
		t.Fatalf("the run failed, or a call was unseen: %v", err)
	}
	var all []string
	for target := range seen.Range {
		all = append(all, target.(string))
	}
	slices.Sort(all)
	return strings.TrimSpace(exit.Log), strings.Join(all, " ")
}

// serveNames answers every query, on loopback, with 127.0.0.9.
func serveNames(t *testing.T) {
	_ = os.WriteFile("/proc/sys/net/ipv4/ip_unprivileged_port_start", []byte("0"), 0) // this namespace's own; root has no need of it
	server, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 53), Port: 53})
	if err != nil {
		needs.Missing(t, "this test needs to listen on port 53: "+err.Error())
	}
	t.Cleanup(func() { server.Close() })
	go func() {
		for packet := make([]byte, 1500); ; {
			size, from, err := server.ReadFromUDP(packet)
			var m dnsmessage.Message
			if err != nil || m.Unpack(packet[:size]) != nil {
				return
			}
			header := dnsmessage.ResourceHeader{Name: m.Questions[0].Name, Class: dnsmessage.ClassINET}
			m.Response, m.Additionals = true, nil
			m.Answers = []dnsmessage.Resource{{Header: header, Body: &dnsmessage.AResource{A: [4]byte{127, 0, 0, 9}}}}
			reply, _ := m.Pack()
			_, _ = server.WriteToUDP(reply, from)
		}
	}()
}

func TestCallsThatGoRoundAreSeen(t *testing.T) {
	if err := errors.Join(sandbox.Available(), sandbox.Watchable()); err != nil {
		needs.Missing(t, err.Error())
	}
	needs.Program(t, "node")
	needs.Program(t, "python3")
	if !netns.Enter(t) {
		return
	}
	serveNames(t)
	const resolve = `const r = new dns.Resolver(); r.setServers(["127.0.0.53"]); r.resolve4(%q, (e, a) => console.log(e?.code ?? a[0]))`
	const query = `b"\0\1\1\0\0\1\0\0\0\0\0\0\3pay\7invalid\0\0\1\0\1"`
	python := func(code string) []string { return []string{"python3", "-c", "from socket import *\n" + code} }
	socket := t.TempDir() + "/.s.PGSQL.1"
	for _, test := range []struct {
		reason          string
		command         []string
		output, targets string
	}{
		{"the C library cannot reach its server", []string{"sh", "-c", "env -i getent ahosts pay.invalid; echo $?"}, "2", "pay.invalid"},
		{"Go has a resolver of its own", []string{"${REPLAYDIFF_BIN}", "-test.run=^TestLookUp$", "look up"}, "true", "pay.invalid"},
		{"a server that would answer is not asked", []string{"node", "-e", fmt.Sprintf(resolve, "PAY.invalid")}, "ECONNREFUSED", "pay.invalid"},
		{"an allowed host gets its server's answer", []string{"node", "-e", fmt.Sprintf(resolve, "crm.invalid")}, "127.0.0.9", ""},
		{"musl sends without connecting", python(`try: socket(type=SOCK_DGRAM).sendto(` + query + `, ("127.0.0.53", 53))
except OSError: print("refused")`), "refused", "pay.invalid"},
		{"no answer is waited for", python(`s = socket(type=SOCK_DGRAM); s.connect(("127.0.0.53", 53)); s.send(` + query + `)`), "", "pay.invalid"},
		{"a driver that lost PGHOST tries a socket", python(fmt.Sprintf(`socket(AF_UNIX).connect_ex(%q)`, socket)), "", socket},
		{"what runtimes do at start is no call", python(`import getpass; getpass.getuser(); getfqdn(); getfqdn("127.0.0.7")
getaddrinfo("localhost", 1); socket(type=SOCK_DGRAM).connect(("127.0.0.53", 53)); print("up")`), "up", ""},
	} {
		if output, targets := watch(t, test.command...); output != test.output || targets != test.targets {
			t.Errorf("%s: it printed %q, and %q was seen", test.reason, output, targets)
		}
	}
}

// TestLookUp is an agent of the test above.
func TestLookUp(t *testing.T) {
	if flag.Arg(0) != "look up" {
		t.Skip("it runs only as an agent")
	}
	_, err := (&net.Resolver{PreferGo: true}).LookupHost(t.Context(), "pay.invalid")
	fmt.Println(strings.Contains(fmt.Sprint(err), syscall.ECONNREFUSED.Error()))
	syscall.Exit(0) // before the test binary adds lines of its own
}

func TestWhichLookupsAreHarmless(t *testing.T) {
	names := newLocalNames("API.office.example", "nameserver ::1\nsearch svc.cluster.local cluster.local.\n", []string{"crm.cluster.local:80"})
	for name, want := range map[string]string{
		"api": "", "api.office.example": "", "api.cluster.local": "", "crm.cluster.local": "", "1.0.0.10.in-addr.arpa": "", "db.localhost": "",
		"api.stripe.com": "api.stripe.com", "api.stripe.com.svc.cluster.local": "api.stripe.com", "redis.office.example": "redis",
	} {
		if got, harmless := names.asked(name); harmless != (want == "") || !harmless && got != want {
			t.Errorf("%s: got %q, harmless %t", name, got, harmless)
		}
	}
}

func TestWithoutTheSandboxTheResultSaysWhatIsUnseen(t *testing.T) {
	for setting, want := range map[string]bool{"off": true, "auto": errors.Join(sandbox.Available(), sandbox.Watchable()) != nil} {
		cfg := project(t, "true")
		cfg.Agent.Sandbox = setting
		var recording recorder.Recording
		if err := mustNew(t, cfg).NewRunner().Finish(&recording, Exit{}); err != nil || slices.Contains(recording.Unjudged, unwatched) != want {
			t.Errorf("%s: got %+v, %v", setting, recording.Unjudged, err)
		}
	}
}
