// Package saved keeps the objects of services' own files, such as stripe.history, in the copy. There they are masked and frozen with the rows.
package saved

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"iter"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/conf"
	"github.com/replaydiff/replaydiff/recorder"
)

//go:embed schema.sql
var schemaSQL string

// Objects are JSON objects, one at a time.
type Objects = iter.Seq2[map[string]any, error]

// Files are those that one section of the config names.
type Files struct {
	Key, Path string
	Objects   Objects
}

// Named lists the sections that name files.
func Named(sections []conf.Section) (named []Files) {
	for _, section := range sections {
		if saver, ok := section.(conf.Saver); ok {
			if path, objects := saver.Saved(); path != "" {
				named = append(named, Files{section.Key(), path, objects})
			}
		}
	}
	return named
}

// Load copies the files' objects into the database.
func Load(ctx context.Context, tx pgx.Tx, named []Files) error {
	if _, err := tx.Exec(ctx, schemaSQL); err != nil {
		return err
	}
	for _, files := range named {
		if err := load(ctx, tx, files); err != nil {
			return fmt.Errorf("%s.history: %w", files.Key, err)
		}
	}
	return nil
}

func load(ctx context.Context, tx pgx.Tx, files Files) error {
	next, stop := iter.Pull2(files.Objects)
	defer stop()
	var failure error // COPY would hand it back reworded
	_, err := tx.CopyFrom(ctx, pgx.Identifier{"replaydiff_saved", "objects"}, []string{"service", "object"}, pgx.CopyFromFunc(func() ([]any, error) {
		object, err, more := next()
		if failure = err; err != nil || !more {
			return nil, err
		}
		return []any{files.Key, object}, nil
	}))
	return cmp.Or(failure, err)
}

// Held reports whether the copy has any saved objects.
func Held(ctx context.Context, conn *pgx.Conn) (held bool, err error) {
	err = conn.QueryRow(ctx, "select exists (select from pg_namespace where nspname = 'replaydiff_saved')").Scan(&held)
	return held, err
}

// Read gives a service's objects in the order of its files.
func Read(ctx context.Context, conn *pgx.Conn, key string) Objects {
	return func(yield func(map[string]any, error) bool) {
		rows, _ := conn.Query(ctx, "select object from replaydiff_saved.objects where service = $1 order by seq", key) // Err reports the error
		defer rows.Close()
		for rows.Next() {
			if object, err := pgx.RowTo[recorder.Fields](rows); !yield(object, err) {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(nil, err)
		}
	}
}

// Drop removes the objects from a copy, once the services have them.
func Drop(ctx context.Context, conn *pgx.Conn) error {
	_, err := conn.Exec(ctx, "set local session_replication_role = replica; drop schema if exists replaydiff_saved cascade")
	return err
}
