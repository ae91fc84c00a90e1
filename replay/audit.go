package replay

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/replaydiff/replaydiff/differ/audit"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay/internal/config"
)

const maxSourceFile = 10 << 20

// ReadProject reads what the audit needs of a config file, and of the files that it names. It needs no database.
func ReadProject(configFile string) (audit.Project, error) {
	cfg, err := config.LoadForAudit(configFile)
	if err != nil {
		return audit.Project{}, err
	}
	guards := cfg.Safeguards
	if err := audit.ValidateWaivers(guards.Waive); err != nil {
		return audit.Project{}, fmt.Errorf("%s: %w", cfg.Place("safeguards.waive"), err)
	}
	project := audit.Project{ApprovalAbove: cfg.Limits.ApprovalAbove, Preview: guards.Preview, Waive: guards.Waive, Nodes: map[string][]audit.File{}}
	project.Ledger = guards.Ledger
	if guards.Tools != "" {
		tools := readSource(cfg.Dir, guards.Tools)
		project.Tools = &tools
	}
	for _, pattern := range guards.Nodes {
		if project.Nodes[pattern], err = readSources(cfg.Dir, pattern); err != nil {
			return audit.Project{}, usererr.New("%q: %w", pattern, err).At(cfg.Place("safeguards.nodes")).
				Fix("Write a pattern for files that can be listed, such as agent/**/*.py")
		}
	}
	return project, nil
}

// readSources keeps the config's folder out of the pattern, since its name may hold a bracket.
func readSources(dir, pattern string) (files []audit.File, err error) {
	base, rest := doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(pattern)))
	if !filepath.IsAbs(base) {
		base = filepath.Join(dir, base)
	}
	if !doublestar.ValidatePattern(rest) {
		return nil, doublestar.ErrBadPattern
	}
	// Links to folders are not followed, as one may lead to its own parent.
	names, err := doublestar.Glob(os.DirFS(base), rest, doublestar.WithFilesOnly(), doublestar.WithNoFollow(), doublestar.WithFailOnIOErrors())
	slices.Sort(names)
	for _, name := range names {
		files = append(files, readSource(dir, filepath.Join(base, name)))
	}
	return files, err
}

func readSource(dir, path string) audit.File {
	file := audit.File{Path: path}
	if relative, err := filepath.Rel(dir, path); err == nil {
		file.Path = relative
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		err = errors.New("it is not a regular file")
	case info.Size() > maxSourceFile:
		err = errors.New("it is over the limit of 10 MiB")
	default:
		file.Content, err = os.ReadFile(path)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		file.Unread = err.Error()
	}
	return file
}
