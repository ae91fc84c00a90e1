// Package review serves a run's report on loopback, and saves what is decided there to a baseline file.
package review

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/reports"
)

// lastSave is how long a save that is under way may hold up the end.
const lastSave = 5 * time.Second

// Options say where a review is served and saved.
type Options struct {
	// Baseline is the path of the baseline file. The first decision makes it if need be.
	Baseline string
	// Author signs the decisions.
	Author string
	// Port is a port of 127.0.0.1. Zero takes a free one, and if it can the one that this review had before.
	Port int
}

// A Server is the review of one run.
type Server struct {
	listener net.Listener
	token    string
	author   string
	// keepCurrent is [keepReportsCurrent] for this run and baseline.
	keepCurrent func(context.Context)

	// reloading guards the run and its file.
	reloading sync.RWMutex
	run       *reports.Run
	file      *file
}

// Listen reads the run and the baseline, and opens the port. [Server.Serve] closes it.
func Listen(run *reports.Run, options Options) (*Server, error) {
	file, err := openFile(options.Baseline, run)
	if err != nil {
		return nil, err
	}
	rendered, _ := os.ReadFile(options.Baseline) // there may be none yet
	if err := run.UseBaseline(options.Baseline); err != nil {
		return nil, err
	}
	listener, err := listen(options.Port, run.Dir, options.Baseline)
	if err != nil {
		return nil, usererr.New("serve the review: %w", err).Fix("Choose another port, or none")
	}
	keepCurrent := func(ctx context.Context) { keepReportsCurrent(ctx, run.Dir, options.Baseline, rendered) }
	return &Server{listener: listener, token: rand.Text(), author: options.Author, keepCurrent: keepCurrent, run: run, file: file}, nil
}

// URL is the address to open. Whoever has it, on this machine, can read the run and change the baseline.
func (s *Server) URL() string {
	return fmt.Sprintf("http://%s/?token=%s", s.listener.Addr(), s.token)
}

// Serve answers until ctx ends, and then returns nil.
func (s *Server) Serve(ctx context.Context) error {
	var keeping sync.WaitGroup
	defer keeping.Wait()
	serving, served := context.WithCancel(context.WithoutCancel(ctx)) // it ends after the last save
	defer served()
	keeping.Go(func() { s.keepCurrent(serving) })

	server := &http.Server{Handler: s.handler(), ReadHeaderTimeout: time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	patience, stop := context.WithTimeout(context.WithoutCancel(ctx), lastSave)
	defer stop()
	if err := server.Shutdown(patience); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}
