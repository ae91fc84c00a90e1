package sandbox

import (
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// The versions of Landlock that brought what is used here.
const (
	tcpVersion   = 4
	scopeVersion = 6
	unixVersion  = 9
)

// keptRights let a root agent use files and change user. The rest would let it read other processes, or forge packets.
const keptRights = 1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER | 1<<unix.CAP_SETGID | 1<<unix.CAP_SETUID

var version = sync.OnceValues(ll.LandlockGetABIVersion)

// hideSelf closes our /proc files. Landlock alone would not, since one of our threads is in the child's sandbox.
var hideSelf = sync.OnceValue(func() error { return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) })

// Available says why there can be no sandbox, or returns nil once it has tried one.
func Available() error {
	switch v, err := version(); {
	case err != nil:
		return fmt.Errorf("the kernel does not offer Landlock (%w)", err)
	case v < tcpVersion:
		return errors.New("it needs Linux 6.7 or newer")
	}
	return Confined(Rules{}, func() error { return nil })
}

// StopsUnixSockets reports whether the sockets of other programs are out of reach.
func StopsUnixSockets() bool {
	v, err := version()
	return err == nil && v >= unixVersion
}

// Confined runs f on a confined thread, so that the processes that f starts are confined. Goroutines that it starts are not.
func Confined(rules Rules, f func() error) error {
	result := make(chan error)
	go func() {
		runtime.LockOSThread() // never unlocked once confined, so the thread ends with the goroutine
		if unix.Gettid() == unix.Getpid() {
			// The main thread cannot end, and stands for the whole process. While it is held, the next try gets another.
			defer runtime.UnlockOSThread()
			result <- Confined(rules, f)
			return
		}
		result <- confineAndRun(rules, f)
	}()
	return <-result
}

func confineAndRun(rules Rules, f func() error) error {
	if err := confineThread(rules.Ports); err != nil {
		return fmt.Errorf("set up the sandbox: %w", err)
	}
	if rules.Refused == nil {
		return f()
	}
	stop, err := watchThread(rules)
	if err != nil {
		return err
	}
	defer stop()
	return f()
}

func confineThread(ports []int) error {
	config, rules := policy(ports)
	ruleset, flags, err := config.NewRulesetFD(rules...)
	if err != nil {
		return err
	}
	defer unix.Close(ruleset)
	if err := errors.Join(hideSelf(), unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), dropRights()); err != nil {
		return err
	}
	return ll.LandlockRestrictSelf(ruleset, flags)
}

func policy(ports []int) (landlock.Config, []landlock.Rule) {
	config := landlock.Config{HandledAccessNet: ll.AccessNetConnectTCP}
	var rules []landlock.Rule
	for _, port := range ports {
		rules = append(rules, landlock.ConnectTCP(uint16(port)))
	}
	if v, _ := version(); v >= scopeVersion {
		config.Scoped = ll.ScopeSignal | ll.ScopeAbstractUnixSocket
	}
	if StopsUnixSockets() {
		// Once any file access is handled, moving files between folders must be allowed in so many words.
		config.HandledAccessFS = ll.AccessFSResolveUnix | ll.AccessFSRefer
		rules = append(rules, landlock.PathAccess(ll.AccessFSRefer, "/"))
	}
	return config, rules
}

// dropRights lasts: under no_new_privs, starting a program does not give root its rights back.
func dropRights() error {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	kept := [2]unix.CapUserData{{Effective: sets[0].Effective & keptRights, Permitted: sets[0].Permitted & keptRights}}
	return unix.Capset(&header, &kept[0])
}
