package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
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
		return Grant{}, fmt.Errorf("%q is not one table.\nWrite orders, or \"orders(status, refunded_at)\" for some of its columns", text)
	}
	grant := Grant{Table: strings.TrimSpace(match[1]), Place: place}
	if !strings.Contains(text, "(") {
		return grant, nil
	}
	for column := range strings.SplitSeq(match[2], ",") {
		grant.Columns = append(grant.Columns, strings.TrimSpace(column))
	}
	if slices.Contains(grant.Columns, "") {
		return Grant{}, fmt.Errorf("%q lacks a column's name.\nName the columns, or drop the parentheses to grant the whole table", text)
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
