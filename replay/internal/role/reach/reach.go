// Package reach finds the tables whose rows can make no difference to a case, so that workers' copies go without them.
//
// A table matters if the agent's role has a grant on it, if SQL that runs during the cases names it,
// or if one that matters leads to it: by a view, policy, trigger, rule, function, foreign key or inheritance.
// SQL is read as a bag of words, whatever the schema, which errs towards keeping a table.
// Once code is reached that makes up its SQL as it runs, every table matters.
package reach

import (
	"context"
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/replaydiff/replaydiff/internal/text"
)

var (
	//go:embed relations.sql
	relationsSQL string
	//go:embed functions.sql
	functionsSQL string

	word = text.LazyRegexp(`[\pL\pN_]+`)
	// dynamic matches what runs SQL that is made from strings.
	dynamic = regexp.MustCompile(`(?i)\b(execute|crosstab\d?|connectby|ts_stat|ts_rewrite|\w+_to_xml\w*)\b|\bu&"`)
)

// Uses are all that touches the database while cases run.
type Uses struct {
	// Role is the agent's, if it exists yet. Read and Written are tables that it will be granted, as the config names them.
	Role          string
	Read, Written []string
	// Queries only read. Statements may write too.
	Queries, Statements []string
}

// An object is a table, a view or a function.
type object struct {
	OID          uint32
	Schema, Name string
	// Table is the quoted name of one that holds rows.
	Table string
	// Foreign marks a function in a language that we cannot read.
	Function, Foreign bool
	// Read and Written say how it is used from the start. A function that may run counts as written.
	Read, Written bool
	// Code runs when it is written: a function's body, or triggers and rules.
	View, Policies, Code string
	// Parents and Children are by foreign key, and Kin by inheritance or partition.
	Parents, Children, Kin []uint32
	// Serials has, for each unique index, those of its columns that get a fresh value by default.
	Serials [][]string

	reached use
}

type use int

const (
	unused use = iota
	read
	written
)

type graph struct {
	byOID map[uint32]*object
	// byWord holds objects by the first word of their names.
	byWord map[string][]*object
	blind  bool
}

// Unreachable returns the quoted names of the tables that can be emptied together.
func Unreachable(ctx context.Context, conn *pgx.Conn, uses Uses) (tables []string, err error) {
	g, err := explore(ctx, conn, uses)
	if err != nil || g.blind {
		return nil, err
	}
	for _, o := range g.byOID {
		if o.Table != "" && o.reached == unused {
			tables = append(tables, o.Table)
		}
	}
	slices.Sort(tables)
	return tables, nil
}

// Relations returns the OIDs of the tables and views that a role's grants lead to by name, in order.
func Relations(ctx context.Context, conn *pgx.Conn, role string) (oids []uint32, err error) {
	g, err := explore(ctx, conn, Uses{Role: role})
	if err != nil {
		return nil, err
	}
	for _, o := range g.byOID {
		if !o.Function && o.reached != unused {
			oids = append(oids, o.OID)
		}
	}
	slices.Sort(oids)
	return oids, nil
}

func explore(ctx context.Context, conn *pgx.Conn, uses Uses) (*graph, error) {
	role := pgtype.Text{String: uses.Role, Valid: uses.Role != ""}
	rows, _ := conn.Query(ctx, relationsSQL+"union all\n"+functionsSQL, role) // CollectRows reports the error
	objects, err := pgx.CollectRows(rows, pgx.RowTo[*object])
	if err != nil {
		return nil, fmt.Errorf("find the tables that the agent can reach: %w", err)
	}
	g := newGraph(objects)
	for _, o := range objects {
		if o.Written || !word().MatchString(o.Name) {
			g.reach(o, written)
		} else if o.Read {
			g.reach(o, read)
		}
	}
	g.grant(uses.Read, read)
	g.grant(uses.Written, written)
	g.run(strings.Join(uses.Queries, "\n"), read)
	g.run(strings.Join(uses.Statements, "\n"), written)
	return g, nil
}

func newGraph(objects []*object) *graph {
	g := &graph{byOID: map[uint32]*object{}, byWord: map[string][]*object{}}
	for _, o := range objects {
		first := word().FindString(strings.ToLower(o.Name))
		g.byOID[o.OID], g.byWord[first] = o, append(g.byWord[first], o)
	}
	return g
}

func (g *graph) reach(o *object, how use) {
	if o != nil && o.Function {
		how = written
	}
	if o == nil || o.reached >= how {
		return
	}
	o.reached = how
	if o.Function {
		g.blind = g.blind || o.Foreign
		g.run(g.withoutAppends(o.Code), written)
		return
	}
	g.blind = g.blind || dynamic.MatchString(o.View+" "+o.Policies)
	g.mention(o.View, how)
	g.mention(o.Policies, read)
	g.reachAll(o.Kin, how)
	g.reachAll(o.Parents, read)
	if how == written {
		g.mention(o.Code, written)
		g.reachAll(o.Children, written)
	}
}

func (g *graph) reachAll(oids []uint32, how use) {
	for _, oid := range oids {
		g.reach(g.byOID[oid], how)
	}
}

// grant reaches tables by name or by pattern. A * stands for any text, and a pattern with no schema is about public.
func (g *graph) grant(names []string, how use) {
	for _, name := range names {
		if !strings.Contains(name, "*") {
			g.mention(name, how)
			continue
		}
		if !strings.Contains(name, ".") {
			name = "public." + name
		}
		pattern := text.Wildcard(strings.ReplaceAll(name, `"`, ""))
		for _, o := range g.byOID {
			if !o.Function && pattern.MatchString(o.Schema+"."+o.Name) {
				g.reach(o, how)
			}
		}
	}
}

func (g *graph) run(sql string, how use) {
	g.blind = g.blind || dynamic.MatchString(sql)
	g.mention(sql, how)
}

// mention reaches each object that has all the words of its name in the text.
func (g *graph) mention(text string, how use) {
	present := map[string]bool{}
	for _, w := range words(text) {
		present[w] = true
	}
	for w := range present {
		for _, o := range g.byWord[w] {
			if !slices.ContainsFunc(words(o.Name), func(part string) bool { return !present[part] }) {
				g.reach(o, how)
			}
		}
	}
}

func words(text string) []string { return word().FindAllString(strings.ToLower(text), -1) }
