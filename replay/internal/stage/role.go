package stage

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/stage/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/stage/query"
	"github.com/replaydiff/replaydiff/replay/internal/stage/reach"
)

// agentRole holds the agent's grants. Each worker logs in as a member of it.
const agentRole = "replaydiff_agent"

//go:embed role.sql
var restrictRoleSQL string

// A role is what the config lets the agent do.
type role struct {
	config *config.Config
	tables *catalog.Catalog
	// reads holds the readable columns of each table.
	reads map[*catalog.Table][]string
}

func createRole(ctx context.Context, conn *pgx.Conn, cfg *config.Config, tables *catalog.Catalog) (*role, error) {
	r := &role{config: cfg, tables: tables, reads: map[*catalog.Table][]string{}}
	if _, err := conn.Exec(ctx, pgserver.CreateRole(agentRole, "nologin")); err != nil {
		return nil, fmt.Errorf("create the agent's role: %w", err)
	}
	if err := r.join(ctx, conn); err != nil {
		return nil, err
	}
	for _, privilege := range []struct {
		name   string
		grants []config.Grant
	}{{"select", cfg.Role.Select}, {"insert", cfg.Role.Insert}, {"update", cfg.Role.Update}, {"delete", cfg.Role.Delete}} {
		for _, grant := range privilege.grants {
			if err := r.grant(ctx, conn, privilege.name, grant); err != nil {
				return nil, fmt.Errorf("%s: %w", grant.Place, err)
			}
		}
	}
	for _, function := range cfg.Role.Execute {
		if err := grantExecute(ctx, conn, function); err != nil {
			return nil, fmt.Errorf("%s: %w", cfg.Place("role.execute"), err)
		}
	}
	return r, nil
}

// join makes the role a member of production's roles, for their policies alone.
func (r *role) join(ctx context.Context, conn *pgx.Conn) error {
	place := r.config.Place("role.member_of")
	const remedy = "Name only roles that row-security policies name and that own nothing"
	for _, name := range r.config.Role.MemberOf {
		if strings.HasPrefix(name, "pg_") || strings.HasPrefix(name, "replaydiff_") {
			return fmt.Errorf("%s: %s is a built-in role, which would bring grants.\n%s", place, name, remedy)
		}
		if _, err := conn.Exec(ctx, "grant "+catalog.Quote(name)+" to "+agentRole); query.Refusal(err) != nil {
			return fmt.Errorf("%s: no policy or grant of the source names a role %q.\n%s", place, name, remedy)
		} else if err != nil {
			return err
		}
	}
	_, err := conn.Exec(ctx, restrictRoleSQL)
	if refusal := query.Refusal(err); refusal != nil {
		return fmt.Errorf("%s: %s.\n%s", place, refusal.Message, remedy)
	}
	return err
}

func (r *role) grant(ctx context.Context, conn *pgx.Conn, privilege string, grant config.Grant) error {
	table, err := r.tables.Find(grant.Table)
	if err != nil {
		return fmt.Errorf("%w\nWrite a table outside public as schema.table, and create the agent's own tables in a setup file", err)
	}
	for _, name := range grant.Columns {
		if table.Column(name) == nil {
			return table.NoColumn(name)
		}
	}
	columns := ""
	if len(grant.Columns) > 0 {
		columns = "(" + catalog.Each(grant.Columns, "%s", ", ") + ")"
	}
	if _, err := conn.Exec(ctx, fmt.Sprintf("grant usage on schema %s to %s; grant %s %s on %s to %[2]s",
		catalog.Quote(table.Schema), agentRole, privilege, columns, table.SQL())); err != nil {
		return err
	}
	switch privilege {
	case "select":
		r.noteRead(table, grant.Columns)
	case "insert":
		return grantSequences(ctx, conn, r.tables.Beneath(table))
	}
	return nil
}

func (r *role) noteRead(table *catalog.Table, columns []string) {
	if len(columns) == 0 {
		for _, column := range table.Columns {
			columns = append(columns, column.Name)
		}
	}
	r.reads[table] = append(r.reads[table], columns...)
}

// readable lists the tables and views that the role can read, in the catalog's order.
func (r *role) readable() []*catalog.Table {
	var tables []*catalog.Table
	for _, table := range r.tables.Tables {
		if len(r.reads[table]) > 0 {
			tables = append(tables, table)
		}
	}
	return tables
}

// materializedViews lists those that the role can read, or that its functions, policies and triggers name.
func (r *role) materializedViews(ctx context.Context, conn *pgx.Conn) ([]*catalog.Table, error) {
	oids, err := reach.Relations(ctx, conn, agentRole)
	if err != nil {
		return nil, err
	}
	reached := r.readable()
	for _, oid := range oids {
		reached = append(reached, r.tables.ByOID(oid))
	}
	return slices.DeleteFunc(r.tables.Beneath(reached...), func(t *catalog.Table) bool { return !t.Materialized() }), nil
}

// grantSequences lets inserts use the sequences behind the tables' defaults and identities.
func grantSequences(ctx context.Context, conn *pgx.Conn, tables []*catalog.Table) error {
	var oids []uint32
	for _, table := range tables {
		oids = append(oids, table.OID)
	}
	_, err := execEach(ctx, conn, `select format('grant usage on sequence %s to %I', s.oid::regclass, $2::text)
		from pg_class s where s.relkind = 'S' and s.oid in (
			select objid from pg_depend where classid = 'pg_class'::regclass and refobjid = any($1)
			union select d.refobjid from pg_depend d join pg_attrdef a on d.classid = 'pg_attrdef'::regclass and d.objid = a.oid
			where a.adrelid = any($1))`, oids, agentRole)
	return err
}

// grantExecute takes a bare name, for all its overloads, or a signature.
func grantExecute(ctx context.Context, conn *pgx.Conn, function string) error {
	granted, err := execEach(ctx, conn, `select format('grant usage on schema %I to %2$I; grant execute on routine %3$s to %2$I',
			n.nspname, $2::text, p.oid::regprocedure)
		from pg_proc p join pg_namespace n on n.oid = p.pronamespace
		where n.nspname <> 'pg_catalog' and case when $1 like '%(%' then p.oid = to_regprocedure($1)
			else n.nspname || '.' || p.proname in ($1, 'public.' || $1) end`, function, agentRole)
	if err == nil && granted == 0 {
		return fmt.Errorf("there is no function %q.\nWrite a function outside public as schema.function", function)
	}
	return err
}

// execEach runs the statements that a query returns, and counts them.
func execEach(ctx context.Context, conn *pgx.Conn, sql string, args ...any) (int, error) {
	rows, _ := conn.Query(ctx, sql, args...) // CollectRows reports the error
	statements, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return 0, err
	}
	_, err = conn.Exec(ctx, strings.Join(statements, ";\n"))
	return len(statements), err
}
