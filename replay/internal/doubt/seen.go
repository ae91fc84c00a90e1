package doubt

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/sqltext"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/tap"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
)

// Reads are what an agent asked of the database.
type Reads struct {
	Statements tap.Statements
	Uses       []recorder.Use
	// Foreseen is set where no agent ran. One is then taken to read all that it may about the case.
	Foreseen bool
}

// seen holds the values that came before the agent's eyes.
type seen struct {
	*Index
	tables []*catalog.Table
	values map[keyValue]sight
	// joined lists the tables of each statement that has several.
	joined [][]*catalog.Table
	cut    bool
}

// A sight says how a value came up.
type sight struct {
	// asked is set if the agent was given it or sent it, and read holds the columns that it came out of.
	asked bool
	read  []domain
}

var (
	word     = text.LazyRegexp(`[\pL\pN_$]+`)
	listItem = text.LazyRegexp(`[^\s"\\,:(){}\[\]]+`)
	integer  = text.LazyRegexp(`^-?\d{1,18}$`)
)

func (s *Rewound) see(reads Reads) *seen {
	n := &seen{Index: s.Index, values: map[keyValue]sight{}, cut: reads.Statements.Cut || reads.Statements.ValuesCut}
	if len(s.byTable) == 0 {
		return n
	}
	for _, use := range reads.Uses {
		if table, err := s.Tables.Find(use.Object); err == nil && use.Privilege == "select" {
			n.tables = append(n.tables, s.Tables.ByOID(table.Root))
		}
	}
	if reads.Foreseen {
		n.tables = s.Readable
		n.joined = [][]*catalog.Table{s.Tables.Beneath(s.Readable...)}
	}
	n.tables = s.Tables.Beneath(n.tables...)
	n.addInput(s.c.Case)
	for sql := range reads.Statements.Types {
		n.addStatement(sql, reads.Statements)
	}
	for origin, values := range reads.Statements.Values {
		if origin.Parameter == 0 {
			n.addResult(s.Tables.ByOID(origin.Table), origin.Column, values)
		}
	}
	return n
}

func (n *seen) addInput(c recorder.Case) {
	if n.OwnTable != nil {
		n.add(n.domainOf(n.OwnTable, n.OwnColumn), c.ID, domain{})
	}
	for name, value := range c.Input {
		spelt, isText := value.(string)
		if !isText {
			raw, _ := json.Marshal(value) // it was read from JSON
			spelt = string(raw)
		}
		n.addNamed(n.Tables.Tables, name, spelt)
	}
}

func (n *seen) addStatement(sql string, statements tap.Statements) {
	words := word().FindAllString(strings.ToLower(sql), -1)
	named := n.Tables.Beneath(slices.DeleteFunc(slices.Clone(n.tables), func(t *catalog.Table) bool {
		return !slices.Contains(words, word().FindString(strings.ToLower(t.Relation)))
	})...)
	if len(named) > 1 {
		n.joined = append(n.joined, named)
	}
	for _, v := range sqltext.Values(sql) {
		if v.Parameter == 0 {
			n.addNamed(named, v.Column, v.Text)
			continue
		}
		for value := range statements.Values[tap.Origin{SQL: sql, Parameter: v.Parameter}] {
			n.addNamed(named, v.Column, value)
		}
	}
}

// addNamed takes a value to stand for what the columns of its name do, in some tables.
func (n *seen) addNamed(tables []*catalog.Table, name, value string) {
	found := false
	for _, table := range tables {
		if table.Column(name) != nil && table.HoldsRows() {
			found = true
			n.add(n.domainOf(table, name), value, domain{})
		}
	}
	if !found {
		n.add(domain{}, value, domain{})
	}
}

func (n *seen) addResult(table *catalog.Table, number uint16, values map[string]bool) {
	var stands, from domain
	if table != nil && table.HoldsRows() {
		if i := slices.IndexFunc(table.Columns, func(c catalog.Column) bool { return c.Number == number }); i >= 0 {
			from = domain{n.Tables.ByOID(table.Root), table.Columns[i].Name}
			stands = n.domainOf(from.table, from.column)
		}
	}
	for value := range values {
		n.add(stands, value, from)
	}
}

// add notes a value, or the items of an array or of JSON. It was asked for unless it came from a known column.
func (n *seen) add(stands domain, value string, from domain) {
	items := []string{value}
	if value != "" && strings.ContainsAny(value[:1], "{[(") {
		items = append(items, listItem().FindAllString(value, -1)...)
	}
	for _, item := range items {
		for _, d := range n.domainsFor(stands, item) {
			known := n.values[keyValue{d, item}]
			if known.asked = known.asked || from.table == nil; !known.asked && !slices.Contains(known.read, from) {
				known.read = append(known.read, from)
			}
			n.values[keyValue{d, item}] = known
		}
	}
}

// domainsFor goes by the column only for a whole number. A longer key is seldom equal by chance.
func (n *seen) domainsFor(stands domain, value string) []domain {
	if stands.table != nil && integer().MatchString(value) {
		return []domain{stands, {}}
	}
	return append(slices.Clip(n.domainsOf[value]), stands)
}

// leadsTo passes over a foreign key that only came out of the same column of another row: orders of one shop do not lead to each other.
func (n *seen) leadsTo(row *suspect) bool {
	wholeKey := true
	for _, r := range row.references {
		how, found := n.values[r.keyValue]
		if row.Key[r.column] != nil && row.table.Column(r.column).Category != "D" {
			wholeKey = wholeKey && found
		}
		own := domain{row.table, r.column}
		readElsewhere := slices.ContainsFunc(how.read, func(d domain) bool { return d != own })
		if found && n.findsRows(own) && (how.asked || isUnique(row.table, r.column) || readElsewhere) {
			return true
		}
	}
	return wholeKey
}
