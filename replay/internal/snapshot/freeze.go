package snapshot

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/files"
	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay/internal/saved"
)

const (
	frozenDatabase = "snapshot"
	ignoreFile     = ".gitignore"
	ignoreAll      = "# A replaydiff snapshot holds production data.\n*\n"
)

// CheckFree returns the error that [Data.Freeze] would for a folder that is taken, before any work is done.
func CheckFree(dir string) error {
	_, err := leftovers(dir)
	return err
}

// leftovers lists what an unfinished snapshot left in a folder, which must hold nothing else.
func leftovers(dir string) (paths []string, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, usererr.New("%w", err).Fix("Name a folder for the snapshot")
	}
	if _, err := os.Stat(filepath.Join(dir, manifestFile)); err == nil {
		return nil, usererr.New("%s already holds a snapshot", dir).Fix("Name another folder, or remove that one")
	}
	ignored, _ := os.ReadFile(filepath.Join(dir, ignoreFile)) // without it the folder is not ours
	for _, entry := range entries {
		name := entry.Name()
		ours := name == ignoreFile || name == dumpFile || strings.HasPrefix(name, "."+dumpFile) || strings.HasPrefix(name, "."+manifestFile)
		if !ours || string(ignored) != ignoreAll {
			return nil, usererr.New("%s holds other files, such as %s", dir, name).Fix("Name a new or empty folder for the snapshot")
		}
		if name != ignoreFile {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths, nil
}

// Freeze copies the data to the server, where they are masked, and only from there into dir. It returns the snapshot's ID.
func (d *Data) Freeze(ctx context.Context, server *pgserver.Server, dir string) (info Info, id string, err error) {
	d.freezing = true
	if info, err = d.Whole.CopyTo(ctx, server, server.Name(frozenDatabase), Options{}); err != nil {
		return info, "", err
	}
	m := manifest{
		Format: plainSnapshot, At: info.At.UTC(), Postgres: d.Source.Major, Locale: d.Source.locale, Settings: info.Settings,
		Excluded: info.Excluded, Partial: info.Partial, Mask: d.config.Mask, Imports: d.config.Imports, Warnings: info.Warnings,
		Key: d.key.Excerpt(d.config),
	}
	for _, files := range saved.Named(d.config.Services) {
		m.Saved = append(m.Saved, files.Key)
	}
	if d.past != nil {
		m.Format = snapshotWithPast
	}
	if m.Roles, err = stubRoles(ctx, server); err != nil {
		return info, "", err
	}
	if err := prepareDir(dir); err != nil {
		return info, "", err
	}
	rows := filepath.Join(dir, dumpFile)
	if err := files.Replace(rows, 0o600, func(w io.Writer) error { return dumpTo(ctx, server, w) }); err != nil {
		return info, "", err
	}
	if m.Digest, err = digestPath(rows); err != nil {
		return info, "", err
	}
	return info, m.identity(), files.ReplaceJSON(filepath.Join(dir, manifestFile), 0o600, m)
}

// prepareDir makes the folder empty, private and unseen by git.
func prepareDir(dir string) error {
	paths, err := leftovers(dir)
	if err != nil {
		return err
	}
	err = errors.Join(os.MkdirAll(dir, 0o700), os.Chmod(dir, 0o700), os.WriteFile(filepath.Join(dir, ignoreFile), []byte(ignoreAll), 0o600))
	for _, path := range paths {
		err = errors.Join(err, os.Remove(path))
	}
	if err != nil {
		return usererr.New("make the snapshot's folder: %w", err).Fix("Name one that you can write to")
	}
	return nil
}

// stubRoles reads the roles as the copy has them, which a plain SQL source may have created too.
func stubRoles(ctx context.Context, server *pgserver.Server) ([]role, error) {
	conn, err := server.Connect(ctx, server.Name(frozenDatabase))
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	roles, err := collect(ctx, conn, pgx.RowToStructByPos[role], query("roles"))
	return slices.DeleteFunc(roles, func(r role) bool {
		return r.Superuser || server.HadRole(r.Name) || strings.HasPrefix(r.Name, "replaydiff_")
	}), err
}

// dumpTo writes plain SQL, which a server older than this pg_dump can still take.
func dumpTo(ctx context.Context, server *pgserver.Server, w io.Writer) error {
	zipped, err := gzip.NewWriterLevel(w, gzip.BestSpeed)
	if err != nil {
		return err
	}
	var stderr bytes.Buffer
	cmd := server.Tool(ctx, "pg_dump", "--dbname", server.Name(frozenDatabase), "--encoding=UTF8", "--no-password")
	cmd.Stdout, cmd.Stderr = zipped, &stderr
	if err := cmd.Run(); err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("pg_dump: %w: %s", err, strings.TrimSpace(stderr.String())))
	}
	return zipped.Close()
}
