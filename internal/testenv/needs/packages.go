package needs

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// findModules looks for the modules without importing them, which can take seconds.
const findModules = "import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))"

// PythonModules checks that an interpreter has the named modules.
func PythonModules(t testing.TB, python string, names ...string) {
	t.Helper()
	if exec.CommandContext(t.Context(), python, append([]string{"-c", findModules}, names...)...).Run() != nil {
		Missing(t, "this test needs a Python with "+strings.Join(names, ", ")+": name it in REPLAYDIFF_TEST_PYTHON")
	}
}

// NodeModules returns the repository's node_modules folder, if Node and the named packages are installed.
func NodeModules(t testing.TB, names ...string) string {
	t.Helper()
	Program(t, "node")
	modules := Repository(t, "node_modules")
	for _, name := range names {
		if _, err := os.Stat(filepath.Join(modules, name)); err != nil {
			Missing(t, "this test needs the package "+name+": run npm install at the top of the repository")
		}
	}
	return modules
}

// Repository joins a path to the top of the repository. It asks go, as a build with -trimpath does not know its source's place.
func Repository(t testing.TB, path ...string) string {
	t.Helper()
	list := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}")
	list.Dir = packageDir
	top, err := list.Output()
	if err != nil {
		t.Fatalf("find the repository: %v", err)
	}
	return filepath.Join(strings.TrimSpace(string(top)), filepath.Join(path...))
}

// packageDir is read before any test changes the working folder.
var packageDir, _ = os.Getwd()
