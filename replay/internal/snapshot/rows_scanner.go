package snapshot

import (
	"context"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/sqltext"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

// errNotCopyData means that only running a dump can tell its rows.
var errNotCopyData = errors.New("the dump's rows are not all COPY data")

var (
	anyIdentifier  = regexp.MustCompile(identifier)
	createdTable   = regexp.MustCompile(`^CREATE (?:UNLOGGED )?TABLE (` + qualifiedName + `)(?: PARTITION OF (` + qualifiedName + `))?`)
	attachedTable  = regexp.MustCompile(`^ALTER TABLE (?:ONLY )?(` + qualifiedName + `) ATTACH PARTITION (` + qualifiedName + `)`)
	copiedColumns  = regexp.MustCompile(`(?s)^COPY (` + qualifiedName + `) +(?:\((.*)\) )?FROM stdin;$`)
	clientEncoding = regexp.MustCompile(`^SET client_encoding = '(\w+)'`)
	// rowsStatement matches what may change rows, and a table that someone added by hand.
	rowsStatement = regexp.MustCompile(`^(?i:insert|update|delete|truncate|merge|with|do|call|copy)\b|^create table`)
)

// A relation is a table's schema and name.
type relation struct{ Schema, Name string }

func (r relation) String() string { return table{Schema: r.Schema, Name: r.Name}.String() }

func identifiers(sql string) []string {
	names := anyIdentifier.FindAllString(sql, -1)
	for i, name := range names {
		if strings.HasPrefix(name, `"`) {
			names[i] = strings.ReplaceAll(name[1:len(name)-1], `""`, `"`)
		}
	}
	return names
}

// parseRelation has no schema for a name without one, as pg_dump wrote them before 2018.
func parseRelation(sql string) relation {
	if names := identifiers(sql); len(names) == 2 {
		return relation{names[0], names[1]}
	}
	return relation{}
}

// A rowsScanner picks tables' rows out of pg_dump's SQL, and runs none of it.
type rowsScanner struct {
	to       RowsReader
	encoding string
	tables   []relation
	parents  map[relation]relation
	// divided holds the partitioned tables, which have no rows of their own.
	divided map[relation]bool
	// chosen is nil until the tables are known. It counts each one's COPY statements.
	chosen map[string]int
}

func newRowsScanner(to RowsReader) *rowsScanner {
	return &rowsScanner{to: to, encoding: "UTF8", parents: map[relation]relation{}, divided: map[relation]bool{}}
}

func (s *rowsScanner) scan(ctx context.Context, text io.Reader) error {
	statements := sqltext.NewScript(text)
	for {
		next, err := statements.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if next.Copy != nil {
			err = s.copyRows(ctx, next)
		} else {
			err = s.note(next.SQL)
		}
		if err != nil {
			return err
		}
	}
}

func (s *rowsScanner) note(sql string) error {
	if match := createdTable.FindStringSubmatch(sql); match != nil {
		created := parseRelation(match[1])
		if created.Schema == "" || s.chosen != nil {
			return errNotCopyData
		}
		s.tables, s.divided[created] = append(s.tables, created), strings.Contains(sql, "\nPARTITION BY ")
		if match[2] != "" {
			s.parents[created] = parseRelation(match[2])
		}
	} else if match := attachedTable.FindStringSubmatch(sql); match != nil {
		s.parents[parseRelation(match[2])] = parseRelation(match[1])
	} else if match := clientEncoding.FindStringSubmatch(sql); match != nil {
		s.encoding = match[1]
	} else if rowsStatement.MatchString(sql) {
		return errNotCopyData
	}
	return nil
}

func (s *rowsScanner) root(r relation) string {
	for range s.parents { // no chain is longer, unless a damaged file makes it a ring
		parent, isPartition := s.parents[r]
		if !isPartition {
			break
		}
		r = parent
	}
	return r.String()
}

func (s *rowsScanner) choose(ctx context.Context) error {
	if s.chosen != nil {
		return nil
	}
	var roots []string
	for _, r := range s.tables {
		if _, isPartition := s.parents[r]; !isPartition {
			roots = append(roots, r.String())
		}
	}
	chosen, err := s.to.Choose(ctx, roots)
	s.chosen = map[string]int{}
	for _, name := range chosen {
		s.chosen[name] = 0
	}
	return err
}

// holders lists the tables and partitions that hold the chosen rows.
func (s *rowsScanner) holders() []relation {
	return slices.DeleteFunc(slices.Clone(s.tables), func(r relation) bool {
		_, chosen := s.chosen[s.root(r)]
		return !chosen || s.divided[r]
	})
}

func (s *rowsScanner) copyRows(ctx context.Context, statement sqltext.Statement) error {
	match := copiedColumns.FindStringSubmatch(statement.SQL)
	if match == nil {
		return errNotCopyData
	}
	if err := s.choose(ctx); err != nil {
		return err
	}
	root := s.root(parseRelation(match[1]))
	if _, chosen := s.chosen[root]; !chosen {
		return nil
	}
	s.chosen[root]++
	if match[2] == "" { // a table with no columns
		return nil
	}
	return s.to.Load(ctx, root, identifiers(match[2]), s.encoding, statement.Copy)
}

// finish passes a scan's error on, or else checks that no chosen table came without its rows. pg_dump writes a COPY even for an empty one.
func (s *rowsScanner) finish(ctx context.Context, err error) error {
	if err != nil {
		return err
	}
	if err := s.choose(ctx); err != nil {
		return err
	}
	var lacking []string
	for _, r := range s.holders() {
		if s.chosen[s.root(r)]--; s.chosen[s.root(r)] < 0 {
			lacking = append(lacking, s.root(r))
		}
	}
	if len(lacking) > 0 {
		return usererr.New("it is partial: it lacks the rows of %s", list(slices.Compact(lacking))).
			Fix("Leave that backup out, or list the tables under source.exclude")
	}
	return nil
}
