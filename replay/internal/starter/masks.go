package starter

import (
	"regexp"
	"slices"
	"strings"
)

var (
	address    = regexp.MustCompile(`^[^@\s]+@[^@\s]+\.[^@\s]+$`)
	emailName  = regexp.MustCompile(`(^|_)e?_?mail(_address)?$`)
	phoneName  = regexp.MustCompile(`(^|_)(phone|mobile|telephone)(_number)?$`)
	personName = regexp.MustCompile(`(^|_)((first|last|full|given|family|middle|customer|contact|billing|shipping)_?name|surname)$`)
	proseName  = regexp.MustCompile(`(^|_)(body|subject|message|notes?|comments?)$`)
	streetName = regexp.MustCompile(`(^|_)(street|iban|(billing|shipping|street)_address|address_?(line_?)?[12])$|^address$`)
)

func (d *draft) planMasks() {
	for _, t := range slices.Concat(d.own(), d.copies) {
		if slices.Contains(d.Exclude, t.Name()) {
			continue
		}
		for _, column := range t.Columns {
			if column.Category != "S" || column.Generated || strings.ContainsAny(column.Name, `."`) { // a mask's key cannot spell these
				continue
			}
			if mask := d.maskFor(t, column.Name); mask != "" {
				d.Mask = append(d.Mask, setting{t.Name() + "." + column.Name, mask})
			}
		}
	}
}

func (d *draft) maskFor(t *table, column string) string {
	name := snake(column)
	switch {
	case emailName.MatchString(name), t.holds(column, address):
		return "email"
	case phoneName.MatchString(name):
		return "phone"
	case personName.MatchString(name), name == "name" && t.is("customer", "user", "person", "contact", "member", "client", "employee", "address"):
		return "name"
	case streetName.MatchString(name), secretName.MatchString(name) && !strings.HasSuffix(name, "_type"):
		return "redact"
	case proseName.MatchString(name), d.leadsToCases(t) && slices.Contains([]string{"title", "description", "text", "content", "question"}, name):
		return "text"
	}
	return ""
}
