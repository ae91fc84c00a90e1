package pgserver

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

// ErrNotInstalled means that no PostgreSQL server programs were found.
var ErrNotInstalled = usererr.New("found no PostgreSQL installation (initdb and postgres) on PATH or in the usual folders").
	Fix("Install one (apt-get install postgresql, or brew install postgresql@18), or name its folder with postgres.bin")

// usualFolders are where packages put the server's programs, off the PATH.
var usualFolders = []string{
	"/usr/lib/postgresql/*/bin",
	"/usr/pgsql-*/bin",
	"/usr/libexec/postgresql*",
	"/usr/local/pgsql/bin",
	"/opt/homebrew/opt/postgresql*/bin",
	"/usr/local/opt/postgresql*/bin",
	"/opt/local/lib/postgresql*/bin",
	"/Applications/Postgres.app/Contents/Versions/*/bin",
	"/Library/PostgreSQL/*/bin",
}

// An Install is a folder with PostgreSQL's programs.
type Install struct {
	Bin   string
	Major int
	// Private is true if it can be moved, and lies where other accounts cannot reach it.
	Private bool
}

// Find returns the installation in bin or, when bin is empty, the one that
// suits a source of the given major version: the same version, else the oldest
// newer one, else the newest. With major 0, PATH wins, then the newest.
func Find(ctx context.Context, bin string, major int) (Install, error) {
	if bin != "" {
		install, err := inspect(ctx, bin)
		if err != nil {
			return install, usererr.New("postgres.bin: %w", err).Fix("Name the folder that holds initdb and postgres")
		}
		return install, nil
	}
	installs := installed(ctx)
	if len(installs) == 0 {
		return Install{}, ErrNotInstalled
	}
	return choose(installs, major), nil
}

func choose(installs []Install, major int) Install {
	if major == 0 {
		return installs[0]
	}
	fit := slices.DeleteFunc(slices.Clone(installs), func(i Install) bool { return i.Major < major })
	if len(fit) > 0 {
		return slices.MinFunc(fit, byMajor)
	}
	return slices.MaxFunc(installs, byMajor)
}

func byMajor(a, b Install) int { return cmp.Compare(a.Major, b.Major) }

// installed lists the installation on PATH, then the others, newest first.
func installed(ctx context.Context) []Install {
	var installs []Install
	for _, pattern := range usualFolders {
		folders, _ := filepath.Glob(pattern) // the patterns are well formed
		for _, folder := range folders {
			if install, err := inspect(ctx, folder); err == nil {
				installs = append(installs, install)
			}
		}
	}
	slices.SortStableFunc(installs, func(a, b Install) int { return byMajor(b, a) })
	if install, err := onPath(ctx); err == nil {
		installs = slices.Insert(installs, 0, install)
	}
	return installs
}

func onPath(ctx context.Context) (Install, error) {
	initdb, err := exec.LookPath("initdb")
	if err != nil {
		return Install{}, err
	}
	if initdb, err = filepath.EvalSymlinks(initdb); err != nil {
		return Install{}, err
	}
	return inspect(ctx, filepath.Dir(initdb))
}

var versionPattern = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

func inspect(ctx context.Context, bin string) (Install, error) {
	bin, err := filepath.Abs(bin)
	if err != nil {
		return Install{}, err
	}
	if _, err := os.Stat(filepath.Join(bin, "initdb")); err != nil {
		return Install{}, fmt.Errorf("%s has no initdb", bin)
	}
	out, err := exec.CommandContext(ctx, filepath.Join(bin, "postgres"), "--version").Output()
	match := versionPattern.FindSubmatch(out)
	if err != nil || match == nil {
		return Install{}, fmt.Errorf("%s has no postgres that runs", bin)
	}
	major, err := strconv.Atoi(string(match[1]))
	return Install{Bin: bin, Major: major}, err
}
