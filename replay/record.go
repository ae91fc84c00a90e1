package replay

import (
	"cmp"
	"context"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/follow"
	"github.com/replaydiff/replaydiff/replay/internal/snapshot"
)

// Record follows a config's source into a folder for rewind.recorded. When ctx ends, it catches up and
// returns nil. Of the options it reads Config and Progress.
func Record(ctx context.Context, dir string, options Options) error {
	source, err := liveSource(options.Config)
	if err != nil {
		return err
	}
	return follow.Run(ctx, follow.Options{Source: source, Dir: dir, Progress: options.Progress})
}

// RecordSQL returns the SQL that an administrator must run on a config's source before [Record].
func RecordSQL(ctx context.Context, configFile string) (string, error) {
	source, err := liveSource(configFile)
	if err != nil {
		return "", err
	}
	return follow.SetupSQL(ctx, source)
}

func liveSource(configFile string) (snapshot.Source, error) {
	source, err := config.LoadSource(cmp.Or(configFile, "replaydiff.yaml"))
	if err == nil && source.URL == "" {
		err = usererr.New("record follows a running database, and the source is a dump").At("source").Fix("Give url: ${PRODUCTION_URL}")
	}
	return snapshot.Source(source), err
}
