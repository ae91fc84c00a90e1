package snapshot

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

// RunSetup runs SQL files in a database as [Owner], under the rules of a restore,
// except that what a restore would leave out is an error. Rewrite may be nil.
func RunSetup(ctx context.Context, server *pgserver.Server, database string, files []string, rewrite func(string) string) (err error) {
	if len(files) == 0 {
		return nil
	}
	c, err := openCluster(ctx, server)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.close(ctx)) }()
	t, err := openTarget(ctx, c, database, rewrite)
	if err != nil {
		return err
	}
	defer t.close(ctx)
	t.strict = true

	for _, path := range files {
		if err := t.runSetupFile(ctx, path); err != nil {
			return err
		}
	}
	return nil
}

func (t *target) runSetupFile(ctx context.Context, path string) error {
	file, err := openUnzipped(path)
	if errors.Is(err, os.ErrNotExist) {
		return usererr.New("there is no file %s", path).At("setup").Fix("Give its path relative to the config file")
	}
	if err != nil {
		return fmt.Errorf("setup: %w", err)
	}
	defer file.Close()
	if err := t.run(ctx, script{name: path, text: file, remedy: "Correct the setup file"}); err != nil {
		return err
	}
	if err := t.dropOutbound(ctx); err != nil {
		return usererr.New("%w", err).At(path).Fix("Correct the setup file")
	}
	return nil
}
