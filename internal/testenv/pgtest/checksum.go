package pgtest

import (
	_ "embed"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

//go:embed checksum.sql
var checksumSQL string

// Checksum digests every table's rows in any order, its column names, and the
// sequences, materialized views and large objects. It goes by text, so it can be
// compared between restores and clusters. The schemas replaydiff and imports are
// left out, and so is what skip names: a table with its partitions (schema.table
// outside public), or "sequences".
func Checksum(t testing.TB, conn *pgx.Conn, skip ...string) string {
	t.Helper()
	return Value[string](t, conn, ChecksumSQL(skip...))
}

// ChecksumSQL is [Checksum] as one statement with no parameters and one text
// value. Whoever runs it must be able to read all that is not skipped.
func ChecksumSQL(skip ...string) string {
	escape := strings.NewReplacer(`\`, `\\`, `'`, `''`)
	literals := make([]string, len(skip))
	for i, name := range skip {
		literals[i] = "E'" + escape.Replace(name) + "'"
	}
	return strings.Replace(checksumSQL, "/* skip */", strings.Join(literals, ", "), 1)
}
