package config

import (
	"maps"
	"regexp"
	"slices"
	"unicode/utf8"
)

// An Import is a file that becomes the table imports.<name>. The settings after
// Types are needed only where the file itself leaves a doubt.
type Import struct {
	File string `yaml:"file" json:"-"`
	// Timezone is that of the times that name none.
	Timezone string `yaml:"timezone" json:"timezone,omitempty"`
	// Types gives the type of each column that is not text.
	Types map[string]string `yaml:"types" json:"types,omitempty"`

	Encoding  string `yaml:"encoding" json:"encoding,omitempty"`
	Separator string `yaml:"separator" json:"separator,omitempty"`
	// Sheet names a workbook's sheet, and Records the dotted path to the list in a JSON object.
	Sheet   string `yaml:"sheet" json:"sheet,omitempty"`
	Records string `yaml:"records" json:"records,omitempty"`
	// HeaderLine and SkipLines count from 1, as an editor or a spreadsheet does.
	HeaderLine int   `yaml:"header_line" json:"header_line,omitempty"`
	SkipLines  []int `yaml:"skip_lines" json:"skip_lines,omitempty"`
	// Nulls are further spellings of "no value" in typed columns.
	Nulls        []string `yaml:"nulls" json:"nulls,omitempty"`
	DecimalMark  string   `yaml:"decimal_mark" json:"decimal_mark,omitempty"`
	DateOrder    string   `yaml:"date_order" json:"date_order,omitempty"`
	RepeatedTime string   `yaml:"repeated_time" json:"repeated_time,omitempty"`
}

var importName = regexp.MustCompile(`^[a-z_][a-z0-9_]{0,62}$`)

func (d *decoder) validateImports(imports map[string]Import) {
	for _, name := range slices.Sorted(maps.Keys(imports)) {
		plain := importName.MatchString(name)
		d.Require(plain, "imports."+name, "this is the name of a table in your queries.\nUse only lower-case letters, digits and _")
		d.validateImport("imports."+name, imports[name])
	}
}

func (d *decoder) validateImport(path string, file Import) {
	d.Require(file.File != "", path+".file", "no file is named.\nWrite one such as file: tickets.csv")
	for _, column := range slices.Sorted(maps.Keys(file.Types)) {
		d.RequireOneOf(path+".types."+column, file.Types[column], "text", "integer", "decimal", "time", "date", "boolean", "json")
	}
	oneCharacter := len(file.Separator) == 1 && file.Separator[0] < utf8.RuneSelf && file.Separator != `"`
	d.Require(file.Separator == "" || file.Separator == "tab" || oneCharacter, path+".separator",
		"%q cannot separate columns.\nWrite one character in quotes, such as \";\", or tab", file.Separator)
	d.Require(file.HeaderLine >= 0, path+".header_line", "lines count from 1.\nWrite the number of the line that names the columns")
	if file.DecimalMark != "" {
		d.RequireOneOf(path+".decimal_mark", file.DecimalMark, "point", "comma")
	}
	if file.DateOrder != "" {
		d.RequireOneOf(path+".date_order", file.DateOrder, "dmy", "mdy", "ymd")
	}
	if file.RepeatedTime != "" {
		d.RequireOneOf(path+".repeated_time", file.RepeatedTime, "earlier", "later")
	}
}
