package snapshot

import (
	"fmt"
	"os"

	"github.com/jackc/pgx/v5/pgconn"
)

// Whereabouts spells, with no password, where a connection string leads under the present variables and service file.
// It opens no connection, and is empty only for an empty string.
func Whereabouts(url string) string {
	if url == "" {
		return ""
	}
	a, err := parseAddress(url)
	if err != nil {
		return "nowhere"
	}
	where := fmt.Sprintln(a.public, os.Getenv("PGHOSTADDR"))
	if c, err := pgconn.ParseConfig(a.public); err == nil {
		where += fmt.Sprintln(c.Host, c.Port, c.Database, c.User, c.RuntimeParams)
	}
	return where
}
