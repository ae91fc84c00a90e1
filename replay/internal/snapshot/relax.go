package snapshot

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// A plain restore takes rows under stricter conditions than production did: with an empty search_path,
// and through constraints that held, if at all, on the day that each row was written.

const notValid = " NOT VALID"

// relax readies the copy for the next statement of pg_dump's.
func (r *runner) relax(ctx context.Context, s statement) error {
	switch {
	case s.is("CREATE FUNCTION"):
		r.pinned = false
	case s.is("COPY", "INSERT") && !r.loading:
		r.loading = true
		if err := r.pinSearchPaths(ctx); err != nil {
			return err
		}
		return r.dropChecks(ctx)
	case !r.pinned && (s.is("CREATE") && s.has("GENERATED ALWAYS AS (") || s.has("PARTITION BY") || s.is("CREATE INDEX", "CREATE UNIQUE")):
		return r.pinSearchPaths(ctx)
	}
	return nil
}

func (r *runner) pinSearchPaths(ctx context.Context) error {
	r.pinned = true
	if _, err := r.admin.Exec(ctx, query("pin_search_path")); err != nil {
		return fmt.Errorf("give the functions of indexes and checks a search_path: %w", err)
	}
	return nil
}

// dropChecks drops the checks while rows load. One that reads the clock or another table may refuse them today.
func (t *target) dropChecks(ctx context.Context) error {
	return pgx.BeginFunc(ctx, t.admin, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "set local search_path = pg_catalog"); err != nil { // so that names are written in full
			return err
		}
		checks, err := collect(ctx, t.admin, pgx.RowToStructByPos[struct{ Drop, Add string }], query("checks"))
		if err != nil {
			return err
		}
		for _, check := range checks {
			if _, err := tx.Exec(ctx, check.Drop); err != nil {
				return fmt.Errorf("%s: %w", check.Drop, err)
			}
			t.checks = append(t.checks, check.Add)
		}
		return nil
	})
}

// restoreChecks adds as NOT VALID those that old rows break. They then bind new rows only, as in production.
func (r *runner) restoreChecks(ctx context.Context) error {
	if len(r.checks) == 0 {
		return nil
	}
	if err := r.cluster.elevate(ctx, false); err != nil { // a check runs the source's code
		return err
	}
	for _, add := range r.checks {
		_, err := r.conn.Exec(ctx, add)
		if serverError(err).Code != "" && !strings.HasSuffix(add, notValid) {
			_, err = r.conn.Exec(ctx, add+notValid)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", excerpt(add), err)
		}
	}
	r.checks = nil
	return nil
}

// oldRowsBreak tells whether a constraint was refused for rows that came in while it was not enforced.
func oldRowsBreak(s statement, pgErr *pgconn.PgError) bool {
	return s.has("ADD CONSTRAINT") && (pgErr.Code == foreignKeyViolation || pgErr.Code == checkViolation)
}

var addedConstraint = regexp.MustCompile(`(?s)^ALTER TABLE (?:ONLY )?(` + qualifiedName + `)\s+(ADD CONSTRAINT .*)`)

// addToPartitions gives each partition a foreign key that old rows break. Before version 18, their table takes none as NOT VALID.
func (r *runner) addToPartitions(ctx context.Context, sql string, refusal error) error {
	parts := addedConstraint.FindStringSubmatch(sql)
	if parts == nil {
		return refusal
	}
	const leaves = "select relid::text from pg_partition_tree($1::text::regclass) where isleaf"
	partitions, err := collect(ctx, r.conn, pgx.RowTo[string], leaves, parts[1])
	if err != nil {
		return err
	}
	for _, partition := range partitions {
		if err := r.send(ctx, statement{}, "ALTER TABLE "+partition+" "+parts[2]); err != nil {
			return err
		}
	}
	return nil
}
