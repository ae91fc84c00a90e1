package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/sqltext"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

// A script is SQL to run as Owner: a plain dump, an archive's schema or a setup file.
type script struct {
	name     string
	text     io.Reader
	byPgDump bool
	// generated is true if the user has no file to look up a line in.
	generated bool
	remedy    string
}

// A runner takes one script through one session, and stops at the first error.
type runner struct {
	*target
	script
	conn *pgx.Conn

	begun       bool   // whether anything was created yet
	databases   int    // that the script created
	connectedTo string // by its last \connect
	pinned      bool   // whether the functions so far have their search_path
	loading     bool   // whether rows have begun
}

func (t *target) run(ctx context.Context, s script) error {
	// A session may only take on other users if it began as a superuser's.
	conn, err := t.cluster.connectAsOwner(ctx, t.database, true)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)

	r := &runner{target: t, script: s, conn: conn}
	statements := sqltext.NewScript(s.text)
	for {
		next, err := statements.Next()
		switch {
		case errors.Is(err, io.EOF) && r.inTransaction():
			return usererr.New("%s ends inside a transaction, so its work would be lost", s.name).Fix("End it with COMMIT")
		case errors.Is(err, io.EOF):
			return r.end(ctx)
		case err != nil:
			return usererr.New("%w", err).At(s.name).Fix("%s", s.remedy)
		}
		if err := r.step(ctx, next); err != nil {
			return r.explain(next, err)
		}
	}
}

func (r *runner) end(ctx context.Context) error {
	if err := r.cluster.checkNotNeeded(r.extensions.lacking, r.extensions.needs); err != nil {
		return err
	}
	if err := r.pinSearchPaths(ctx); err != nil {
		return err
	}
	return r.restoreChecks(ctx)
}

func (r *runner) step(ctx context.Context, next sqltext.Statement) error {
	if next.Meta {
		return r.meta(next.SQL)
	}
	s := newStatement(next)
	r.begun = r.begun || s.is("CREATE") && !s.is("CREATE DATABASE")
	if r.byPgDump && !r.generated && !r.begun && (s.is("DROP", "ALTER TABLE") || s.has("LO_UNLINK")) {
		return nil // from --clean, and there is nothing to clean
	}
	if s.is("CREATE TABLE", "CREATE UNLOGGED", "CREATE FOREIGN") || s.has("ATTACH PARTITION") {
		r.exclusion.fresh = false
	}
	if r.byPgDump {
		if skips, err := r.skipsForExclusion(ctx, r.conn, s.SQL); skips || err != nil {
			return err
		}
		if err := r.relax(ctx, s); err != nil {
			return err
		}
	}
	sql, err := r.filter(ctx, s)
	if sql == "" || err != nil {
		return err
	}
	return r.execute(ctx, s, sql)
}

// meta passes the commands for psql that pg_dump writes, and those that only shape psql's output.
func (r *runner) meta(line string) error {
	command, argument, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), `\`), " ")
	switch {
	case slices.Contains([]string{"restrict", "unrestrict", "encoding", "echo", "timing", "pset"}, command):
		return nil
	case command == "set" && strings.HasPrefix(argument, "ON_ERROR_STOP"):
		return nil
	case command != "connect" && command != "c" || r.strict:
		return fmt.Errorf(`\%s is a command for psql, and only SQL can run here`, command)
	case r.connectedTo != "" && r.connectedTo != argument && r.begun:
		return errors.New("the file connects to a second database, and only one can be copied")
	}
	r.connectedTo = argument
	return nil
}

// Postgres gives the role's name in no field of the error. Our session has lc_messages = C.
var missingRole = regexp.MustCompile(`^role "(.*)" does not exist$`)

// execute runs a statement, and again after each error that can be mended.
func (r *runner) execute(ctx context.Context, s statement, sql string) error {
	if err := r.cluster.elevate(ctx, s.needsSuperuser()); err != nil {
		return err
	}
	var tried []string
	for sql != "" {
		err := r.attempt(ctx, s, sql)
		pgErr := serverError(err)
		missing := missingRole.FindStringSubmatch(pgErr.Message)
		switch {
		case missing != nil && s.Copy == nil && !slices.Contains(tried, missing[1]):
			tried = append(tried, missing[1])
			err = r.cluster.addStub(ctx, guessRole(missing[1]))
		case pgErr.Code == duplicateSchema && s.nameAfter("CREATE SCHEMA") == "public", r.omitted.tolerates(s, err):
			return nil
		case r.byPgDump && oldRowsBreak(s, pgErr) && !strings.HasSuffix(sql, notValid):
			sql, err = sqltext.TrimStatement(sql)+notValid, nil
		case r.byPgDump && pgErr.Code == wrongObjectType && strings.HasSuffix(sql, notValid):
			return r.addToPartitions(ctx, sql, err)
		case r.extensions.explain(err):
			sql, err = r.withoutExtensions(s, sql, pgErr)
		default:
			return err
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *runner) inTransaction() bool { return r.conn.PgConn().TxStatus() != 'I' }

// beforeAttempt sets a savepoint. Taking a new lock makes an open transaction
// notice what our other session did to the roles.
const beforeAttempt = "savepoint replaydiff; select from pg_catalog.pg_transform limit 0; rollback to replaydiff"

// attempt runs a statement so that its failure leaves the script's own transaction usable.
func (r *runner) attempt(ctx context.Context, s statement, sql string) error {
	controlsTransaction := s.is("BEGIN", "START", "COMMIT", "END", "ROLLBACK", "ABORT", "SAVEPOINT", "RELEASE",
		"SET TRANSACTION", "SET CONSTRAINTS")
	if !r.inTransaction() || controlsTransaction {
		return r.send(ctx, s, sql)
	}
	if _, err := r.conn.Exec(ctx, beforeAttempt); err != nil {
		return err
	}
	err, after := r.send(ctx, s, sql), "release replaydiff"
	if err != nil {
		after = "rollback to replaydiff; release replaydiff"
	}
	_, afterErr := r.conn.Exec(ctx, after)
	return cmp.Or(err, afterErr)
}

// send uses the extended protocol, in which the server refuses a second statement that we did not see.
func (r *runner) send(ctx context.Context, s statement, sql string) (err error) {
	if s.Copy != nil {
		_, err = r.conn.PgConn().CopyFrom(ctx, s.Copy, sql)
	} else {
		_, err = r.conn.PgConn().ExecParams(ctx, sql, nil, nil, nil, nil).Close()
	}
	return err
}

// explain puts the place before an error, and a remedy after one that has none.
func (r *runner) explain(s sqltext.Statement, err error) error {
	pgErr := serverError(err)
	runes := []rune(s.SQL)
	before := string(runes[:min(int(pgErr.Position), len(runes))])
	place := fmt.Sprintf("%s:%d", r.name, s.Line+strings.Count(before, "\n"))
	if r.generated {
		place = r.name + ": " + excerpt(s.SQL)
	}
	remedy := r.remedy
	switch {
	case usererr.Remedy(err) != "":
		return fmt.Errorf("%s: %w", place, err)
	case pgErr.Code == insufficientPrivilege:
		remedy = "Only plain CREATE, ALTER and GRANT statements run as a superuser here, and nothing may use the server's programs or files"
	case r.omitted.explains(err):
		remedy = "It needs something that could reach outside the copy. Use a dump without this statement as source.dump"
	}
	return usererr.Error{Place: place, Cause: err, Remedy: remedy}
}
