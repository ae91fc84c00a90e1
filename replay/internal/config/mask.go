package config

import (
	"maps"
	"reflect"
	"slices"
	"strings"
)

func (d *decoder) validateMask(mask map[string]string) {
	for _, column := range slices.Sorted(maps.Keys(mask)) {
		d.Require(strings.Contains(column, "."), "mask."+column, "this is not a table's column.\nWrite table.column, as in customers.email")
		d.RequireOneOf("mask."+column, mask[column], "email", "name", "phone", "text", "redact", "null")
	}
}

// Queries lists every query of the config, wherever it stands, so that its literals can be masked.
func (c *Config) Queries() []*Query { return queriesIn(reflect.ValueOf(c).Elem()) }

func queriesIn(v reflect.Value) (queries []*Query) {
	if !v.CanInterface() {
		return nil
	}
	if q, isQuery := v.Addr().Interface().(*Query); isQuery {
		return []*Query{q}
	}
	if v.Kind() == reflect.Struct {
		for i := range v.NumField() {
			queries = append(queries, queriesIn(v.Field(i))...)
		}
	} else if v.Kind() == reflect.Slice {
		for i := range v.Len() {
			queries = append(queries, queriesIn(v.Index(i))...)
		}
	}
	return queries
}
