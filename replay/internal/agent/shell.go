package agent

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
)

// Shell opens the user's shell in the agent's place, with the agent's variables, TERM,
// and REPLAYDIFF_INPUT naming a file that holds the case. It has no timeout and no log,
// and the status with which it exits is no problem.
func (s *Session) Shell(ctx context.Context, c recorder.Case, stdin io.Reader, stdout, stderr io.Writer) (Exit, error) {
	l, err := s.prepare(c, c.At)
	if err != nil {
		return Exit{}, err
	}
	if err := l.becomeShell(c); err != nil {
		return Exit{}, err
	}
	if l.env, err = l.withKeeping(); err != nil {
		return Exit{}, err
	}
	// It stays in our process group, which is the one that may read the terminal.
	cmd := l.command(ctx)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGHUP) } // a shell passes this on to its jobs
	cmd.WaitDelay = drainTime

	started := time.Now()
	err = l.onThread(func() error {
		if err := cmd.Start(); err != nil {
			return usererr.New("cannot open the shell: %w", err).Fix("Set SHELL to one that is installed")
		}
		_ = cmd.Wait() // only the status of the user's last command
		l.tidy(cmd)
		return ctx.Err()
	})
	return Exit{Millis: millisSince(started)}, err
}

// unsafeInPrompt matches whatever a shell might expand or run when it shows its prompt.
var unsafeInPrompt = text.LazyRegexp(`[^\pL\pN._:/@#-]`)

func (l *launch) becomeShell(c recorder.Case) error {
	input, err := encodeCase(c)
	if err != nil {
		return err
	}
	prompt := "(case " + unsafeInPrompt().ReplaceAllString(c.ID, "_") + ") $ "
	l.program, l.args = cmp.Or(os.Getenv("SHELL"), "/bin/sh"), nil
	l.env["PS1"], l.env[inputVariable] = prompt, l.scratch.input()
	if term, ok := os.LookupEnv("TERM"); ok {
		l.env["TERM"] = term
	}

	// The system's start-up files overwrite PS1, and these are read after them.
	home := l.scratch.home()
	files := map[string]string{
		l.scratch.input():                               string(input),
		filepath.Join(home, ".bashrc"):                  "PS1='" + prompt + "'\n",
		filepath.Join(home, ".zshrc"):                   "PS1='" + prompt + "'\n",
		filepath.Join(home, ".config/fish/config.fish"): "function fish_prompt; echo -n '" + prompt + "'; end\n",
	}
	for path, text := range files {
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
	}
	return err
}
