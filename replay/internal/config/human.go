package config

import (
	"cmp"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/conf"
)

// FromChanges is the source of actions that reads them from the changes to rows.
const FromChanges = "changes"

const fromStripe = "stripe"

// Subjects maps each column of the case that says what it is about to what its value names. The key is the one that the config has for that.
func (h Human) Subjects() (key string, about map[string]string) {
	if h.From == fromStripe {
		return "customer", map[string]string{cmp.Or(h.Customer, "requester_email"): "Stripe customer"}
	}
	return "about", h.About
}

func (d *decoder) validateHuman(c *Config, human Human, path string) {
	d.Require(human.From == FromChanges || human.Tables == nil && human.Links == nil, path,
		"tables and links are only for from: changes.\nRemove them")
	d.Require(human.From == fromStripe || human.Customer == "", path+".customer", "customer is only for from: stripe.\nRemove it")
	d.Require(human.From != fromStripe || human.About == nil, path+".about", "from: stripe is about a customer.\nName the column in customer")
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
