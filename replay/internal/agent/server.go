package agent

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"
)

// A server is one process of a served agent.
type server struct {
	port   string
	client *http.Client
	stop   context.CancelFunc
	// done is closed when the process is dead, and ended says how it came to be.
	done  chan struct{}
	ended error
	// retired is set by kill. A server that died without it has yet to be reported.
	retired atomic.Bool
	group   atomic.Int64
}

// startServer does not wait for the process to listen.
func (r *Runner) startServer(wires Wires, now time.Time) (_ *server, err error) {
	port := r.port
	if port == 0 {
		if port, err = freePort(); err != nil {
			return nil, fmt.Errorf("find a port for the agent: %w", err)
		}
	}
	l, err := r.agent.prepare(wires, r.folder, now, map[string]string{portVariable: strconv.Itoa(port)})
	if err != nil {
		return nil, err
	}
	l.rules.Ports = append(l.rules.Ports, port)
	ctx, stop := context.WithCancel(context.Background())
	s := &server{port: strconv.Itoa(port), stop: stop, done: make(chan struct{})}
	l.started = func(group int) { s.group.Store(int64(group)) }
	s.client = &http.Client{
		// A kept connection could be closed by the agent just as a case is sent.
		Transport:     &http.Transport{DisableKeepAlives: true, DialContext: s.dial},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	go func() {
		defer close(s.done)
		_, s.ended = l.run(ctx, nil, r.output)
	}()
	return s, nil
}

func freePort() (int, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

var errDead = errors.New("the agent has ended")

// dial waits until the agent listens. One that asks for localhost may get either loopback address.
func (s *server) dial(ctx context.Context, network, _ string) (net.Conn, error) {
	for {
		for _, host := range []string{"127.0.0.1", "::1"} {
			if conn, err := new(net.Dialer).DialContext(ctx, network, net.JoinHostPort(host, s.port)); err == nil {
				return conn, nil
			}
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-s.done:
			return nil, errDead
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func (s *server) dead() bool {
	select {
	case <-s.done:
		return true
	default:
		return false
	}
}

func (s *server) kill() {
	s.retired.Store(true)
	s.stop()
	<-s.done
}
