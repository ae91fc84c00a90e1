package config

import (
	"maps"
	"slices"
	"strings"
)

func (d *decoder) validateMask(mask map[string]string) {
	for _, column := range slices.Sorted(maps.Keys(mask)) {
		d.require(strings.Contains(column, "."), "mask."+column, "this is not a table's column.\nWrite table.column, as in customers.email")
		d.requireOneOf("mask."+column, mask[column], "email", "name", "phone", "text", "redact", "null")
	}
}
