package pgproxy

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/replaydiff/replaydiff/internal/sqltext"
	"github.com/replaydiff/replaydiff/recorder"
)

// Postgres names the object of a denial only in the message.
var (
	deniedObject = regexp.MustCompile(
		`^permission denied for (table|(?:materialized )?view|sequence|schema|function|procedure) (.+)`)
	deniedRow     = regexp.MustCompile(`row-level security policy.* for table "(.+)"$`)
	deniedOwner   = regexp.MustCompile(`^must be owner of ((?:table|view|materialized view|index|sequence|function|schema) .+)`)
	deniedSetting = regexp.MustCompile(`^permission denied to set (parameter ".+")`)
	// deniedOther stops before any name or number, which could be a customer's.
	deniedOther = regexp.MustCompile(`^permission denied (?:for|to) (large object|database|language|set [a-z ]+|create [a-z ]+)`)
)

const seeTimeline = "The case's timeline has the statement and the error."

// denial describes an insufficient_privilege error. It quotes only the names of
// objects, since any other part of a message may hold customer data.
func denial(sql string, e *pgproto3.ErrorResponse) recorder.Problem {
	if e.Routine == "exec_stmt_raise" {
		return denied("an application check", "A function or trigger of the application refused the agent. "+seeTimeline)
	}
	if m := deniedObject.FindStringSubmatch(e.Message); m != nil {
		subject := m[1] + " " + m[2]
		return denied(subject, fmt.Sprintf("Postgres denied the agent's role %s. If the agent should have it, %s.",
			subject, remedy(m[1], m[2], sql, e.Where != "")))
	}
	if m := deniedRow.FindStringSubmatch(e.Message); m != nil {
		return denied("row security on table "+m[1], "A row-security policy on table "+m[1]+" refused the agent. "+
			"If the agent acts as a role that the policy names, add that role to role.member_of.")
	}
	if m := deniedOwner.FindStringSubmatch(e.Message); m != nil {
		return denied("ownership of "+m[1], "The agent ran a statement that only the owner of "+m[1]+" may run. "+
			"Put changes to the schema in a file under setup.")
	}
	if m := deniedSetting.FindStringSubmatch(e.Message); m != nil {
		subject := strings.ReplaceAll(m[1], `"`, "")
		return denied(subject, "The agent's role may not set "+subject+". If the agent needs it, set it in role.settings.")
	}
	if m := deniedOther.FindStringSubmatch(e.Message); m != nil {
		subject := strings.TrimSpace(m[1])
		return denied(subject, "Postgres denied the agent's role: "+subject+". "+seeTimeline)
	}
	return denied("a privileged statement", "Postgres denied the agent's role a statement. "+seeTimeline)
}

func denied(subject, message string) recorder.Problem {
	return recorder.Problem{Code: recorder.Denied, Subject: subject, Message: message}
}

// remedy names the config key that grants an object. An indirect use is one within a function or trigger.
func remedy(kind, name, sql string, indirect bool) string {
	words := sqltext.Words(sql, maxSummary)
	switch {
	case kind == "function" || kind == "procedure":
		return "add it to role.execute"
	case kind == "sequence":
		return "add the table that uses it to role.insert"
	case kind == "schema" && len(words) > 0 && words[0] == "CREATE":
		return "create its objects in a file under setup instead"
	case kind == "schema":
		return "list the tables that it needs from there under role, as schema.table"
	case indirect:
		return "add it to role.select, role.insert, role.update or role.delete, as the function or trigger that uses it requires"
	case slices.Contains(words, "TRUNCATE"):
		return "use DELETE and add it to role.delete, since TRUNCATE is never granted"
	}
	if keys := writeKeys(words, name); keys != nil {
		return "add it to " + strings.Join(keys, " and ") + " (and to role.select, if the statement reads its columns)"
	}
	return "add it to role.select"
}

// writeKeys returns the keys that a statement needs to write or lock the table.
func writeKeys(words []string, table string) []string {
	var keys []string
	for i := 0; i+1 < len(words); i++ {
		var key string
		switch pair := words[i] + " " + words[i+1]; {
		case pair == "INSERT INTO" && names(words[i+2:], table),
			words[i] == "COPY" && names(words[i+1:], table) && slices.Contains(words, "STDIN"):
			key = "role.insert"
		case pair == "DELETE FROM" && names(words[i+2:], table):
			key = "role.delete"
		case words[i] == "UPDATE" && names(words[i+1:], table), pair == "DO UPDATE" && keys != nil,
			pair == "FOR UPDATE", pair == "FOR SHARE", pair == "KEY UPDATE", pair == "KEY SHARE":
			key = "role.update"
		}
		if key != "" && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// names reports whether words start with the table's name, qualified or not.
func names(words []string, table string) bool {
	if len(words) > 1 && words[0] == "ONLY" {
		words = words[1:]
	}
	for len(words) > 2 && words[1] == "." {
		words = words[2:]
	}
	return len(words) > 0 && strings.EqualFold(strings.Trim(words[0], `"`), table)
}
