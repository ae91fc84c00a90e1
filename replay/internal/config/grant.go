package config

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

// A Grant is a table, written "orders", or some of its columns, written "orders(status, refunded_at)".
type Grant struct {
	Table   string
	Columns []string
	Place   Place
}

var grantForm = regexp.MustCompile(`^([^(),]+)(?:\(([^()]*)\))?$`)

func parseGrant(text string, place Place) (Grant, error) {
	match := grantForm.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return Grant{}, usererr.New("%q is not one table", text).Fix("Write orders, or \"orders(status, refunded_at)\" for some of its columns")
	}
	grant := Grant{Table: strings.TrimSpace(match[1]), Place: place}
	if !strings.Contains(text, "(") {
		return grant, nil
	}
	for column := range strings.SplitSeq(match[2], ",") {
		grant.Columns = append(grant.Columns, strings.TrimSpace(column))
	}
	if slices.Contains(grant.Columns, "") {
		return Grant{}, usererr.New("%q lacks a column's name", text).Fix("Name the columns, or drop the parentheses to grant the whole table")
	}
	return grant, nil
}

// rejoin mends [orders(status, refunded_at)], which YAML splits at the comma.
func rejoin(items []*yaml.Node) []*yaml.Node {
	var joined []*yaml.Node
	open := false
	for _, item := range items {
		if open && isPlain(item) {
			whole := *joined[len(joined)-1]
			whole.Value += ", " + item.Value
			item, joined = &whole, joined[:len(joined)-1]
		}
		joined = append(joined, item)
		open = isPlain(item) && strings.Count(item.Value, "(") > strings.Count(item.Value, ")")
	}
	return joined
}

// isPlain reports whether n is text without quotes.
func isPlain(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Style == 0 }
