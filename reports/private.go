package reports

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Run folders hold customer data.
const (
	privateFolder fs.FileMode = 0o700
	privateFile   fs.FileMode = 0o600
)

// makePrivate hides the run from other users and from git. In a folder that
// holds other things, it hides the run's own files and leaves the rest alone.
func makePrivate(dir string) error {
	if err := os.MkdirAll(dir, privateFolder); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	ignore := filepath.Join(dir, ".gitignore")
	if len(entries) == 0 {
		return errors.Join(os.Chmod(dir, privateFolder), os.WriteFile(ignore, []byte("*\n"), privateFile))
	}
	ignored, err := os.ReadFile(ignore)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	lines := strings.FieldsFunc(string(ignored), func(r rune) bool { return r == '\n' })
	for _, file := range []string{runFile, resultsFile, pageFile, markdownFile, junitFile, drillsFile, auditFile, reviewFile} {
		if !slices.Contains(lines, "/"+file) {
			lines = append(lines, "/"+file)
			if len(ignored) > 0 && ignored[len(ignored)-1] != '\n' {
				ignored = append(ignored, '\n')
			}
			ignored = fmt.Appendf(ignored, "/%s\n", file)
		}
	}
	return os.WriteFile(ignore, ignored, 0o644)
}
