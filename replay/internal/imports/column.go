package imports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

const (
	maxColumns = 1600   // Postgres's
	maxWidth   = 16_384 // a spreadsheet's
	maxName    = 58     // leaves room for a number within Postgres's 63 bytes
)

var errTooWide = usererr.New("the file is over the limit of 1,600 columns").Fix("Export fewer")

var systemColumns = []string{"ctid", "xmin", "xmax", "cmin", "cmax", "tableoid"}

type column struct {
	name, kind  string
	conventions conventions
	zone        *time.Location // nil until it is known
}

// addColumn numbers a name that is taken: comment, comment_2.
func (f *File) addColumn(label string) error {
	if len(f.columns) == maxColumns {
		return errTooWide
	}
	base := cmp.Or(snakeCase(label), fmt.Sprintf("column_%d", len(f.columns)+1))
	c := &column{name: base, kind: "text"}
	for f.uses[c.name] > 0 || slices.Contains(systemColumns, c.name) {
		f.uses[base] = max(f.uses[base], 1) + 1
		c.name = fmt.Sprintf("%s_%d", base, f.uses[base])
	}
	f.uses[c.name] = 1
	for name, kind := range f.settings.Types {
		if c.answersTo(name) {
			c.kind = kind
		}
	}
	if c.zone = f.zone; c.kind == "time" {
		c.zone = f.zoneFor(c, label)
	}
	f.columns = append(f.columns, c)
	return nil
}

func (c *column) answersTo(name string) bool { return c.name == name || c.name == snakeCase(name) }

func (f *File) names() (names []string) {
	for _, c := range f.columns[f.margin:] {
		names = append(names, c.name)
	}
	return names
}

// snakeCase gives "Solved at", "SOLVED AT" and "solvedAt" one name.
func snakeCase(label string) string {
	var name strings.Builder
	previous := ' '
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }
	for _, r := range norm.NFC.String(label) {
		if inWord(r) && name.Len() < maxName-4 {
			if name.Len() > 0 && (!inWord(previous) || unicode.IsLower(previous) && unicode.IsUpper(r)) {
				name.WriteByte('_')
			}
			name.WriteRune(unicode.ToLower(r))
		}
		previous = r
	}
	return name.String()
}

// tidy removes what differs between two savings of one text, and NUL, which Postgres cannot store.
func tidy(text string) string {
	text = strings.ReplaceAll(strings.ToValidUTF8(text, "\ufffd"), "\x00", "")
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	return norm.NFC.String(strings.TrimSpace(text))
}
