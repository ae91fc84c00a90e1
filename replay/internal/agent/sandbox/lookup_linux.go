package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/net/dns/dnsmessage"
	"golang.org/x/sys/unix"
)

// With no network, a resolver fails when it connects to its name server, and never says what name it wanted.
// So its socket is swapped for one that leads to us. A query that is allowed is sent on from that same socket,
// and so is answered by the server that the resolver expects.

const (
	dnsPort  = 53
	maxQuery = 1500
	// queryWait ends the wait on a socket that was connected only to learn a route.
	queryWait = 30 * time.Second
)

// A newFile is the kernel's struct seccomp_notif_addfd.
type newFile struct {
	id                                 uint64
	flags, source, target, targetFlags uint32
}

// A diversion stands between a resolver and its name server.
type diversion struct {
	server netip.AddrPort
	// resolver is our copy of the child's socket, which is connected to inbox.
	resolver int
	inbox    *net.UDPConn
}

// divert does the child's connect in its place.
func (w *watcher) divert(listener uintptr, n notice, server netip.AddrPort) error {
	d, err := newDiversion(server, n.isNonblocking())
	if err != nil {
		return err
	}
	swap := newFile{n.id, unix.SECCOMP_ADDFD_FLAG_SETFD, uint32(d.resolver), uint32(n.socket()), unix.O_CLOEXEC}
	if errno := ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&swap)); errno != 0 {
		return errors.Join(errno, d.inbox.Close(), unix.Close(d.resolver))
	}
	w.diversions.Go(func() { d.serve(w.ctx, w.allowsQuery) })
	return nil
}

func newDiversion(server netip.AddrPort, nonblocking bool) (d diversion, err error) {
	// A socket keeps the local address of its first connect, so that must be one that reaches the server.
	local := net.IPv4(127, 0, 0, 1)
	if probe, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(server)); err == nil { // sends nothing
		local = probe.LocalAddr().(*net.UDPAddr).IP
		probe.Close()
	}
	d.server = server
	if d.inbox, err = net.ListenUDP("udp", &net.UDPAddr{IP: local}); err != nil {
		return d, err
	}
	family := unix.AF_INET6
	if local.To4() != nil {
		family = unix.AF_INET
	}
	if d.resolver, err = unix.Socket(family, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0); err != nil {
		return d, errors.Join(err, d.inbox.Close())
	}
	if err := errors.Join(unix.SetNonblock(d.resolver, nonblocking), d.connect(d.address())); err != nil {
		return d, errors.Join(err, d.inbox.Close(), unix.Close(d.resolver))
	}
	return d, nil
}

func (d diversion) address() netip.AddrPort { return d.inbox.LocalAddr().(*net.UDPAddr).AddrPort() }

func (d diversion) connect(to netip.AddrPort) error {
	if address := to.Addr().Unmap(); address.Is4() {
		return unix.Connect(d.resolver, &unix.SockaddrInet4{Addr: address.As4(), Port: int(to.Port())})
	}
	return unix.Connect(d.resolver, &unix.SockaddrInet6{Addr: to.Addr().As16(), Port: int(to.Port())})
}

func (d diversion) serve(ctx context.Context, allows func(query []byte) bool) {
	defer unix.Close(d.resolver)
	ctx, cancel := context.WithTimeout(ctx, queryWait)
	defer cancel()
	// An empty packet ends the loop only after the queries that were sent before it.
	defer context.AfterFunc(ctx, func() {
		_, _ = d.inbox.WriteToUDPAddrPort(nil, d.address())
		_ = d.inbox.SetReadDeadline(time.Now().Add(time.Second))
	})()
	defer d.inbox.Close()
	query := make([]byte, maxQuery)
	for {
		size, from, err := d.inbox.ReadFromUDPAddrPort(query)
		switch {
		case err != nil || size == 0:
			return
		case from.Addr() != d.address().Addr(): // from another machine
		case !allows(query[:size]) || d.connect(d.server) != nil:
			// A packet to a closed port makes the resolver's read fail at once, as if the server were down.
			_, _ = d.connect(d.address()), d.inbox.Close()
			_, _ = unix.Write(d.resolver, []byte{0})
			return
		default:
			_, _ = unix.Write(d.resolver, query[:size]) // the resolver asks again if this is lost
		}
	}
}

// allowsQuery lets through what is no query, since no name server will answer it.
func (w *watcher) allowsQuery(query []byte) bool {
	var parser dnsmessage.Parser
	if _, err := parser.Start(query); err != nil {
		return true
	}
	question, err := parser.Question()
	return err != nil || w.rules.Lookup(strings.ToLower(strings.TrimSuffix(question.Name.String(), ".")))
}

func (n notice) isNonblocking() bool {
	info, _ := os.ReadFile(fmt.Sprintf("/proc/%d/fdinfo/%d", n.thread, n.socket())) // the caller may have been killed
	_, rest, _ := strings.Cut(string(info), "flags:\t")
	octal, _, _ := strings.Cut(rest, "\n")
	flags, _ := strconv.ParseUint(octal, 8, 32)
	return flags&unix.O_NONBLOCK != 0
}
