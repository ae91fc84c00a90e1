package snapshot

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/imports"
	"github.com/replaydiff/replaydiff/replay/internal/mask"
	"github.com/replaydiff/replaydiff/replay/internal/saved"
)

// Data is all that a config's queries see: the source and the imports, masked.
type Data struct {
	// Source is what a server must suit. Whole is what to copy: the same, with imports and masks.
	Source, Whole *Origin
	// ID is the same wherever the data are. It is empty for a live source, which never is.
	ID string

	config *config.Config
	// key is set once the data are masked.
	key  *mask.Key
	past Past
	// freezing is set for a snapshot.
	freezing bool
}

// Key masks what the agent knows from elsewhere. It is nil without masks, and until the data were copied.
func (d *Data) Key() *mask.Key { return d.key }

// Open readies the snapshot in dir or, if dir is empty, the config's source and imports.
func Open(ctx context.Context, cfg *config.Config, dir string) (*Data, error) {
	if err := CheckImportsHidden(cfg); err != nil {
		return nil, err
	}
	if dir != "" {
		return openFrozen(cfg, dir)
	}
	source, err := cfg.ExpandSource()
	if err != nil {
		return nil, err
	}
	origin := &Origin{content: empty{}}
	if cfg.HasSource() {
		if origin, err = Inspect(ctx, Source(source)); err != nil {
			return nil, err
		}
	}
	r := &maskedContent{content: origin.content, config: cfg}
	if err := r.open(); err != nil {
		return nil, err
	}
	whole := *origin
	whole.content = r
	data := &Data{Source: origin, Whole: &whole, config: cfg}
	r.data = data
	if source.URL == "" {
		data.ID, err = r.identity(source.Dump)
	}
	return data, err
}

// CheckImportsHidden refuses a grant on an import, which holds what people did and has no past.
func CheckImportsHidden(cfg *config.Config) error {
	for _, grant := range slices.Concat(cfg.Role.Select, cfg.Role.Insert, cfg.Role.Update, cfg.Role.Delete) {
		name, inSchema := strings.CutPrefix(strings.ToLower(strings.ReplaceAll(grant.Table, `"`, "")), imports.Schema+".")
		if _, imported := cfg.Imports[name]; inSchema && imported || cfg.IsServiceTable(grant.Table) {
			return usererr.New("%s is an import, and those are hidden from the agent", grant.Table).At(grant.Place).
				Fix("Pass what it needs through cases.query")
		}
	}
	return nil
}

// maskedContent is a source's content with the imports added and the masks applied.
type maskedContent struct {
	content
	config   *config.Config
	data     *Data
	files    []*imports.File
	secret   string
	warnings []string
}

// open finds what is wrong with the files and the secret before anything is copied.
func (r *maskedContent) open() (err error) {
	for _, name := range slices.Sorted(maps.Keys(r.config.Imports)) {
		file, err := imports.Open(name, r.config.Imports[name])
		if err != nil {
			return err
		}
		r.files = append(r.files, file)
	}
	for _, files := range saved.Named(r.config.Services) {
		if _, err := os.Stat(files.Path); err != nil {
			return usererr.New("%w", err).At(r.config.Place(files.Key + ".history")).Fix("Name a file or a folder, relative to the config")
		}
	}
	if len(r.config.Mask) > 0 {
		r.secret, r.warnings, err = mask.Secret(r.config.Dir)
	}
	return err
}

// restore masks before the copy is analyzed, or its statistics would hold real values.
func (r *maskedContent) restore(ctx context.Context, t *target) (time.Time, error) {
	if err := r.narrow(t); err != nil {
		return time.Time{}, err
	}
	at, err := r.content.restore(ctx, t)
	if err != nil || len(t.where) == 0 && len(r.files) == 0 && r.secret == "" && r.data.past == nil && len(r.saved()) == 0 {
		return at, err
	}
	if err := t.dropOutbound(ctx); err != nil {
		return at, err
	}
	if err := t.cluster.elevate(ctx, false); err != nil {
		return at, err
	}
	t.warnings = append(t.warnings, r.warnings...)
	if err := pgx.BeginFunc(ctx, t.admin, func(tx pgx.Tx) error { return r.load(ctx, t, tx) }); err != nil {
		return at, err
	}
	if err := r.addPast(ctx, t, at); err != nil {
		return at, err
	}
	if err := t.trim(ctx, at); err != nil || r.secret == "" {
		return at, err
	}
	conn, err := t.cluster.server.Connect(ctx, t.database) // anew, to have the source's settings
	if err != nil {
		return at, err
	}
	defer conn.Close(ctx)
	return at, pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		return r.mask(ctx, t, tx)
	})
}

// mask has the services' tables stand empty for the while, so that the config can name their columns. They are filled from the masked objects.
func (r *maskedContent) mask(ctx context.Context, t *target, tx pgx.Tx) error {
	tables := r.config.ServiceTables()
	if err := AsOwner(ctx, tx.Conn(), func() error { return saved.CreateTables(ctx, tx.Conn(), tables) }); err != nil {
		return err
	}
	key, warnings, err := mask.Apply(ctx, tx, r.config, r.secret, Owner, t.learner)
	r.data.key, t.warnings = key, append(t.warnings, warnings...)
	key.MaskConfig(r.config)
	if err != nil {
		return err
	}
	return AsOwner(ctx, tx.Conn(), func() error { return saved.DropTables(ctx, tx.Conn(), tables) })
}

// AsOwner has a superuser's connection work as the copy's owner, and as a replica, so that the source's event triggers stay out of it.
func AsOwner(ctx context.Context, conn *pgx.Conn, work func() error) error {
	if _, err := conn.Exec(ctx, "set session_replication_role = replica; set role "+Owner); err != nil {
		return err
	}
	if err := work(); err != nil {
		return err
	}
	_, err := conn.Exec(ctx, "reset role; reset session_replication_role")
	return err
}

func (r *maskedContent) load(ctx context.Context, t *target, tx pgx.Tx) error {
	settings, err := databaseSettings(ctx, tx.Conn())
	if err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, "set local role "+Owner); err != nil {
		return err
	}
	for _, file := range r.files {
		warnings, err := file.Load(ctx, tx, settings["TimeZone"])
		if err != nil {
			return err
		}
		t.warnings = append(t.warnings, warnings...)
	}
	if named := r.saved(); len(named) > 0 {
		return saved.Load(ctx, tx, named)
	}
	return nil
}

// saved lists the services' files that must pass through the copy. With no mask and no snapshot, a service reads its own.
func (r *maskedContent) saved() []saved.Files {
	if r.secret == "" && !r.data.freezing {
		return nil
	}
	return saved.Named(r.config.Services)
}

// identity digests the dump, the imports, the services' files and the secret.
func (r *maskedContent) identity(dump string) (string, error) {
	var paths []string
	if dump != "" {
		paths = append(paths, dump)
	}
	for _, name := range slices.Sorted(maps.Keys(r.config.Imports)) {
		paths = append(paths, r.config.Imports[name].File)
	}
	for _, files := range saved.Named(r.config.Services) {
		paths = append(paths, files.Path)
	}
	parts := []string{r.secret}
	for _, path := range paths {
		sum, err := digestPath(path)
		if err != nil {
			return "", err
		}
		parts = append(parts, sum)
	}
	return identify(strings.Join(parts, "\n")), nil
}

func identify(text string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(text))) }

// digestPath covers a file, or each file of a folder.
func digestPath(root string) (string, error) {
	root, err := filepath.EvalSymlinks(root)
	if err != nil {
		return "", err
	}
	digest := sha256.New()
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(digest, file)
		return err
	})
	return fmt.Sprintf("%x", digest.Sum(nil)), err
}
