// Replaydiff replays the cases that people handled through an AI agent, on a
// throwaway copy of the database, and shows what the agent would have done differently.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/replaydiff/replaydiff/internal/text"
)

// The exit statuses.
const (
	exitFound  = 1 // a gate or a check found something
	exitFailed = 2 // the job could not be done
)

// errFound ends a command that has already said what it found.
var errFound = errors.New("found something")

func main() { os.Exit(execute()) }

func execute() int {
	root := rootCommand()
	ctx, stop := watchSignals(timeToEnd(root, os.Args[1:]))
	defer stop()

	err := root.ExecuteContext(ctx)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errFound):
		return exitFound
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "replaydiff: interrupted")
	default:
		fmt.Fprintln(os.Stderr, "replaydiff:", text.Printable(err.Error()))
	}
	return exitFailed
}
