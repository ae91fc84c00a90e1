package config

import (
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/conf"
)

// FromChanges is the source of actions that reads them from the changes to rows.
const FromChanges = "changes"

func (d *decoder) validateHuman(c *Config, human Human, path string) {
	d.Require(human.From == FromChanges || human.Tables == nil && human.Links == nil, path,
		"tables and links are only for from: changes.\nRemove them")
	if human.From == "" {
		d.Require(human.Query.SQL != "", path+".query", "this source has no query.\nAdd one that returns case_id and the action's fields")
		d.Require(human.About == nil, path+".about", "a query names its own cases, so it takes no about.\nRemove it, or use from")
		return
	}
	known := []string{FromChanges}
	for _, section := range c.Services {
		if supplier, ok := section.(conf.Supplier); ok {
			known = append(known, supplier.Supplies())
		}
	}
	d.Require(slices.Contains(known, human.From), path+".from", "nothing is called %q.\nWrite %s", human.From, strings.Join(known, " or "))
	d.Require(human.Query.SQL == "" && human.Kind == "" && human.Cleared == nil, path,
		"from takes the place of kind, query and cleared.\nRemove those, or give them an entry of their own")
	if human.From != FromChanges {
		return
	}
	d.Require(len(human.About) > 0, path+".about", "nothing says whose rows a case is about.\n"+
		"Map a column of the cases query to its table, as in: about: {customer_id: customers}")
	d.Require(c.Cases.Until != "", path+".from", "nothing says when the person was done, and so which changes were theirs.\n"+
		"Select that time in cases.query, and name its column in cases.until, as in: until: closed_at")
}
