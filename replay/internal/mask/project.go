package mask

import (
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/replay/internal/config"
)

var (
	// sourceFile leaves out the formats of exports, dumps and results, which are full of customers.
	sourceFile = text.LazyRegexp(`\.([cm]?[jt]sx?|py|go|rb|php|java|kt|cs|rs|exs?|(ba)?sh|ya?ml|toml|md|txt|prompt|j2|jinja2?|tmpl)$`)
	// foreignFolder holds the code of others.
	foreignFolder = text.LazyRegexp(`^(\..*|node_modules|vendor|venv|site-packages)$`)
)

// projectFiles are the config, what it names as setup or agent, and the code and prompts in its folder.
func projectFiles(cfg *config.Config) []string {
	paths := append([]string{cfg.Path}, cfg.Setup...)
	for _, argument := range cfg.Agent.Command {
		if !filepath.IsAbs(argument) {
			argument = filepath.Join(cfg.Dir, argument)
		}
		paths = append(paths, argument)
	}
	_ = fs.WalkDir(os.DirFS(cfg.Dir), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil, path == ".":
		case entry.IsDir() && (foreignFolder().MatchString(entry.Name()) || holdsResults(filepath.Join(cfg.Dir, path))):
			return fs.SkipDir
		case sourceFile().MatchString(path):
			paths = append(paths, filepath.Join(cfg.Dir, path))
		}
		return nil //nolint:nilerr // as in readTexts
	})
	for _, imported := range cfg.Imports {
		paths = slices.DeleteFunc(paths, func(path string) bool { return path == imported.File })
	}
	return paths
}

// readTexts passes over what is no small, readable file. Values in those need the secret, as values from elsewhere do.
func readTexts(paths []string) iter.Seq[string] {
	const largest = 1 << 20
	return func(yield func(string) bool) {
		for _, path := range paths {
			if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
				continue
			}
			if text, err := os.ReadFile(path); err == nil && !yield(string(text)) {
				return
			}
		}
	}
}

// holdsResults is true of a run folder, whose summary may be from before the masks.
func holdsResults(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "results.jsonl"))
	return err == nil
}
