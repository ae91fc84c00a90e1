package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/replaydiff/replaydiff/internal/pgserver"
)

// After SIGTERM a command has usualTime to end by itself, or record recordTime. Then cleanUpTime is spent on what it leaves.
const (
	usualTime   = 3500 * time.Millisecond
	recordTime  = 28 * time.Second
	cleanUpTime = time.Second
)

var removeTempFiles atomic.Pointer[func()]

func timeToEnd(root *cobra.Command, args []string) time.Duration {
	if cmd, _, err := root.Find(args); err == nil && cmd.Name() == "record" {
		return recordTime
	}
	return usualTime
}

// watchSignals returns a context that a signal cancels. A second signal ends the program at once. Judging and
// rendering do not look at the context, so SIGTERM, which has nobody behind it to send a second, also sets a deadline.
func watchSignals(allowed time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		defer cancel()
		defer signal.Stop(signals)
		select {
		case <-ctx.Done():
		case got := <-signals:
			if got != os.Interrupt {
				time.AfterFunc(allowed, abandon)
			}
		}
	}()
	return ctx, cancel
}

// abandon ends the program in the middle of its work. A run's folder is safe from that, as from a kill.
func abandon() {
	time.AfterFunc(cleanUpTime, func() { os.Exit(exitFailed) })
	pgserver.StopAll()
	if remove := removeTempFiles.Load(); remove != nil {
		(*remove)()
	}
	fmt.Fprintln(os.Stderr, "replaydiff: interrupted")
	os.Exit(exitFailed)
}
