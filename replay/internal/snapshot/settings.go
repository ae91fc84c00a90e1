package snapshot

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

// carriedSettings change what queries mean, and give no access to anything.
var carriedSettings = []string{
	"array_nulls", "bytea_output", "datestyle", "default_text_search_config", "default_transaction_isolation",
	"extra_float_digits", "intervalstyle", "lc_monetary", "lc_numeric", "lc_time", "search_path", "timezone",
	"transform_null_equals", "xmlbinary", "xmloption",
}

var (
	// serverModule matches the settings of modules that serve operations, not the application.
	serverModule = regexp.MustCompile(`^(auto_explain|cron|pgaudit|pg_net|pg_stat_\w+|pglogical|rds|cloudsql|neon)\.`)
	secretName   = regexp.MustCompile(`secret|passw|token|key$|url$|dsn$`)
)

// carries tells whether one of the source's database settings belongs in the copy.
func (t *target) carries(name string) bool {
	switch name = strings.ToLower(name); {
	case name == "timezone":
		return !t.ownTimezone
	case !strings.Contains(name, "."):
		return slices.Contains(carriedSettings, name)
	case serverModule.MatchString(name):
		return false
	case secretName.MatchString(name):
		t.warn("the setting %s looks like a secret, which the agent could read, so it was left out", name)
		return false
	default:
		return true
	}
}

// carry gives the copy a setting of the source's.
func (t *target) carry(ctx context.Context, name, value string) error {
	if !t.carries(name) {
		return nil
	}
	err := t.set(ctx, name, value)
	switch {
	case err == nil:
	case strings.EqualFold(name, "timezone"):
		return usererr.New("the throwaway server does not know the source's time zone %q", value).Fix("Name its equal with source.timezone")
	default:
		t.warn("the setting %s was left out: %v", name, err)
	}
	return nil
}

func (t *target) setTimezone(ctx context.Context, zone string) error {
	t.ownTimezone = zone != ""
	if err := t.set(ctx, "TimeZone", cmp.Or(zone, "UTC")); err != nil {
		return usererr.New("%w", err).At("source.timezone").Fix("Use a name such as Europe/Amsterdam")
	}
	return nil
}

// set goes by way of the session, since ALTER DATABASE would take a list such as search_path for one name.
func (t *target) set(ctx context.Context, name, value string) error {
	return pgx.BeginFunc(ctx, t.admin, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "select set_config($1, $2, true)", name, value); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, "alter database "+quote(t.database)+" set "+quote(name)+" from current")
		return err
	})
}

func databaseSettings(ctx context.Context, conn *pgx.Conn) (map[string]string, error) {
	pairs, err := collect(ctx, conn, pgx.RowTo[string], query("settings"))
	settings := map[string]string{}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		settings[name] = value
	}
	return settings, err
}

func collect[T any](ctx context.Context, conn *pgx.Conn, row pgx.RowToFunc[T], sql string, args ...any) ([]T, error) {
	rows, _ := conn.Query(ctx, sql, args...) // the rows carry the error
	return pgx.CollectRows(rows, row)
}
