package config

import (
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/conf"
)

// ServiceTables are those that a service adds to the copy, such as helpdesk.turns. They have no schema if none does.
func (c *Config) ServiceTables() conf.Tables {
	for _, section := range c.Services {
		if tabler, ok := section.(conf.Tabler); ok && tabler.Tables().Schema != "" {
			return tabler.Tables()
		}
	}
	return conf.Tables{}
}

// IsServiceTable reports whether a table, written schema.table, is one of [Config.ServiceTables].
func (c *Config) IsServiceTable(name string) bool {
	tables := c.ServiceTables()
	table, inSchema := strings.CutPrefix(strings.ToLower(strings.ReplaceAll(name, `"`, "")), tables.Schema+".")
	return inSchema && slices.Contains(tables.Names, table)
}

// HasSource is false for a team that has only a help desk.
func (c *Config) HasSource() bool {
	_, written := c.file.Lines["source"]
	return written || c.ServiceTables().Schema == ""
}

// defaultCases takes the cases, and the end of their windows, from a service's table.
func (c *Config) defaultCases() {
	tables := c.ServiceTables()
	if tables.Schema == "" {
		return
	}
	table := tables.Schema + "." + tables.Names[0]
	if c.Cases.Query.SQL == "" {
		c.Cases.Query = Query{SQL: "select * from " + table, Place: c.Place("cases.query")}
		c.Cases.ByDefault = true
	}
	if c.Cases.Until == "" {
		c.Cases.Until, c.Cases.UntilFrom = "until", table
	}
}
