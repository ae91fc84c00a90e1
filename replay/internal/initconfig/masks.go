package initconfig

import (
	"regexp"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/replay/internal/catalog"
)

var (
	address    = regexp.MustCompile(`^[^@\s]+@[^@\s]+\.[^@\s]+$`)
	emailName  = regexp.MustCompile(`(^|_)e?_?mail(_address|_change)?$`)
	phoneName  = regexp.MustCompile(`(^|_)(phone|mobile|telephone)(_number|_change)?$`)
	personName = regexp.MustCompile(`(^|_)((first|last|full|given|family|middle|customer|contact|billing|shipping)_?name|surname)$`)
	proseName  = regexp.MustCompile(`(^|_)(body|subject|message|notes?|comments?)$`)
	streetName = regexp.MustCompile(`(^|_)(street|iban|(billing|shipping|street)_address|address_?(line_?)?[12])$|^address$`)
)

func (d *draft) planMasks() {
	for _, t := range slices.Concat(d.own(), d.copies, d.platform, d.bookkeeping) {
		if slices.Contains(d.Exclude, t.Name()) {
			continue
		}
		for _, column := range t.Columns {
			if column.Generated || strings.ContainsAny(column.Name, `."`) { // a mask's key cannot spell these
				continue
			}
			if mask := d.maskFor(t, column); mask != "" {
				d.Mask = append(d.Mask, setting{t.Name() + "." + column.Name, mask})
			}
		}
	}
}

func (d *draft) maskFor(t *table, column catalog.Column) string {
	name := text.Snake(column.Name)
	switch {
	case t.isSecret(column):
		return t.secretMask(column)
	case column.Category != "S":
		return ""
	case emailName.MatchString(name), t.holds(column.Name, address):
		return "email"
	case phoneName.MatchString(name):
		return "phone"
	case personName.MatchString(name), name == "name" && t.is("customer", "user", "person", "contact", "member", "client", "employee", "address"):
		return "name"
	case streetName.MatchString(name):
		return "redact"
	case proseName.MatchString(name), d.leadsToCases(t) && slices.Contains([]string{"title", "description", "text", "content", "question"}, name):
		return "text"
	}
	return ""
}
