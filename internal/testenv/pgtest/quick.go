package pgtest

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/replaydiff/replaydiff/internal/pgserver"
)

//go:embed initdb.sh
var quickInitdb []byte

// PlainPath is the PATH that [Quick] has not changed.
var PlainPath = os.Getenv("PATH")

// plainBin holds the programs that [Quick] stands in for, if it does.
var plainBin string

// Quick runs the tests of a package that starts many servers. initdb is half the cost of a small replay,
// so it puts one on the PATH that copies its first cluster.
type Quick struct{ *testing.M }

// Run is [testing.M.Run].
func (q Quick) Run() int {
	install, err := pgserver.Find(context.Background(), "", 0)
	if err != nil {
		return q.M.Run() // the tests say what is missing
	}
	plainBin = install.Bin
	bin, err := os.MkdirTemp("", "pgtest-")
	if err == nil {
		defer os.RemoveAll(bin)
		err = errors.Join(mirror(install.Bin, bin), os.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH")))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "set up the tests' initdb:", err)
		return 1
	}
	return q.M.Run()
}

// mirror opens bin to all, since under root the server runs as another account.
func mirror(installed, bin string) error {
	initdb, clusters := filepath.Join(bin, "initdb"), filepath.Join(bin, "clusters")
	err := errors.Join(
		os.Chmod(bin, 0o755),
		os.Symlink(installed, filepath.Join(bin, "real")),
		os.WriteFile(initdb, quickInitdb, 0o700), os.Chmod(initdb, 0o755),
		os.Mkdir(clusters, 0o700), os.Chmod(clusters, os.ModeSticky|0o777),
	)
	for _, name := range []string{"postgres", "pg_dump", "pg_dumpall", "pg_restore", "psql"} {
		err = errors.Join(err, os.Symlink(filepath.Join(installed, name), filepath.Join(bin, name)))
	}
	return err
}
