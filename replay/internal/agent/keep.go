package agent

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
)

// A child may be started with next to no environment, as an MCP server on stdio is. It gets back the variables that lead
// it to the taps: from the preloads if its parent is Node or Python, and else from a stand-in for its runtime on the PATH.

// keptVariable holds, for the preloads, a JSON list of each kept variable's name, value and separator.
const keptVariable = "REPLAYDIFF_KEPT"

//go:embed keep.sh
var keepScript string

// keptName leaves out keys and DATABASE_URL: a child that is not handed those would lack them in production too.
var keptName = regexp.MustCompile(`(?i)^(REPLAYDIFF_|FAKETIME|NO_FAKE_|SSL_CERT_|NODE_|NPM_|PYTHONPATH$|LD_PRELOAD$)|_(PROXY|CA_BUNDLE)$`)

// runtimes get a stand-in.
var runtimes = strings.Fields("node npx npm pnpm yarn bun bunx deno python python3 uv uvx pipx poetry go curl")

func keptOf(variables map[string]string) map[string]string {
	maps.DeleteFunc(variables, func(name, _ string) bool { return !keptName.MatchString(name) })
	return variables
}

// withKeeping writes the stand-ins, and returns the environment that leads to them.
func (l launch) withKeeping() (map[string]string, error) {
	var kept [][3]string
	for _, name := range slices.Sorted(maps.Keys(l.kept)) {
		value := l.env[name] // agent.env has the last word
		if lists[name] != "" || value == "" && name == markVariable {
			value = l.kept[name]
		}
		kept = append(kept, [3]string{name, value, lists[name]})
	}
	encoded, _ := json.Marshal(kept) // only text
	env := merge(l.env, map[string]string{keptVariable: string(encoded)})
	found := l.runtimesOnPath()
	if len(found) == 0 {
		return env, nil
	}
	dir, err := l.writeStandIns(found, append(kept, [3]string{keptVariable, string(encoded)}))
	if err != nil {
		return nil, fmt.Errorf("write to the agent's temporary folder: %w", err)
	}
	env["PATH"] = dir + string(filepath.ListSeparator) + env["PATH"]
	return env, nil
}

// runtimesOnPath is needed because a stand-in for a program that is missing would make it look installed.
func (l launch) runtimesOnPath() []string {
	return slices.DeleteFunc(slices.Clone(runtimes), func(name string) bool {
		return !slices.ContainsFunc(filepath.SplitList(l.env["PATH"]), func(dir string) bool {
			if !filepath.IsAbs(dir) {
				dir = filepath.Join(l.dir, dir)
			}
			_, err := exec.LookPath(filepath.Join(dir, name))
			return err == nil
		})
	})
}

func (l launch) writeStandIns(names []string, kept [][3]string) (dir string, err error) {
	if dir, err = os.MkdirTemp(string(l.scratch), "replaydiff-path-"); err != nil {
		return "", err
	}
	quote := func(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
	var lines []string
	for _, variable := range kept {
		lines = append(lines, fmt.Sprint("keep ", variable[0], " ", quote(variable[1]), " ", quote(variable[2])))
	}
	script := filepath.Join(dir, names[0])
	// While another worker forks, its child would hold the script open for writing, and so it could not be run.
	syscall.ForkLock.RLock()
	err = os.WriteFile(script, []byte(strings.Replace(keepScript, "# KEPT", strings.Join(lines, "\n\t"), 1)), 0o700)
	syscall.ForkLock.RUnlock()
	for _, name := range names[1:] {
		err = errors.Join(err, os.Symlink(names[0], filepath.Join(dir, name)))
	}
	return dir, err
}
