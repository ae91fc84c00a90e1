package snapshot

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/replaydiff/replaydiff/internal/sqltext"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

// extensions are those that the copy goes without because the server lacks them, or because the config skips them.
type extensions struct {
	// skipped are the config's, and met those of them that the source turned out to have.
	skipped, met []string
	lacking      []string
	// schemas are the ones, other than public, that were made to hold them.
	schemas []string
	// needs describes what could not be made without a lacking one.
	needs []string
}

// leavesOut gives the reason for which the copy goes without an extension, or none.
func (c *cluster) leavesOut(ctx context.Context, name string, skip []string) (reason, error) {
	switch {
	case slices.Contains(skip, name):
		return skipped, nil
	case reachingExtension.MatchString(name):
		return reachesOut, nil
	}
	var available bool
	err := c.admin.QueryRow(ctx, "select exists (select from pg_available_extensions where name = $1)", name).Scan(&available)
	if err != nil || available {
		return "", err
	}
	return notInstalled, nil
}

// checkNotNeeded is the one message for all that the server lacks.
func (c *cluster) checkNotNeeded(lacking, needs []string) error {
	if len(needs) == 0 {
		return nil
	}
	names := strings.Join(lacking, ", ")
	return usererr.New("the source uses extensions that the throwaway server lacks: %s. Without them it cannot copy %s", names, list(needs)).
		Fix("Install them for PostgreSQL %d, name a server that has them with postgres.bin or postgres.image, "+
			"or go without what needs them: source.skip_extensions: [%s]", c.server.Major(), names)
}

// createExtension returns the statement, or none if the copy goes without the extension.
func (r *runner) createExtension(ctx context.Context, s statement) (string, error) {
	name := s.nameAfter("EXTENSION")
	why, err := r.cluster.leavesOut(ctx, name, r.extensions.skipped)
	if why == "" {
		return s.SQL, err
	}
	if why == reachesOut {
		r.omitted.addExtension(name)
	} else {
		r.omitted.extensions = append(r.omitted.extensions, name)
		r.extensions.add(name, s.nameAfter("SCHEMA"), why)
	}
	return "", r.omit(why, "extension "+name)
}

func (e *extensions) add(name, schema string, why reason) {
	if why == skipped {
		e.met = append(e.met, name)
	} else {
		e.lacking = append(e.lacking, name)
	}
	if schema != "" && schema != "public" {
		e.schemas = append(e.schemas, schema)
	}
}

// explain tells whether a statement may have failed for want of one of them. The source
// had all that it needs, so whatever is undefined now went with an extension.
func (e *extensions) explain(err error) bool {
	return len(e.met)+len(e.lacking) > 0 && (isUndefined(err) || serverError(err).Code == datatypeMismatch)
}

func (e *extensions) warnings() (warnings []string) {
	for _, name := range e.skipped {
		if !slices.Contains(e.met, name) {
			warnings = append(warnings, fmt.Sprintf("source.skip_extensions: the source has no extension %q", name))
		}
	}
	return warnings
}

// withoutExtensions returns what is left to run of a statement that failed for want of an extension, which may be nothing.
func (r *runner) withoutExtensions(s statement, sql string, pgErr *pgconn.PgError) (string, error) {
	if r.followsOmitted(s, pgErr) {
		return "", nil
	}
	if s.is("CREATE POLICY") && s.has("AS RESTRICTIVE") && len(r.extensions.met) > 0 {
		return "", usererr.New("%w, and without this restrictive policy the agent would see more rows than in production", pgErr).
			Fix("Install the extension that it needs, and take that out of source.skip_extensions")
	}
	rest, why, thing := withoutPart(s, sql, pgErr)
	// A dump does not say which extension an object was from. With some skipped, it is theirs unless it is named after another.
	namesLacking := slices.ContainsFunc(r.extensions.lacking, func(name string) bool { return strings.Contains(pgErr.Message, name) })
	if len(r.extensions.met) == 0 || namesLacking {
		r.extensions.needs = append(r.extensions.needs, thing)
	}
	r.omitted.add(why, thing)
	return rest, nil
}

// followsOmitted tells whether a statement only concerns an extension's own objects, or one that is left out already.
func (r *runner) followsOmitted(s statement, pgErr *pgconn.PgError) bool {
	subject := s.subject()
	inOwnSchema := len(subject) == 2 && slices.Contains(r.extensions.schemas, subject[0])
	switch {
	case s.is("CREATE TABLE", "CREATE UNLOGGED"):
		return false
	case s.is("COPY", "INSERT", "SELECT", "DROP", "ALTER EXTENSION"), s.has("OWNER TO"), s.is("ALTER DEFAULT PRIVILEGES"):
		return r.byPgDump || inOwnSchema
	case s.is("ALTER TABLE", "CREATE POLICY") && strings.Contains(pgErr.Message, `"`+strings.Join(subject, ".")+`"`):
		return true
	default:
		return inOwnSchema
	}
}

// withoutPart keeps a table's rows where it can: a column of a missing type becomes text,
// and a default or a check that calls a missing function goes. Any other object goes whole.
func withoutPart(s statement, sql string, pgErr *pgconn.PgError) (rest string, why reason, thing string) {
	name := strings.TrimPrefix(strings.Join(s.subject(), "."), "public.")
	holdsColumns := s.is("CREATE TABLE", "CREATE UNLOGGED", "CREATE FOREIGN", "CREATE DOMAIN", "CREATE TYPE") || s.has("ADD COLUMN")
	if runes := []rune(sql); holdsColumns && 0 < pgErr.Position && int(pgErr.Position) <= len(runes) {
		at := len(string(runes[:pgErr.Position-1]))
		if strings.HasPrefix(pgErr.Message, "type ") || pgErr.Code == undefinedSchema {
			if rest, typeName := sqltext.ReplaceType(sql, at, "text"); typeName != "" {
				return rest, madeText, "type " + typeName + " in " + name
			}
		}
		if rest, clause := sqltext.DropClause(sql, at); clause != "" {
			return rest, needsOmitted, excerpt(clause) + " in " + name
		}
	}
	return "", needsOmitted, excerpt(s.SQL)
}
