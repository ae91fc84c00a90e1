package snapshot

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/sqltext"
)

// reachingExtension matches the extensions that open connections, run jobs or untrusted code, or write files.
var reachingExtension = regexp.MustCompile(`^(.*_fdw|dblink.*|wrappers|multicorn|plproxy|pglogical.*|` +
	`pg_cron|pgagent|pg_background|pg_later|pg_net|http|pg_curl|aws_.*|azure_.*|google_ml_integration|pg_duckdb|adminpack|` +
	`(.*_)?pl(python[23]?|perl|tcl|lua)u|plsh|plr|pljava)$`)

// unwanted are the kinds of object that a copy never has.
var unwanted = []struct {
	kind string
	why  reason
}{
	{"SUBSCRIPTION", reachesOut},
	{"PUBLICATION", reachesOut},
	{"USER MAPPING FOR", reachesOut},
	{"USER MAPPING", reachesOut},
	{"SERVER", reachesOut},
	{"FOREIGN DATA WRAPPER", reachesOut},
	{"EVENT TRIGGER", reachesOut},
	{"TABLESPACE", changesServer},
}

// irrelevant statements only make sense on the source's server, or would not run on an older one.
var irrelevant = []string{
	"SET DEFAULT_TABLESPACE", "SET TRANSACTION_TIMEOUT", "SET DEFAULT_WITH_OIDS", "SECURITY LABEL", "COMMENT ON DATABASE",
}

// serverRoles would let their members run programs and use files.
var serverRoles = []string{"pg_execute_server_program", "pg_read_server_files", "pg_write_server_files"}

// filter returns the SQL to run for a statement, which is none if the copy goes without it.
func (r *runner) filter(ctx context.Context, s statement) (string, error) {
	if s.is("INSERT") {
		return s.SQL, nil
	}
	if s.is("COPY") && s.Copy == nil {
		return "", errors.New("COPY may only read rows that follow it (FROM stdin), and never a file or a program")
	}
	if why, thing := r.unwanted(s); thing != "" {
		if s.is("ALTER", "DROP") && why == reachesOut {
			return "", nil // its CREATE was reported
		}
		return "", r.omit(why, thing)
	}
	if err := r.cluster.checkSparesRoles(s); err != nil {
		return "", err
	}
	switch {
	case s.is(irrelevant...), s.is("GRANT", "REVOKE") && s.has("ON DATABASE"):
		return "", nil
	case s.is("CREATE DATABASE", "ALTER DATABASE", "DROP DATABASE"):
		return r.aboutDatabase(s)
	case s.is("CREATE ROLE", "CREATE USER", "CREATE GROUP"):
		return r.createRole(ctx, s)
	case s.is("CREATE EXTENSION"):
		return r.createExtension(ctx, s)
	case s.is("CREATE FOREIGN TABLE"):
		return r.rewrite(ordinaryTable(s.SQL)), r.omit(madeOrdinary, "foreign table "+s.nameAfter("TABLE"))
	case s.is("ALTER FOREIGN TABLE") && s.has("OPTIONS ("):
		return "", nil
	case s.is("ALTER FOREIGN TABLE", "COMMENT ON FOREIGN TABLE"):
		s.SQL = foreignTable.ReplaceAllString(s.SQL, "$1 TABLE")
	case s.is("REFRESH MATERIALIZED VIEW") && r.byPgDump:
		r.refreshes = append(r.refreshes, s.SQL)
		return "", nil
	case s.is("CREATE MATERIALIZED VIEW") && !s.has("WITH NO DATA"):
		// Again at the end, when excluded tables have lost their rows.
		r.refreshes = append(r.refreshes, "REFRESH MATERIALIZED VIEW "+quote(s.partsAfter("VIEW")...))
	}
	sql, err := r.withSafeOwner(ctx, s)
	if sql != "" && s.is("CREATE", "ALTER") {
		sql = r.rewrite(sql)
	}
	return sql, err
}

// unwanted names what a statement is about, if the copy must not have it.
func (r *runner) unwanted(s statement) (why reason, thing string) {
	for _, u := range unwanted {
		if s.is("CREATE "+u.kind, "ALTER "+u.kind, "DROP "+u.kind) {
			return u.why, strings.ToLower(u.kind) + " " + s.nameAfter(u.kind)
		}
	}
	switch {
	case s.is("CREATE FUNCTION", "CREATE PROCEDURE") && inNativeCode(s):
		return reachesOut, r.omitted.addCreated(s)
	case s.is("CREATE LANGUAGE", "CREATE PROCEDURAL LANGUAGE") && s.nameAfter("LANGUAGE") != "plpgsql":
		return reachesOut, r.omitted.addCreated(s)
	case s.is("IMPORT FOREIGN SCHEMA"):
		return reachesOut, "foreign schema " + s.nameAfter("SCHEMA")
	case s.is("ALTER SYSTEM", "ALTER ROLE", "ALTER USER", "DROP ROLE", "DROP USER"):
		return changesServer, strings.Join(s.words[:2], " ")
	case s.is("LOAD"):
		return changesServer, "LOAD"
	case s.is("GRANT", "CREATE ROLE", "CREATE USER") && slices.ContainsFunc(s.words, isServerRole):
		return changesServer, "a grant of the server's programs or files"
	}
	return "", ""
}

func isServerRole(word string) bool { return slices.Contains(serverRoles, unquote(word)) }

func inNativeCode(s statement) bool {
	for i, word := range s.words[1:] {
		if language := unquote(word); s.words[i] == "LANGUAGE" && (language == "c" || language == "internal") {
			return true
		}
	}
	return false
}

var (
	foreignTable   = regexp.MustCompile(`(?i)^(CREATE|ALTER|COMMENT\s+ON)\s+FOREIGN\s+TABLE`)
	foreignOptions = regexp.MustCompile(`(?i)\sOPTIONS\s*\((?:'[^']*'|[^')])*\)`)
	foreignServer  = regexp.MustCompile(`(?i)\bSERVER\s+` + identifier + `\s*$`)
)

// ordinaryTable turns CREATE FOREIGN TABLE into CREATE TABLE, so that what is built on it still restores.
func ordinaryTable(sql string) string {
	sql = foreignTable.ReplaceAllString(sqltext.TrimStatement(sql), "$1 TABLE")
	return foreignServer.ReplaceAllString(foreignOptions.ReplaceAllString(sql, ""), "")
}

var alterDatabase = regexp.MustCompile(`(?i)^ALTER\s+DATABASE\s+` + identifier)

// aboutDatabase aims a dump's settings for its database at ours, and drops the rest.
func (r *runner) aboutDatabase(s statement) (string, error) {
	if r.strict {
		return "", r.omit(changesServer, strings.Join(s.words[:2], " "))
	}
	if s.is("CREATE DATABASE") {
		if r.databases++; r.databases > 1 {
			return "", errors.New("the file creates a second database, and only one can be copied")
		}
	}
	if s.is("ALTER DATABASE") && s.saysAt(3, "SET") && r.carries(s.nameAfter("SET")) {
		return alterDatabase.ReplaceAllLiteralString(s.SQL, "ALTER DATABASE "+quote(r.database)), nil
	}
	return "", nil
}

var inRole = regexp.MustCompile(`(?i)\bIN\s+(?:ROLE|GROUP)\s+(` + identifier + `(?:\s*,\s*` + identifier + `)*)`)

// createRole makes a stub instead, and returns what gives it its memberships.
func (r *runner) createRole(ctx context.Context, s statement) (string, error) {
	stub := role{
		Name:      s.nameAfter(s.words[1]),
		Superuser: s.has("SUPERUSER"),
		BypassRLS: s.has("BYPASSRLS"),
		NoInherit: s.has("NOINHERIT"),
	}
	err := r.cluster.addStub(ctx, stub)
	if groups := inRole.FindStringSubmatch(s.SQL); groups != nil {
		return fmt.Sprintf("GRANT %s TO %s", groups[1], quote(stub.Name)), err
	}
	return "", err
}

var ownerClause = regexp.MustCompile(`(?i)(\bOWNER\s+TO|\bAUTHORIZATION|\bFOR\s+ROLE)\s+(` + identifier + `|'[^']*')`)

// withSafeOwner makes sure that the role to which a statement gives an object exists, and is no superuser.
func (r *runner) withSafeOwner(ctx context.Context, s statement) (string, error) {
	var name string
	switch {
	case s.is("ALTER DEFAULT PRIVILEGES"):
		name = s.nameAfter("FOR ROLE")
	case s.is("ALTER"):
		name = s.nameAfter("OWNER TO")
	case s.is("CREATE SCHEMA", "SET SESSION AUTHORIZATION"):
		name = s.nameAfter("AUTHORIZATION")
	}
	if slices.Contains([]string{"", "current_user", "current_role", "session_user", "default"}, name) {
		return s.SQL, nil
	}
	safeOwner, err := r.cluster.safeOwner(ctx, name)
	if safeOwner == name {
		return s.SQL, err
	}
	return ownerClause.ReplaceAllString(s.SQL, "$1 "+safeOwner), err
}
