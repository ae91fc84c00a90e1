package sandbox

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Landlock tells nobody what it refuses. So seccomp pauses each connect while we read its address, and then lets it
// go on to Landlock. This only observes: see seccomp_unotify(2) for why it could not enforce.

// A notice is the kernel's struct seccomp_notif.
type notice struct {
	id     uint64
	thread uint32
	_      [3]uint32
	_      uint64
	// The arguments of connect.
	socket, address, length uint64
	_                       [3]uint64
}

// An answer is the kernel's struct seccomp_notif_resp.
type answer struct {
	id    uint64
	_     [3]uint32
	flags uint32
}

// Watchable says why refused connections cannot be reported, or returns nil once it has tried.
func Watchable() error {
	scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope") // absent without Yama
	if strings.ContainsAny(string(scope), "23") {
		return errors.New("kernel.yama.ptrace_scope is above 1")
	}
	return Confined(Rules{Refused: func(netip.AddrPort) {}}, func() error { return nil })
}

// watchThread calls seen before each TCP connect of this thread's children, until stop is called.
// From then on, a child that is still alive cannot connect at all.
func watchThread(seen func(netip.AddrPort)) (stop func(), err error) {
	listener, err := pauseConnects()
	if err != nil {
		return nil, fmt.Errorf("seccomp cannot watch connections (%w)", err)
	}
	raw, err := listener.SyscallConn()
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	go func() {
		_ = raw.Read(func(fd uintptr) (done bool) { // fails at Close, which waits for this function
			for hasNotice(fd) {
				passOn(fd, seen)
			}
			return false
		})
	}()
	return func() { listener.Close() }, nil
}

func pauseConnects() (*os.File, error) {
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}, // the system call's number
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_CONNECT, Jf: 1},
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

func passOn(listener uintptr, seen func(netip.AddrPort)) {
	var n notice
	if ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&n)) != 0 {
		return // the caller was killed, or will call again
	}
	if to, ok := n.destination(); ok && n.isTCP() {
		seen(to)
	}
	reply := answer{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
	_ = ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&reply)) // fails if the caller was killed
}

func ioctl(fd, request uintptr, argument unsafe.Pointer) unix.Errno {
	for {
		if _, _, errno := unix.Syscall(unix.SYS_IOCTL, fd, request, uintptr(argument)); errno != unix.EINTR {
			return errno
		}
	}
}

// destination reads the caller's struct sockaddr_in or sockaddr_in6.
func (n notice) destination() (netip.AddrPort, bool) {
	var raw [unix.SizeofSockaddrInet6]byte
	size := int(min(n.length, uint64(len(raw))))
	local := unix.Iovec{Base: &raw[0]}
	local.SetLen(size)
	if _, err := unix.ProcessVMReadv(int(n.thread), []unix.Iovec{local}, []unix.RemoteIovec{{Base: uintptr(n.address), Len: size}}, 0); err != nil {
		return netip.AddrPort{}, false
	}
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
	_, err := unix.Getxattr(fmt.Sprintf("/proc/%d/fd/%d", n.thread, int32(n.socket)), "system.sockprotoname", name[:])
	return err == nil && strings.HasPrefix(string(name[:]), "TCP")
}
