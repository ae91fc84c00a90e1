// Package grants finds out which of its grants an agent used.
//
// Postgres analyses each distinct statement, as the agent's role and without running it. The query tree that results
// holds every privilege that the executor would check, with views, policies, rules and defaults expanded (tree.go).
// Postgres analyses the body of a routine or a trigger only as it runs. A grant that such code names is unsure (unsure.go).
package grants

import (
	"context"
	_ "embed"
	"fmt"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/recorder"
)

var (
	//go:embed grants.sql
	grantsSQL string
	//go:embed objects.sql
	objectsSQL string
	//go:embed links.sql
	linksSQL string
)

// An object is a relation, a routine or a schema.
type object struct {
	OID uint32
	// Sort is table (for views too), sequence, routine or schema.
	Sort, Name     string
	Schema         uint32
	Language, Body string
	// Columns are by their number less one, dropped ones included.
	Columns []string
}

// A right is a privilege on an object.
type right struct {
	oid       uint32
	privilege string
}

// A catalog is what the analysis needs to know of the template. Its copies have the same OIDs.
type catalog struct {
	objects map[uint32]*object
	// byName is by name in lower case.
	byName map[string][]*object
	// oddNames are those that are more than one word.
	oddNames []string
	links    map[right][]uint32

	grants []recorder.Grant
	// rights has the right of each grant.
	rights []right
}

func loadCatalog(ctx context.Context, conn *pgx.Conn, role string) (*catalog, error) {
	c := &catalog{objects: map[uint32]*object{}, byName: map[string][]*object{}, links: map[right][]uint32{}, grants: []recorder.Grant{}}
	err := pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		// Types are then printed with their schemas. Compiling these queries would take longer than running them.
		if _, err := tx.Exec(ctx, "set local search_path = pg_catalog; set local jit = off"); err != nil {
			return err
		}
		if err := c.loadObjects(ctx, tx); err != nil {
			return err
		}
		if err := c.loadLinks(ctx, tx); err != nil {
			return err
		}
		return c.loadGrants(ctx, tx, role)
	})
	if err != nil {
		return nil, fmt.Errorf("list the grants of the agent's role: %w", err)
	}
	return c, nil
}

func (c *catalog) loadObjects(ctx context.Context, tx pgx.Tx) error {
	rows, _ := tx.Query(ctx, objectsSQL) // CollectRows reports the error
	objects, err := pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[object])
	for _, o := range objects {
		name := strings.ToLower(o.Name)
		if len(c.byName[name]) == 0 && strings.ContainsFunc(name, endsWord) {
			c.oddNames = append(c.oddNames, name)
		}
		c.objects[o.OID], c.byName[name] = o, append(c.byName[name], o)
	}
	return err
}

func (c *catalog) loadLinks(ctx context.Context, tx pgx.Tx) error {
	var from right
	var to uint32
	rows, _ := tx.Query(ctx, linksSQL) // ForEachRow reports the error
	_, err := pgx.ForEachRow(rows, []any{&from.oid, &from.privilege, &to}, func() error {
		c.links[from] = append(c.links[from], to)
		return nil
	})
	return err
}

func (c *catalog) loadGrants(ctx context.Context, tx pgx.Tx, role string) error {
	var r right
	var g recorder.Grant
	var sort, schema, name, arguments string
	rows, _ := tx.Query(ctx, grantsSQL, role) // ForEachRow reports the error
	_, err := pgx.ForEachRow(rows, []any{&r.oid, &r.privilege, &sort, &schema, &name, &arguments, &g.WholeTable, &g.Columns}, func() error {
		path := pgx.Identifier{name}
		g.Privilege, g.Object = r.privilege, readable(name)+arguments
		if schema != "" {
			path, g.Schema = pgx.Identifier{schema, name}, "schema "+readable(schema)
		}
		if schema != "" && schema != "public" {
			g.Object = readable(schema) + "." + g.Object
		}
		if sort != "table" {
			g.Object = sort + " " + g.Object
		}
		g.Target = sort + " " + path.Sanitize() + arguments
		c.grants, c.rights = append(c.grants, g), append(c.rights, r)
		g = recorder.Grant{}
		return nil
	})
	return err
}

var plainName = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)

// readable quotes only a name that could be taken for another.
func readable(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	return pgx.Identifier{name}.Sanitize()
}
