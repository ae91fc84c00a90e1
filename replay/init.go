package replay

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/replaydiff/replaydiff/internal/files"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay/internal/initconfig"
)

// A Draft describes the config that [Init] wrote.
type Draft struct {
	// Found says what was recognised in the database and the help desk.
	Found []string
	// Marked lists the lines that the user must settle before the config can be used.
	Marked []string
}

// Init reads the database at a URL and writes a starter config, which must not exist yet.
// The database is not changed, and the config holds no part of the URL.
func Init(ctx context.Context, url, configFile string) (Draft, error) {
	return create(configFile, func() (initconfig.Draft, error) { return initconfig.Write(ctx, url) })
}

// InitHelpdesk is [Init] for cases that are the turns of a help desk. Its history is an export, or the folder that pull wrote.
// The URL is empty for a team that has no database.
func InitHelpdesk(ctx context.Context, history, url, configFile string) (Draft, error) {
	return create(configFile, func() (initconfig.Draft, error) {
		helpdesk, err := initconfig.ReadHelpdesk(history, configFile)
		switch {
		case err != nil:
			return initconfig.Draft{}, err
		case url == "":
			return helpdesk.Draft(), nil
		}
		return initconfig.WriteWith(ctx, url, helpdesk)
	})
}

func create(configFile string, write func() (initconfig.Draft, error)) (Draft, error) {
	exists := usererr.New("%s exists already, and is never overwritten", configFile).Fix("Move it away, or name another file with --config")
	if _, err := os.Lstat(configFile); err == nil {
		return Draft{}, exists
	}
	draft, err := write()
	if err != nil {
		return Draft{}, err
	}
	if err := files.Create(configFile, []byte(draft.Text)); errors.Is(err, fs.ErrExist) {
		return Draft{}, exists
	} else if err != nil {
		return Draft{}, usererr.New("cannot write the config: %w", err).Fix("Name another file with --config")
	}
	return Draft{Found: draft.Found, Marked: initconfig.Marked(configFile, draft.Text)}, nil
}
