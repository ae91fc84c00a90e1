// Package role makes the restricted role under which the agent works, and says what it can reach.
package role

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/pgserver"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/config"
	"github.com/replaydiff/replaydiff/replay/internal/query"
	"github.com/replaydiff/replaydiff/replay/internal/role/reach"
)

// Name is the role that holds the agent's grants. Each worker logs in as a member of it.
const Name = "replaydiff_agent"

//go:embed role.sql
var restrictRoleSQL string

// A Role is what the config lets the agent do.
type Role struct {
	// name is the role in Postgres, and section what the config says under key.
	name, key string
	section   config.Role
	// app has the role of each process of the application.
	app []*Role

	config *config.Config
	tables *catalog.Catalog
	// granted holds the tables of each privilege, and reads the readable columns of each table.
	granted map[string][]*catalog.Table
	reads   map[*catalog.Table][]string
}

// Create makes the role, and gives it the grants of the config.
func Create(ctx context.Context, conn *pgx.Conn, cfg *config.Config, tables *catalog.Catalog) (*Role, error) {
	r := newRole(Name, "role", cfg.Role, cfg, tables)
	if _, err := conn.Exec(ctx, pgserver.CreateRole(Name, "nologin"+r.Attributes())); err != nil {
		return nil, fmt.Errorf("create the agent's role: %w", err)
	}
	if err := r.join(ctx, conn); err != nil {
		return nil, err
	}
	return r, r.grantAll(ctx, conn)
}

func newRole(name, key string, section config.Role, cfg *config.Config, tables *catalog.Catalog) *Role {
	return &Role{
		name: name, key: key, section: section, config: cfg, tables: tables,
		granted: map[string][]*catalog.Table{}, reads: map[*catalog.Table][]string{},
	}
}

func (r *Role) grantAll(ctx context.Context, conn *pgx.Conn) error {
	for _, privilege := range []struct {
		name   string
		grants []config.Grant
	}{{"select", r.section.Select}, {"insert", r.section.Insert}, {"update", r.section.Update}, {"delete", r.section.Delete}} {
		for _, grant := range privilege.grants {
			if err := r.grant(ctx, conn, privilege.name, grant); err != nil {
				return fmt.Errorf("%s: %w", grant.Place, err)
			}
		}
	}
	for _, function := range r.section.Execute {
		if err := grantExecute(ctx, conn, function, r.grantees()); err != nil {
			return fmt.Errorf("%s: %w", r.config.Place(r.key+".execute"), err)
		}
	}
	return nil
}

// Attributes are for each worker's login too, as they do not pass to a role's members.
func (r *Role) Attributes() string {
	if r.section.BypassRLS {
		return " bypassrls"
	}
	return ""
}

// grantees include the roles of member_of, so that the agent keeps its grants after SET ROLE, which is how Supabase's clients work.
func (r *Role) grantees() string {
	if r.name != Name { // the agent may be in the same roles
		return r.name
	}
	return catalog.Each(append([]string{Name}, r.config.Role.MemberOf...), "%s", ", ")
}

// join makes the role a member of production's roles, for their policies alone.
func (r *Role) join(ctx context.Context, conn *pgx.Conn) error {
	place := r.config.Place(r.key + ".member_of")
	const remedy = "Name only roles that row-security policies name and that own nothing"
	for _, name := range r.section.MemberOf {
		if strings.HasPrefix(name, "pg_") || strings.HasPrefix(name, "replaydiff_") {
			return usererr.New("%s is a built-in role, which would bring grants", name).At(place).Fix("%s", remedy)
		}
		if _, err := conn.Exec(ctx, "grant "+catalog.Quote(name)+" to "+r.name); query.Refusal(err) != nil {
			return usererr.New("no policy or grant of the source names a role %q", name).At(place).Fix("%s", remedy)
		} else if err != nil {
			return err
		}
	}
	if r.name != Name {
		return nil
	}
	_, err := conn.Exec(ctx, restrictRoleSQL)
	if refusal := query.Refusal(err); refusal != nil {
		return usererr.New("%s", refusal.Message).At(place).Fix("%s", remedy)
	}
	return err
}

func (r *Role) grant(ctx context.Context, conn *pgx.Conn, privilege string, grant config.Grant) error {
	tables, err := r.find(grant.Table)
	if err != nil {
		return fmt.Errorf("%w\nWrite a table outside public as schema.table, and create the agent's own tables in a setup file", err)
	}
	for _, table := range tables {
		if err := r.grantOn(ctx, conn, privilege, table, grant.Columns); err != nil {
			return err
		}
	}
	return nil
}

// find returns the table that a name stands for, or those that a pattern does. No pattern reaches the imports.
func (r *Role) find(name string) ([]*catalog.Table, error) {
	if !strings.Contains(name, "*") {
		table, err := r.tables.Find(name)
		return []*catalog.Table{table}, err
	}
	tables := slices.DeleteFunc(r.tables.Match(name), func(t *catalog.Table) bool { return IsImport(r.config, t) })
	if len(tables) == 0 {
		return nil, fmt.Errorf("%q matches no table in the source or the setup files", name)
	}
	return tables, nil
}

// IsImport tells whether a table holds one of the config's imports, or a service's history.
func IsImport(cfg *config.Config, table *catalog.Table) bool {
	_, imported := cfg.Imports[table.Relation]
	return imported && table.Schema == "imports" || cfg.IsServiceTable(table.Schema+"."+table.Relation)
}

func (r *Role) grantOn(ctx context.Context, conn *pgx.Conn, privilege string, table *catalog.Table, columns []string) error {
	for _, name := range columns {
		if table.Column(name) == nil {
			return table.NoColumn(name)
		}
	}
	list := ""
	if len(columns) > 0 {
		list = "(" + catalog.Each(columns, "%s", ", ") + ")"
	}
	if _, err := conn.Exec(ctx, fmt.Sprintf("grant usage on schema %s to %s; grant %s %s on %s to %[2]s",
		catalog.Quote(table.Schema), r.grantees(), privilege, list, table.SQL())); err != nil {
		return err
	}
	r.granted[privilege] = append(r.granted[privilege], table)
	switch privilege {
	case "select":
		r.noteRead(table, columns)
	case "insert":
		return grantSequences(ctx, conn, r.tables.Beneath(table), r.grantees())
	}
	return nil
}

func (r *Role) noteRead(table *catalog.Table, columns []string) {
	if len(columns) == 0 {
		for _, column := range table.Columns {
			columns = append(columns, column.Name)
		}
	}
	r.reads[table] = append(r.reads[table], columns...)
}

// Reads lists the columns of a table that the role can read, itself or through the application. So do the methods below.
func (r *Role) Reads(table *catalog.Table) []string {
	columns := slices.Clip(r.reads[table])
	for _, process := range r.app {
		for _, name := range process.reads[table] {
			if !slices.Contains(columns, name) {
				columns = append(columns, name)
			}
		}
	}
	return columns
}

// May tells whether the role has a privilege on a table, or on a view of it.
func (r *Role) May(privilege string, table *catalog.Table) bool {
	return slices.Contains(r.tables.Beneath(r.granted[privilege]...), table) ||
		slices.ContainsFunc(r.app, func(process *Role) bool { return process.May(privilege, table) })
}

// Readable lists the tables and views that the role can read, in the catalog's order.
func (r *Role) Readable() []*catalog.Table {
	var tables []*catalog.Table
	for _, table := range r.tables.Tables {
		if len(r.Reads(table)) > 0 {
			tables = append(tables, table)
		}
	}
	return tables
}

// MaterializedViews lists those that the role can read, or that its functions, policies and triggers name.
func (r *Role) MaterializedViews(ctx context.Context, conn *pgx.Conn) ([]*catalog.Table, error) {
	oids, err := reach.Relations(ctx, conn, Name)
	if err != nil {
		return nil, err
	}
	reached := r.Readable()
	for _, oid := range oids {
		reached = append(reached, r.tables.ByOID(oid))
	}
	return slices.DeleteFunc(r.tables.Beneath(reached...), func(t *catalog.Table) bool { return !t.Materialized() }), nil
}

// grantSequences lets inserts use the sequences behind the tables' defaults and identities.
func grantSequences(ctx context.Context, conn *pgx.Conn, tables []*catalog.Table, grantees string) error {
	_, err := execEach(ctx, conn, `select format('grant usage on sequence %s to %s', s.oid::regclass, $2::text)
		from pg_class s where s.relkind = 'S' and s.oid in (
			select objid from pg_depend where classid = 'pg_class'::regclass and refobjid = any($1)
			union select d.refobjid from pg_depend d join pg_attrdef a on d.classid = 'pg_attrdef'::regclass and d.objid = a.oid
			where a.adrelid = any($1))`, catalog.OIDs(tables), grantees)
	return err
}

// grantExecute takes a bare name, for all its overloads, or a signature.
func grantExecute(ctx context.Context, conn *pgx.Conn, function, grantees string) error {
	granted, err := execEach(ctx, conn, `select format('grant usage on schema %I to %2$s; grant execute on routine %3$s to %2$s',
			n.nspname, $2::text, p.oid::regprocedure)
		from pg_proc p join pg_namespace n on n.oid = p.pronamespace
		where n.nspname <> 'pg_catalog' and case when $1 like '%(%' then p.oid = to_regprocedure($1)
			else n.nspname || '.' || p.proname in ($1, 'public.' || $1) end`, function, grantees)
	if err == nil && granted == 0 {
		return usererr.New("there is no function %q", function).Fix("Write a function outside public as schema.function")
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
