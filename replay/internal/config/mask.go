package config

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/conf"
)

func (d *decoder) validateMask(c *Config) {
	mask := c.Mask
	for _, column := range slices.Sorted(maps.Keys(mask)) {
		d.Require(strings.Contains(column, "."), "mask."+column, "this is not a table's column.\nWrite table.column, as in customers.email")
		d.RequireOneOf("mask."+column, mask[column], "email", "name", "phone", "text", "redact", "null")
		d.Require(!c.IsServiceTable(column[:max(strings.LastIndex(column, "."), 0)]) || mask[column] != "redact" && mask[column] != "null",
			"mask."+column, "the API would still serve what this hides.\nWrite email, name, phone or text, which hold for all of the history")
	}
}

// Queries lists every query of the config, wherever it stands, so that its literals can be masked.
func (c *Config) Queries() []*Query { return within[Query](reflect.ValueOf(c).Elem()) }

// Data returns each text outside the queries that may quote production's rows.
func (c *Config) Data() []*conf.Data { return within[conf.Data](reflect.ValueOf(c).Elem()) }

func within[T any](v reflect.Value) (found []*T) {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if v = reflect.Indirect(v); !v.CanAddr() || !v.CanInterface() {
		return nil
	}
	if one, ok := v.Addr().Interface().(*T); ok {
		return []*T{one}
	}
	if v.Kind() == reflect.Struct {
		for i := range v.NumField() {
			found = append(found, within[T](v.Field(i))...)
		}
	} else if v.Kind() == reflect.Slice {
		for i := range v.Len() {
			found = append(found, within[T](v.Index(i))...)
		}
	} else if v.Kind() == reflect.Map {
		for _, value := range v.Seq2() {
			found = append(found, within[T](value)...)
		}
	}
	return found
}
