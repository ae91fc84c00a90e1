package projecttest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/replaydiff/replaydiff/internal/testenv/pgtest"
	"github.com/replaydiff/replaydiff/recorder"
)

const (
	// agentArgument looks like a flag, so that a binary that lacks Main stops instead of running its tests again.
	agentArgument = "-projecttest-agent"
	sqlAgent      = "projecttest-sql"
)

// A Case is what an agent is given.
type Case struct {
	ID    string
	At    time.Time
	Input recorder.Fields
	// Args are those that [Go] was given after the agent's name.
	Args []string
}

// Agents are agents by name. Each runs in a process of its own: what it prints
// is the result's Log, and an error makes it exit with status 1.
type Agents map[string]func(ctx context.Context, c Case) error

// Main is the whole of TestMain for a package that uses [Go] or [SQL].
func Main(m *testing.M, agents Agents) {
	if len(os.Args) < 3 || os.Args[1] != agentArgument {
		os.Exit(pgtest.Quick{M: m}.Run())
	}
	// Under -cover, os.Exit would add a warning to the agent's log.
	if err := act(agents, os.Args[2], os.Args[3:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		syscall.Exit(1)
	}
	syscall.Exit(0)
}

func act(agents Agents, name string, args []string) error {
	agent := agents[name]
	if name == sqlAgent {
		agent = runSQL
	}
	if agent == nil {
		return fmt.Errorf("TestMain names no agent %q", name)
	}
	c := Case{Args: args}
	if err := json.NewDecoder(os.Stdin).Decode(&c); err != nil {
		return fmt.Errorf("read the case: %w", err)
	}
	return agent(context.Background(), c)
}

// Go is the command that starts the test binary as one of the agents given to [Main].
func Go(name string, args ...string) []string {
	return append([]string{"${REPLAYDIFF_BIN}", agentArgument, name}, literal(args)...)
}

// Sh is the command that runs a shell script. The case is on its standard input, and psql needs no arguments.
func Sh(script string) []string { return literal([]string{"sh", "-ec", script}) }

// SQL is the command of an agent that runs the scripts, and then the one in the
// case's input field "sql", if there is one. It prints rows as psql -At does. A
// script that fails prints "ERROR " and the SQLSTATE, and the agent goes on.
// The case's id is in current_setting('test.case_id').
func SQL(scripts ...string) []string { return Go(sqlAgent, scripts...) }

// literal keeps the config from reading ${NAME} as a variable.
func literal(words []string) []string {
	escaped := make([]string, len(words))
	for i, word := range words {
		escaped[i] = strings.ReplaceAll(word, "${", "$${")
	}
	return escaped
}

// Connect logs an agent in to the rewound copy.
func (c Case) Connect(ctx context.Context) (*pgx.Conn, error) {
	return pgx.Connect(ctx, os.Getenv("DATABASE_URL"))
}

func runSQL(ctx context.Context, c Case) error {
	conn, err := c.Connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, "select set_config('test.case_id', $1, false)", c.ID); err != nil {
		return err
	}
	scripts := c.Args
	if own, ok := c.Input["sql"].(string); ok {
		scripts = append(scripts, own)
	}
	for _, script := range scripts {
		results, err := conn.PgConn().Exec(ctx, script).ReadAll()
		for _, result := range results {
			for _, row := range result.Rows {
				fmt.Printf("%s\n", bytes.Join(row, []byte("|")))
			}
		}
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
			fmt.Println("ERROR", refusal.Code)
		} else if err != nil {
			return err
		}
	}
	return nil
}
