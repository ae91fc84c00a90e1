package agent

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay/internal/config"
)

// findProgram looks for a bare name on the agent's PATH, and then, like any path, in the config's folder.
func (a *Agent) findProgram() (string, error) {
	name, err := config.Expand(a.cfg.Agent.Command[0], lookupIn(a.fixed))
	if err != nil {
		return "", usererr.New("the program's name holds a variable that is only set once a case starts").
			Fix("Name a fixed program, and pass the variable as an argument")
	}
	if name == "" {
		return "", usererr.New("the program's name is empty").Fix("Name it, as in command: [node, agent.js]")
	}
	bare := !strings.Contains(name, "/")
	if bare {
		for _, dir := range filepath.SplitList(a.searchPath()) {
			if path, err := exec.LookPath(a.absolute(filepath.Join(dir, name))); err == nil {
				return path, nil
			}
		}
	}

	path := a.absolute(name)
	info, err := os.Stat(path)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && strings.Contains(name, " "):
		return "", usererr.New("there is no program %q", name).Fix("Put commas between the command's words, as in [node, agent.js]")
	case missing && bare:
		return "", usererr.New("there is no program %q on PATH or in %s", name, a.cfg.Dir).Fix("Install it, or give its path")
	case missing:
		return "", usererr.New("there is no program at %s", path).Fix("Build it, or correct the path, which is relative to the config's folder")
	case err != nil:
		return "", usererr.New("%w", err).Fix("Check the path and its permissions")
	case info.IsDir():
		return "", usererr.New("%s is a folder", path).Fix("Name the program in it")
	}
	if _, err := exec.LookPath(path); err != nil {
		return "", usererr.New("%s is not executable", path).Fix("Run chmod +x on it, or put its interpreter first, as in [python3, agent.py]")
	}
	return path, nil
}

// searchPath is the PATH that the agent will have, unless that depends on the case.
func (a *Agent) searchPath() string {
	if path, err := config.Expand(a.cfg.Agent.Env["PATH"], lookupIn(a.fixed)); err == nil && path != "" {
		return path
	}
	return a.inherited["PATH"]
}

func (a *Agent) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(a.cfg.Dir, path)
}
