// Package doubt finds the rows that an agent read, and that may not be as they were at the case's moment.
//
// A row is unsure if it differs between the copies on either side of the case, or if its own
// timestamps are later than the case and nothing rewinds it. The case's own row is not, nor is one that only the
// person changed. It was read if it is in a table that the agent queried, and its key or a foreign key
// is in the case's input, the queries or their results, or is joined to one that is.
package doubt

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
	"github.com/replaydiff/replaydiff/replay/internal/history"
	"github.com/replaydiff/replaydiff/replay/internal/past"
)

// maxDoubts is how many a case lists.
const maxDoubts = 20

// A Project is what an [Index] is made from.
type Project struct {
	Tables *catalog.Catalog
	Links  []catalog.Link
	// Readable are the tables and views that the agent's role can read.
	Readable []*catalog.Table
	Past     Past
	// May reports whether the agent's role has a privilege on a table.
	May func(privilege string, table *catalog.Table) bool
	// Stamps are those that the config names, and Touch is its compare.touch.
	Stamps func(*catalog.Table) past.Stamps
	Touch  []string
	// Oldest is the moment of the oldest case.
	Oldest time.Time
	// OwnTable and OwnColumn hold the cases' ids, if any do.
	OwnTable  *catalog.Table
	OwnColumn string
	// Described are the tables of which human says what people did to them.
	Described map[*catalog.Table]bool
}

// An Index holds the rows that are unsure for any case, by the values that lead to them. All workers share it.
type Index struct {
	Project
	byValue map[keyValue][]*suspect
	byTable map[*catalog.Table][]*suspect
	// domainsOf lists the domains in which byValue has a text.
	domainsOf map[string][]domain
	// domains and keys are caches, by column and by table.
	domains, keys sync.Map
}

// Rewound is one case on a database that stands at its moment.
type Rewound struct {
	*Index
	c *history.Case
	// untouched holds, for the tables that rewind.sql writes, the keys of the later rows that it left alone.
	untouched map[*catalog.Table]map[string]bool
}

// Find returns the doubts about what was read, and the problems that make the case invalid.
func (s *Rewound) Find(ctx context.Context, conn *pgx.Conn, reads Reads) ([]recorder.Doubt, []recorder.Problem, error) {
	doubts := slices.Clone(s.c.Doubts)
	seen := s.see(reads)
	if !slices.ContainsFunc(seen.tables, func(t *catalog.Table) bool { return len(s.byTable[t]) > 0 }) {
		return firstOf(doubts), nil, nil
	}
	if err := seen.followJoins(ctx, conn); err != nil {
		return nil, nil, fmt.Errorf("find the rows that the agent read: %w", err)
	}
	var problems []recorder.Problem
	for _, row := range s.read(seen) {
		if !s.changedAtWork(row) {
			doubts = append(doubts, row.doubt(s.c.At))
		} else if !slices.ContainsFunc(problems, func(p recorder.Problem) bool { return p.Subject == row.table.Name() }) {
			problems = append(problems, row.problem())
		}
	}
	for _, table := range seen.tables {
		if seen.cut && slices.ContainsFunc(s.byTable[table], s.unsure) {
			why := "the agent read too much to tell which rows, and some rows of " + table.Name() + " may not be as they were"
			doubts = append(doubts, recorder.Doubt{Table: table.Name(), Key: recorder.Fields{}, Why: why})
		}
	}
	return firstOf(doubts), problems, nil
}

// read lists the unsure rows that the agent may have read, nearest to the case first.
func (s *Rewound) read(seen *seen) []*suspect {
	found := map[*suspect]bool{}
	for value := range seen.values {
		for _, row := range s.byValue[value] {
			if slices.Contains(seen.tables, row.table) && s.unsure(row) && seen.leadsTo(row) {
				found[row] = true
			}
		}
	}
	return slices.SortedFunc(maps.Keys(found), func(a, b *suspect) int {
		return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.table.Name(), b.table.Name()), cmp.Compare(rowName(a.Key), rowName(b.Key)))
	})
}

// firstOf keeps one doubt for each row.
func firstOf(doubts []recorder.Doubt) (kept []recorder.Doubt) {
	for _, d := range doubts {
		sameRow := func(other recorder.Doubt) bool { return other.Table == d.Table && rowName(other.Key) == rowName(d.Key) }
		if len(kept) < maxDoubts && !slices.ContainsFunc(kept, sameRow) {
			kept = append(kept, d)
		}
	}
	return kept
}

// rowName is alike for 7 and "7".
func rowName(key recorder.Fields) string { return fmt.Sprint(map[string]any(key)) }
