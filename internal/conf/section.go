// Package conf is what a part of the program needs to bring its own section of replaydiff.yaml.
package conf

import "iter"

// A Section is a pointer to the value of one key, which holds the defaults until the file is read into it.
//
// A field's yaml tag is its key, and any other key is an error. A field tagged
// expand:"later" keeps its ${NAME}s for [Checker.Expand].
type Section interface {
	// Key is the section's path, such as "stripe" or "network.stubs". It is empty if there is nothing to configure.
	Key() string
	// Validate checks the values that were read, and makes paths absolute.
	Validate(*Checker)
}

// A KeyReader is a section with credentials. ReadKeys expands and checks them, and sends nothing.
// It is called before the source is copied, and only by the commands that start an agent.
type KeyReader interface {
	ReadKeys(*Checker) error
}

// NoSection is embedded by a [Section] that has nothing to configure.
type NoSection struct{}

// Key implements [Section].
func (NoSection) Key() string { return "" }

// Validate implements [Section].
func (NoSection) Validate(*Checker) {}

// A Query is SQL that knows where it was written. Its literals are masked as the rows are.
type Query struct {
	SQL   string
	Place Place
}

// Data is text that may quote production's rows, and so is masked as they are.
type Data string

// A Supplier is a section whose service knows what people did. Supplies is its name in "from:" under human.
type Supplier interface{ Supplies() string }

// A Saver is a section that names files of its service's own objects. Masks and snapshots cover them.
type Saver interface {
	// Saved gives the file or folder, which is empty if none is named, and its objects as JSON with [encoding/json.Number].
	Saved() (path string, objects iter.Seq2[map[string]any, error])
}

// A Tabler is a [Saver] whose objects the config's queries can read as tables. The agent cannot.
type Tabler interface{ Tables() Tables }

// A Surveyor is a section that can read files before any config names them, for init.
type Surveyor interface {
	Survey(path string) (Survey, error)
}

// A Survey is what a help desk's files hold.
type Survey struct {
	// Kind is the product's name in the config.
	Kind string
	// Found is for people, one thing a line. Tags are all that tickets have had.
	Found, Tags []string
}

// Tables are those of one service. They have no schema if its section is empty.
type Tables struct {
	Schema string
	// Names starts with the table that is the default for cases. That has the columns id, at and until.
	Names []string
	// SQL creates them.
	SQL string
	// Rows gives one table's. It makes them of the copy's objects or, if those are nil, of the service's files.
	Rows func(copied iter.Seq2[map[string]any, error], table string) (iter.Seq[[]any], error)
}
