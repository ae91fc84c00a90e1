package imports

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/width"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

// conventions are the spellings that the unambiguous values of a column show.
type conventions struct{ decimalMark, dateOrder string }

const mixed = "mixed"

func (h *conventions) add(seen conventions) {
	h.decimalMark, h.dateOrder = agree(h.decimalMark, seen.decimalMark), agree(h.dateOrder, seen.dateOrder)
}

func agree(a, b string) string {
	if a != "" && b != "" && a != b {
		return mixed
	}
	return cmp.Or(a, b)
}

var damagedID = text.LazyRegexp(`^\d(?:[.,]\d+)?[eE]\+(?:1[1-9]|[2-9]\d)$`)

// survey learns from a value. What is wrong with it is found when it is converted.
func (f *File) survey(c *column, line int, value cell) {
	if strings.Contains(value.text, "+") && damagedID().MatchString(value.text) && c.kind != "decimal" {
		f.warn("damaged "+c.name, line, "column %s has a long number that a spreadsheet rounded, so it matches no id; "+
			"export the file again and do not open it", c.name)
	}
	var seen conventions
	switch c.kind {
	case "integer", "decimal":
		if n, ok := splitNumber(width.Fold.String(value.text)); ok && !value.number {
			seen.decimalMark = n.mark()
		}
	case "time", "date":
		if t, err := splitTime(width.Fold.String(value.text)); err == nil {
			seen.dateOrder = t.order()
		}
	}
	c.conventions.add(seen)
	f.conventions.add(seen)
}

var nulls = []string{"", "-", "–", "—", "null", "none", "nil", "n/a", "na", "nan", "nat", `\n`}

func (f *File) convert(c *column, value cell, fallbackZone string) (converted string, err error) {
	if c.kind == "text" {
		return value.text, nil
	}
	if slices.Contains(nulls, strings.ToLower(value.text)) || slices.Contains(f.settings.Nulls, value.text) {
		return "", nil
	}
	text := width.Fold.String(value.text)
	switch c.kind {
	case "json":
		converted, err = parseJSON(value.text)
	case "boolean":
		converted, err = parseBoolean(text)
	case "integer", "decimal":
		mark := cmp.Or(f.settings.DecimalMark, c.conventions.decimalMark, f.conventions.decimalMark)
		if value.number {
			mark = point
		}
		converted, err = parseNumber(text, mark, f.settings.DecimalMark != "", c.kind == "integer")
	default:
		reader := timeReader{
			order: cmp.Or(f.settings.DateOrder, c.conventions.dateOrder, f.conventions.dateOrder), orderIsSet: f.settings.DateOrder != "",
			repeated: f.settings.RepeatedTime, zone: func() (*time.Location, error) { return f.zoneOf(c, fallbackZone) },
		}
		converted, err = reader.parse(text, c.kind == "date")
	}
	if err != nil {
		return "", fmt.Errorf("%.60q %w", value.text, err)
	}
	return converted, nil
}

func (f *File) zoneOf(c *column, fallback string) (_ *time.Location, err error) {
	if c.zone == nil {
		if c.zone, err = time.LoadLocation(fallback); err != nil {
			return nil, usererr.New("names no time zone").Fix("Set timezone, as in timezone: Europe/Amsterdam")
		}
		f.warn("zone", 0, "times that name no zone were read in the source's, %s; set timezone to confirm or change that", fallback)
	}
	return c.zone, nil
}

// notA is the error for a value that no setting of spelling would make readable.
func notA(thing string) error {
	return usererr.New("is not %s", thing).Fix("Correct it, list it under nulls or its line under skip_lines, or take the column out of types")
}

func parseBoolean(text string) (string, error) {
	switch strings.ToLower(text) {
	case "true", "t", "yes", "y", "1", "on", "ja", "waar", "wahr", "oui", "vrai", "sí", "verdadero":
		return "true", nil
	case "false", "f", "no", "n", "0", "off", "nee", "onwaar", "nein", "falsch", "non", "faux", "falso":
		return "false", nil
	}
	return "", notA("true or false")
}

func parseJSON(text string) (string, error) {
	if !json.Valid([]byte(text)) {
		return "", notA("JSON")
	}
	return text, nil
}
