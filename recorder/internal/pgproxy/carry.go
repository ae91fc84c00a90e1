package pgproxy

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/replaydiff/replaydiff/internal/sqltext"
)

// carried is what a client expects of its connection, and so what a new backend must be given after a pause.
type carried struct {
	// opening holds the settings with which the connection began, as a pool makes them.
	opening []string
	opened  bool
	// prepared holds the statements that a driver keeps, by name.
	prepared map[string]request
	// altered is set by a later setting. To carry it would leak from case to case, and to drop it would go unnoticed.
	altered bool

	inTransaction bool
}

var sessionConfig = regexp.MustCompile(`(?is)\bset_config\s*\(.*,\s*false\s*\)`)

// note follows a statement that has succeeded.
func (c *carried) note(x execution, tag string) {
	verb, _, _ := strings.Cut(tag, " ")
	switch {
	case tag == "DISCARD ALL":
		*c = carried{}
	case tag == "DEALLOCATE ALL":
		clear(c.prepared)
	case tag == "DEALLOCATE":
		c.deallocate(x.sql)
	case lasts(x.sql, verb):
		c.noteSetting(x)
	case verb == "ROLLBACK" && !c.opened && len(c.opening) > 0: // it may have taken a setting back
		c.altered = true
	case verb == "COMMIT" || verb == "ROLLBACK" || verb == "BEGIN" || verb == "SHOW":
	default:
		c.opened = true
	}
}

// lasts reports whether a statement changes the session beyond its transaction.
func lasts(sql, verb string) bool {
	switch verb {
	case "SET", "RESET":
		words := sqltext.Words(sql, 2)
		return len(words) < 2 || !slices.Contains([]string{"LOCAL", "TRANSACTION", "CONSTRAINTS"}, words[1])
	case "SELECT":
		return (strings.Contains(sql, "set_config") || strings.Contains(sql, "SET_CONFIG")) && sessionConfig.MatchString(sql)
	}
	return verb == "LISTEN" || verb == "PREPARE"
}

func (c *carried) noteSetting(x execution) {
	switch {
	case len(x.arguments.kept) > 0:
		c.altered = true
	case !c.opened:
		c.opening = append(c.opening, x.sql)
	case len(c.opening) == 0 || c.opening[len(c.opening)-1] != x.sql: // saying the last one again changes nothing
		c.altered = true
	}
}

func (c *carried) deallocate(sql string) {
	words := sqltext.Words(strings.TrimRight(sql, "; \n"), 3)
	if len(words) == 0 {
		return
	}
	if name := words[len(words)-1]; strings.HasPrefix(name, `"`) {
		delete(c.prepared, strings.Trim(name, `"`))
	} else {
		delete(c.prepared, strings.ToLower(name))
	}
}

func (c *carried) prepare(r request) {
	if c.prepared == nil {
		c.prepared = map[string]request{}
	}
	if r.statement != "" {
		c.prepared[r.statement] = request{sql: r.sql, types: r.types}
	}
}

// restore sets a new backend up. A statement that no longer parses, as on a temporary table, fails when the client next uses it.
func (c *carried) restore(ctx context.Context, conn *pgconn.PgConn) error {
	for _, sql := range c.opening {
		if err := conn.Exec(ctx, sqltext.RewriteClock(sql)).Close(); err != nil {
			return err
		}
	}
	for name, r := range c.prepared {
		_, err := conn.Prepare(ctx, name, sqltext.RewriteClock(r.sql), r.types)
		if err != nil && !errors.As(err, new(*pgconn.PgError)) {
			return err
		}
	}
	return nil
}

// rest says, once the backend has gone, whether the client can go on with another, and whether work of its was lost.
func (t *tracker) rest() (portable, unfinished bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	unfinished = t.head().kind != 0 || t.held != nil || t.carried.inTransaction
	return !unfinished && !t.fatal && !t.carried.altered, unfinished
}
