package jobqueue

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"
	"text/template"
)

// templates has each library's by its file.
var templates = sync.OnceValue(func() map[string]*template.Template {
	all := map[string]*template.Template{}
	for _, l := range libraries {
		all[l.file] = template.Must(template.ParseFS(files, "sql/queue.sql", "sql/"+l.file+".sql"))
	}
	return all
})

// A statement is what the files in sql/ are filled from. Its methods return SQL.
type statement struct {
	Queue
	RealClock bool
}

// render cannot fail on data, only on a mistake in a template.
func (s statement) render(name string) string {
	var text strings.Builder
	if err := templates()[s.library.file].ExecuteTemplate(&text, name, s); err != nil {
		panic(err)
	}
	return text.String()
}

func (s statement) Jobs() string           { return s.table(s.library.jobs).SQL() }
func (s statement) Backlog() []string      { return s.backlog() }
func (s statement) Time() string           { return strings.Fields(s.library.columns)[0] }
func (s statement) Soon() string           { return fmt.Sprintf("'%g seconds'", Soon.Seconds()) }
func (s statement) Has(column string) bool { return slices.Contains(s.columns, column) }

// Either is for a column that was renamed.
func (s statement) Either(column, former string) string {
	if s.Has(column) {
		return column
	}
	return former
}

// Beside is the first of some tables that the schema has, or nothing.
func (s statement) Beside(relations ...string) string {
	for _, relation := range relations {
		if slices.Contains(s.tables, relation) {
			return s.table(relation).SQL()
		}
	}
	return ""
}

// Channel starts with the schema, as River's and Oban's do.
func (s statement) Channel(topic string) string {
	return "E'" + strings.NewReplacer(`'`, `''`, `\`, `\\`).Replace(s.schema+"."+topic) + "'"
}

// Function names one of ours that is for this queue alone.
func (s statement) Function(purpose string) string {
	return fmt.Sprintf("replaydiff.%s_%.8x", purpose, sha256.Sum256([]byte(s.Jobs())))
}
