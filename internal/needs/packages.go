package needs

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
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
	_, here, _, _ := runtime.Caller(0)
	modules := filepath.Join(filepath.Dir(here), "..", "..", "node_modules")
	for _, name := range names {
		if _, err := os.Stat(filepath.Join(modules, name)); err != nil {
			Missing(t, "this test needs the package "+name+": run npm install at the top of the repository")
		}
	}
	return modules
}
