package fakeclock

import (
	"bufio"
	"debug/buildinfo"
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// launchers run some other program, which cannot be told from here.
var launchers = []string{"sh", "bash", "dash", "zsh", "env", "make", "just", "timeout", "nice", "docker", "cargo"}

// Doubt says why the program may keep the real time, or is empty if it will follow the library.
func Doubt(program string) string {
	program = interpreter(program)
	name := filepath.Base(program)
	if slices.Contains(launchers, name) {
		return name + " may start a Go or other static program, which ignores libfaketime"
	}
	if _, err := buildinfo.ReadFile(program); err == nil {
		return name + " is a Go program, which ignores libfaketime"
	}
	file, err := elf.Open(program)
	if err != nil {
		return name + " is not known to follow libfaketime"
	}
	defer file.Close()
	if !slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		return name + " is a static program, which ignores libfaketime"
	}
	return ""
}

// Hangs reports whether the program is linked to jemalloc, as Debian's Redis is. That reads the clock before the library is ready.
func Hangs(program string) bool {
	file, err := elf.Open(program)
	if err != nil {
		return false
	}
	defer file.Close()
	libraries, _ := file.ImportedLibraries() // a static program has none
	return slices.ContainsFunc(libraries, func(name string) bool { return strings.HasPrefix(name, "libjemalloc") })
}

// interpreter returns the program on a script's #! line, or else the program itself.
func interpreter(program string) string {
	file, err := os.Open(program)
	if err != nil {
		return program
	}
	defer file.Close()
	first, _, _ := bufio.NewReader(file).ReadLine()
	line, isScript := strings.CutPrefix(string(first), "#!")
	if !isScript {
		return program
	}
	for word := range strings.FieldsSeq(line) {
		if filepath.Base(word) != "env" && !strings.HasPrefix(word, "-") {
			if path, err := exec.LookPath(word); err == nil {
				return path
			}
			return word
		}
	}
	return program
}
