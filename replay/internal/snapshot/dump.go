package snapshot

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

type format int

const (
	plainFormat format = iota
	customFormat
	tarFormat
	directoryFormat
)

// headSize is enough for a dump's header and its CREATE DATABASE.
const headSize = 64 << 10

var (
	errCutShort = usererr.New("it was cut short").Fix("Make the dump again, and check that pg_dump and any download finish without an error")
	errNotADump = usererr.New("it is neither SQL in UTF-8 nor a dump by pg_dump").
			Fix("Make one with pg_dump --format=custom --file=prod.dump; of compressed files only .gz is read")
)

// A dump is a file or folder that pg_dump, or a person, wrote.
type dump struct {
	path   string
	format format
	zipped bool
	// headerOnly spares the check that it is complete, which may read all of it.
	headerOnly bool
	header
}

func inspectDump(source Source) (*Origin, error) {
	d := &dump{path: source.Dump}
	if err := d.explain(d.inspect()); err != nil {
		return nil, err
	}
	return &Origin{Major: d.major, source: source, locale: d.locale, content: d}, nil
}

func (d *dump) explain(err error) error {
	switch {
	case errors.Is(err, os.ErrNotExist):
		return usererr.New("there is no file or folder %s", d.path).At("source.dump").Fix("Give its path relative to the config file")
	case errors.Is(err, os.ErrPermission):
		return usererr.New("%w", err).At("source.dump").Fix("Make it readable for this user")
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF), errors.Is(err, gzip.ErrChecksum):
		return fmt.Errorf("source.dump: %s: %w", d.path, errCutShort)
	case err != nil:
		return fmt.Errorf("source.dump: %s: %w", d.path, err)
	}
	return nil
}

func (d *dump) inspect() error {
	stat, err := os.Stat(d.path)
	if err != nil {
		return err
	}
	if stat.IsDir() {
		err = d.inspectDirectory()
	} else {
		err = d.inspectFile()
	}
	if d.created.IsZero() && !d.headerOnly {
		d.created = stat.ModTime()
	}
	return err
}

func (d *dump) inspectDirectory() error {
	d.format = directoryFormat
	toc, err := os.ReadFile(filepath.Join(d.path, "toc.dat"))
	if errors.Is(err, os.ErrNotExist) {
		return usererr.New("the folder has no toc.dat, so it is not a finished dump").Fix("Name what pg_dump --format=directory wrote")
	}
	if err != nil {
		return err
	}
	if d.header, err = archiveHeader(toc); err != nil || d.headerOnly {
		return err
	}
	return checkDirectoryEnd(d.path)
}

func (d *dump) inspectFile() error {
	file, err := openUnzipped(d.path)
	if err != nil {
		return err
	}
	defer file.Close()
	d.zipped = file.zipped

	const tarMagicAt, tarBlock = 257, 512
	head, err := file.Peek(headSize)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case len(bytes.TrimSpace(head)) == 0:
		return usererr.New("it is empty").Fix("Make the dump again, and check that pg_dump finishes without an error")
	case bytes.HasPrefix(head, archiveMagic):
		d.format = customFormat
		if d.header, err = archiveHeader(head); err != nil || d.headerOnly {
			return err
		}
		return checkCustomEnd(file)
	case len(head) > tarBlock && bytes.HasPrefix(head[tarMagicAt:], []byte("ustar")):
		d.format = tarFormat
		if d.header, err = archiveHeader(head[tarBlock:]); err != nil || d.headerOnly {
			return err
		}
		return checkTarEnd(file)
	case bytes.IndexByte(head, 0) >= 0:
		return errNotADump
	default:
		if d.header, err = plainHeader(head); err != nil || !d.byPgDump || d.headerOnly {
			return err
		}
		return checkPlainEnd(file)
	}
}

func (d *dump) check(_ context.Context, c *cluster) error {
	// An older server often takes a newer one's SQL, and says so when it does not.
	if d.format == plainFormat || c.server.Major() >= d.major {
		return nil
	}
	return usererr.New("pg_dump %d wrote this archive, and the throwaway server's pg_restore, version %d, cannot read it", d.major, c.server.Major()).
		At("source.dump").Fix("%s. Or dump again with pg_dump %d", installNewer(d.major), c.server.Major())
}

func (d *dump) restore(ctx context.Context, t *target) (time.Time, error) {
	restore := d.restoreArchive
	if d.format == plainFormat {
		restore = d.restorePlain
	}
	if err := restore(ctx, t); err != nil {
		return d.created, err
	}
	var hasPolicies bool
	err := t.admin.QueryRow(ctx, "select exists (select from pg_policy)").Scan(&hasPolicies)
	if hasPolicies && d.byPgDump {
		t.warn("a dump does not say which roles are members of others or bypass row security; " +
			"the copy assumes that only postgres bypasses it, and source.url would tell")
	}
	return d.created, err
}

func (d *dump) restorePlain(ctx context.Context, t *target) error {
	file, err := openUnzipped(d.path)
	if err != nil {
		return err
	}
	defer file.Close()
	remedy := "Correct the file"
	if d.byPgDump {
		remedy = "Make the dump again, of the whole database"
	}
	if d.major > t.cluster.server.Major() {
		remedy = fmt.Sprintf("The dump is from PostgreSQL %d: install that version or a newer one", d.major)
	}
	return t.run(ctx, script{name: d.path, text: file, byPgDump: d.byPgDump, remedy: remedy})
}

func (d *dump) restoreArchive(ctx context.Context, t *target) error {
	a := archive{name: d.path, path: d.path, parallel: d.format != tarFormat, withSettings: true}
	if !d.zipped {
		return a.restore(ctx, t)
	}
	return withTempDir(t.cluster.server, func(dir string) error {
		a.path = filepath.Join(dir, "dump")
		if err := unzip(d.path, a.path); err != nil {
			return fmt.Errorf("unpack %s: %w", d.path, err)
		}
		return a.restore(ctx, t)
	})
}

// An unzipped file reads the same whether or not it was gzipped, and has no byte order mark.
type unzipped struct {
	*bufio.Reader
	file   *os.File
	zipped bool
}

func openUnzipped(path string) (*unzipped, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	u := &unzipped{Reader: bufio.NewReaderSize(file, headSize), file: file}
	if u.zipped = u.startsWith("\x1f\x8b"); u.zipped {
		inner, err := gzip.NewReader(u.Reader)
		if err != nil {
			return nil, errors.Join(err, file.Close())
		}
		u.Reader = bufio.NewReaderSize(inner, headSize)
	}
	if mark := "\ufeff"; u.startsWith(mark) {
		_, _ = u.Discard(len(mark)) // it is in the buffer
	}
	return u, nil
}

func (u *unzipped) startsWith(prefix string) bool {
	start, _ := u.Peek(len(prefix)) // a later read meets the same error
	return string(start) == prefix
}

func (u *unzipped) Close() error { return u.file.Close() }

func unzip(from, to string) error {
	in, err := openUnzipped(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
