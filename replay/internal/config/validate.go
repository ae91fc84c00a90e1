package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ"
)

// MaxCases is the most cases that one run may replay.
const MaxCases = 100_000

func (d *decoder) validate(c *Config) {
	_, versioned := d.written["version"]
	d.Require(versioned, "version", "the config does not say which format it is in.\nAdd version: %d as its first line", version)
	d.Require(c.Version == version, "version", "there is no version %d.\nWrite version: %d", c.Version, version)
	d.validateSource(c.Source)
	d.validatePostgres(c.Postgres)
	d.validateCache(c.Cache)
	d.validateImports(c.Imports)
	d.validateHistory(c)
	d.validateRewind(c.Rewind)
	d.validateRole("role", c.Role)
	d.validateAgent(c.Agent)
	d.validateApp(c.Processes)
	d.validateSettle(c.SettleSection())
	d.validateRules(c.Compare)
	d.validateNetwork(c.Network)
	for _, section := range c.Services {
		section.Validate(&d.Checker)
	}
	d.validateLimits(c.Limits)
	d.validateMask(c)
}

func (d *decoder) validateHistory(c *Config) {
	d.Require(c.Cases.Query.SQL != "", "cases.query",
		"there is no query for the cases.\nAdd one such as: select id, picked_up_at as at, body from tickets")
	d.Require(c.Cases.Last > 0, "cases.last", "%d would replay no case.\nWrite 1 or more", c.Cases.Last)
	d.Require(c.Cases.Last <= MaxCases, "cases.last",
		"%d is over the limit of 100,000 cases a run.\nLower it, and split the history over several runs", c.Cases.Last)
	d.Require(c.Cases.Grace >= 0, "cases.grace", "%s would end a case before the person was done.\nWrite 0s or more", c.Cases.Grace)
	d.Require(len(c.Human) > 0, "human", "nothing says what people did, so there is nothing to compare with.\n"+
		`Add a source such as: {kind: refund, query: "select ticket_id as case_id, amount from refunds"}`)
	for i, human := range c.Human {
		d.validateHuman(c, human, fmt.Sprintf("human[%d]", i))
	}
}

func (d *decoder) validateRole(key string, role Role) {
	for i, grant := range role.Delete {
		d.Require(grant.Columns == nil, fmt.Sprintf("%s.delete[%d]", key, i),
			"a delete removes whole rows, so it takes no columns.\nWrite just %s", grant.Table)
	}
	for _, name := range slices.Sorted(maps.Keys(role.Settings)) {
		_, hasDefault := defaultSettings[strings.ToLower(name)]
		d.Require(role.Settings[name] != "" || !hasDefault, key+".settings."+name, "there is no value.\nWrite one such as 5s, or 0 for no limit")
	}
}

// validateRules gives the differ's complaint, which starts with a key's path, that key's line.
func (d *decoder) validateRules(rules differ.Rules) {
	if err := rules.Validate(); err != nil {
		path, message, _ := strings.Cut(err.Error(), ": ")
		d.Require(false, path, "%s", message)
	}
}
