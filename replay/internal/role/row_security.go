package role

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
)

//go:embed row_security.sql
var rowSecuritySQL string

// RowSecurity is what policies keep from the agent. A query that they empty gives no error, so nothing else would tell.
type RowSecurity struct {
	// Hidden are the granted tables in which no policy applies to the role.
	Hidden   []string
	Warnings []string
}

// policies says, of one table with row security, for which of the role's privileges a policy applies and for which none does.
type policies struct {
	open, shut []string
	// roles are those that the policies for the shut privileges name.
	roles []string
}

// CheckRowSecurity needs a new connection, as a setting once made stays defined.
func (r *Role) CheckRowSecurity(ctx context.Context, conn *pgx.Conn) (found RowSecurity, err error) {
	if r.config.Role.BypassRLS {
		return found, nil
	}
	secured, err := r.policies(ctx, conn)
	if err != nil {
		return found, fmt.Errorf("read the row-security policies: %w", err)
	}
	var roles, blank []string
	for _, table := range r.tables.Tables {
		p := secured[table.OID]
		switch {
		case p == nil:
		case len(p.open) == 0:
			found.Hidden, roles = append(found.Hidden, table.Name()), append(roles, p.roles...)
		case len(p.shut) > 0:
			found.warn("row security lets the role %s no row of %s, as no policy for that applies to it. %s",
				strings.Join(p.shut, " or "), table.Name(), policyRemedy(p.roles))
		}
		if p != nil && slices.Contains(p.open, "select") {
			if none, err := r.seesNone(ctx, conn, table); err != nil {
				return found, err
			} else if none {
				blank = append(blank, table.Name())
			}
		}
	}
	if len(found.Hidden) > 0 {
		found.warn("row security hides every row of %s from the agent, as no policy applies to its role. %s",
			text.List(found.Hidden, 10), policyRemedy(roles))
	}
	if len(blank) > 0 {
		found.warn("row security shows the role no row of %s. Unless the agent sets its user or tenant itself, "+
			"set that under role.settings.", text.List(blank, 10))
	}
	return found, nil
}

func (s *RowSecurity) warn(format string, args ...any) {
	s.Warnings = append(s.Warnings, fmt.Sprintf(format, args...))
}

func policyRemedy(roles []string) string {
	const bypass = "role.bypass_rls: true if its login bypasses row security in production, as Supabase's service_role does."
	if len(roles) == 0 {
		return "Set " + bypass
	}
	slices.Sort(roles)
	return fmt.Sprintf("List its production role under role.member_of (the policies name %s), or set %s", text.List(slices.Compact(roles), 5), bypass)
}

// policies covers the granted tables that have row security, by their OIDs.
func (r *Role) policies(ctx context.Context, conn *pgx.Conn) (map[uint32]*policies, error) {
	secured := map[uint32]*policies{}
	for _, privilege := range slices.Sorted(maps.Keys(r.granted)) {
		var oid uint32
		var applies bool
		var roles []string
		rows, _ := conn.Query(ctx, rowSecuritySQL, catalog.OIDs(r.granted[privilege]), privilege, Name) // ForEachRow reports the error
		_, err := pgx.ForEachRow(rows, []any{&oid, &applies, &roles}, func() error {
			if secured[oid] == nil {
				secured[oid] = &policies{}
			}
			if p := secured[oid]; applies {
				p.open = append(p.open, privilege)
			} else {
				p.shut, p.roles = append(p.shut, privilege), append(p.roles, roles...)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return secured, nil
}

// seesNone tells whether a table has rows, and the role with its settings is shown none of them.
func (r *Role) seesNone(ctx context.Context, conn *pgx.Conn, table *catalog.Table) (bool, error) {
	tx, err := conn.Begin(ctx)
	if err != nil {
		return false, err
	}
	defer tx.Rollback(ctx) //nolint:errcheck // if it fails, so does the connection's next use
	var has, sees bool
	anyRow := "select exists (select from " + table.SQL() + ")"
	if err := tx.QueryRow(ctx, anyRow).Scan(&has); err != nil || !has {
		return false, err
	}
	asAgent := &pgx.Batch{}
	for name, value := range r.config.Role.Settings {
		asAgent.Queue("select set_config($1, $2, true)", name, value)
	}
	asAgent.Queue("set local statement_timeout = '1s'")
	asAgent.Queue("set local role " + Name)
	if err = tx.SendBatch(ctx, asAgent).Close(); err == nil {
		err = tx.QueryRow(ctx, anyRow).Scan(&sees)
	}
	// A policy may fail on a setting that is not made yet, or search a large table in vain until the timeout.
	if _, refused := errors.AsType[*pgconn.PgError](err); refused {
		return true, nil
	}
	return !sees, err
}
