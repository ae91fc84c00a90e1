package sandbox

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Landlock tells nobody what it refuses. So seccomp pauses each connect, and each sendto with an address, while we read
// that address, and then lets it go on to Landlock. A hostile program could get round this: see seccomp_unotify(2).

// A notice is the kernel's struct seccomp_notif.
type notice struct {
	id     uint64
	thread uint32
	_      uint32
	call   int32
	_      uint32
	_      uint64
	args   [6]uint64
}

func (n notice) socket() int32 { return int32(n.args[0]) }

// An answer is the kernel's struct seccomp_notif_resp. With nothing but an id, the call succeeds without being made.
type answer struct {
	id    uint64
	_     int64
	errno int32 // negative
	flags uint32
}

// A watcher sees the calls of one thread's children.
type watcher struct {
	rules      Rules
	ctx        context.Context
	diversions sync.WaitGroup
}

// Watchable says why refused connections cannot be reported, or returns nil once it has tried.
func Watchable() error {
	scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope") // absent without Yama
	if strings.ContainsAny(string(scope), "23") {
		return errors.New("kernel.yama.ptrace_scope is above 1")
	}
	return Confined(Rules{Refused: func(netip.AddrPort) {}}, func() error { return nil })
}

// watchThread tells the rules' functions of the calls of this thread's children, until stop is called.
// From then on, a child that is still alive cannot connect at all.
func watchThread(rules Rules) (stop func(), err error) {
	listener, err := pauseConnects()
	if err != nil {
		return nil, fmt.Errorf("seccomp cannot watch connections (%w)", err)
	}
	raw, err := listener.SyscallConn()
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	ctx, cancel := context.WithCancel(context.Background())
	w := &watcher{rules: rules, ctx: ctx}
	go func() {
		_ = raw.Read(func(fd uintptr) (done bool) { // fails at Close, which waits for this function
			for hasNotice(fd) {
				w.passOn(fd)
			}
			return false
		})
	}()
	return func() {
		listener.Close()
		cancel()
		w.diversions.Wait()
	}, nil
}

func pauseConnects() (*os.File, error) {
	const load, ifEqual = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
	const addressLength = 16 + 5*8 // the low half of sendto's last argument, in struct seccomp_data
	filter := []unix.SockFilter{
		{Code: load}, // the system call's number
		{Code: ifEqual, K: unix.SYS_CONNECT, Jt: 3},
		{Code: ifEqual, K: unix.SYS_SENDTO, Jf: 3},
		{Code: load, K: addressLength},
		{Code: ifEqual, K: 0, Jt: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_USER_NOTIF},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return nil, errno
	}
	err := unix.SetNonblock(int(fd), true) // so that Go's poller takes it
	return os.NewFile(fd, "seccomp"), err
}

// hasNotice comes before each receive, which would block whatever the file's mode.
func hasNotice(listener uintptr) bool {
	for {
		poll := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		if _, err := unix.Poll(poll, 0); !errors.Is(err, unix.EINTR) {
			return poll[0].Revents&unix.POLLIN != 0
		}
	}
}

func (w *watcher) passOn(listener uintptr) {
	var n notice
	if ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&n)) != 0 {
		return // the caller was killed, or will call again
	}
	reply := answer{id: n.id}
	if errno, settled := w.inspect(listener, n); settled {
		reply.errno = -int32(errno)
	} else {
		reply.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	}
	_ = ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&reply)) // fails if the caller was killed
}

// inspect reports a call. If it settles it, the call ends with errno and does not go on to the kernel.
func (w *watcher) inspect(listener uintptr, n notice) (errno unix.Errno, settled bool) {
	address, err := n.address()
	if errors.Is(err, unix.EPERM) {
		w.unseen()
	}
	if path, ok := socketPath(address); ok {
		return unix.ENOENT, w.hidesSocket(path)
	}
	switch to, ok := internetAddress(address); {
	case !ok:
	case n.isTCP():
		if !slices.Contains(w.rules.Ports, int(to.Port())) {
			w.rules.Refused(to)
		}
	case to.Port() != dnsPort || w.rules.Lookup == nil:
	case n.call == unix.SYS_SENDTO: // as musl asks
		query, _ := n.read(n.args[1], min(n.args[2], maxQuery)) // the kernel refuses a bad pointer
		return unix.ECONNREFUSED, !w.allowsQuery(query)
	default:
		if err = w.divert(listener, n, to); err != nil && !errors.Is(err, unix.ENOENT) && !errors.Is(err, unix.ESRCH) { // else it was killed
			w.unseen()
		}
		return 0, err == nil
	}
	return 0, false
}

func (w *watcher) unseen() {
	if w.rules.Unseen != nil {
		w.rules.Unseen()
	}
}

// nameServices look names up for other programs, out of our sight. Without them the C library asks a name server itself.
var nameServices = []string{"/var/run/nscd/socket", "/run/nscd/socket", "/run/systemd/resolve/io.systemd.Resolve"}

func (w *watcher) hidesSocket(path string) bool {
	if w.rules.Socket != nil {
		w.rules.Socket(path)
	}
	return w.rules.Lookup != nil && slices.Contains(nameServices, path)
}

func ioctl(fd, request uintptr, argument unsafe.Pointer) unix.Errno {
	for {
		if _, _, errno := unix.Syscall(unix.SYS_IOCTL, fd, request, uintptr(argument)); errno != unix.EINTR {
			return errno
		}
	}
}

// address reads the caller's struct sockaddr.
func (n notice) address() (raw [unix.SizeofSockaddrAny]byte, err error) {
	pointer, length := n.args[1], n.args[2]
	if n.call == unix.SYS_SENDTO {
		pointer, length = n.args[4], n.args[5]
	}
	read, err := n.read(pointer, min(length, uint64(len(raw))))
	copy(raw[:], read)
	return raw, err
}

func (n notice) read(pointer, length uint64) ([]byte, error) {
	data := make([]byte, length+1)
	local := unix.Iovec{Base: &data[0]}
	local.SetLen(int(length))
	size, err := unix.ProcessVMReadv(int(n.thread), []unix.Iovec{local}, []unix.RemoteIovec{{Base: uintptr(pointer), Len: int(length)}}, 0)
	return data[:max(size, 0)], err
}

func socketPath(raw [unix.SizeofSockaddrAny]byte) (string, bool) {
	return unix.ByteSliceToString(raw[2:]), binary.NativeEndian.Uint16(raw[:]) == unix.AF_UNIX
}

func internetAddress(raw [unix.SizeofSockaddrAny]byte) (netip.AddrPort, bool) {
	port := binary.BigEndian.Uint16(raw[2:])
	switch binary.NativeEndian.Uint16(raw[:]) {
	case unix.AF_INET:
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(raw[4:])), port), true
	case unix.AF_INET6:
		return netip.AddrPortFrom(netip.AddrFrom16([16]byte(raw[8:])).Unmap(), port), true
	}
	return netip.AddrPort{}, false
}

// isTCP is false for UDP, which resolvers connect only to learn a route.
func (n notice) isTCP() bool {
	var name [32]byte
	_, err := unix.Getxattr(fmt.Sprintf("/proc/%d/fd/%d", n.thread, n.socket()), "system.sockprotoname", name[:])
	return err == nil && strings.HasPrefix(string(name[:]), "TCP")
}
