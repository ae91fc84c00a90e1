// Package config reads replaydiff.yaml.
//
// The structs below and the services' sections are the schema: a field's yaml tag is its key, and any other
// key is an error. A field tagged expand:"later" keeps its ${NAME}s for whoever uses it.
package config

import (
	"time"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/conf"
)

// A Config describes one project. Its paths are absolute.
type Config struct {
	// Path is the config file, and Dir its folder.
	Path string
	Dir  string
	// Hash covers all that can change a recording. It leaves out compare,
	// comments and layout, and takes each ${NAME} as written.
	Hash string

	Version    int                `yaml:"version"`
	Source     Source             `yaml:"source" expand:"later"`
	Postgres   Postgres           `yaml:"postgres"`
	Cache      *Cache             `yaml:"cache"`
	Setup      []string           `yaml:"setup"`
	Imports    map[string]Import  `yaml:"imports"`
	Cases      Cases              `yaml:"cases"`
	Human      []Human            `yaml:"human"`
	Rewind     Rewind             `yaml:"rewind"`
	Role       Role               `yaml:"role"`
	Agent      Agent              `yaml:"agent"`
	App        map[string]Process `yaml:"app"`
	Settle     *Settle            `yaml:"settle"`
	Compare    differ.Rules       `yaml:"compare"`
	Network    Network            `yaml:"network"`
	Limits     Limits             `yaml:"limits"`
	Mask       map[string]string  `yaml:"mask"`
	Safeguards Safeguards         `yaml:"safeguards"`
	// Processes are those of App, in the file's order.
	Processes []Process
	// Services are the sections that the services bring.
	Services []conf.Section

	file conf.File
}

// Cases says which cases are replayed.
type Cases struct {
	Last  int   `yaml:"last"`
	Query Query `yaml:"query"`
	// ByDefault is set when the user wrote no query, and the cases are a service's table as it is.
	ByDefault bool
	// Until names the column that says when the person was done.
	Until string `yaml:"until"`
	// UntilFrom is the service's table that has that column, for a query that leaves it out.
	UntilFrom string
	// Grace is how long after that their jobs and webhooks still count.
	Grace time.Duration `yaml:"grace"`
	// Skip gives the reason for each case id that is left out.
	Skip map[string]string `yaml:"skip"`
}

// Human is one source of what people did.
type Human struct {
	// Kind may be empty when the query has a kind column.
	Kind     string `yaml:"kind"`
	Query    Query  `yaml:"query"`
	Optional bool   `yaml:"optional"`
	// Cleared names the columns in which null is a value, and not "not recorded".
	Cleared []string `yaml:"cleared"`
	// From names what supplies the actions in place of a query: "changes", or a service.
	From string `yaml:"from"`
	// About maps a column of the case to what its value is the key of. That is the case's subject.
	About map[string]string `yaml:"about"`
	// Customer is for from: stripe. It names the column of the case that has a customer's id or address.
	Customer string `yaml:"customer"`
	// Tables and Links are for from: changes.
	Tables []string          `yaml:"tables"`
	Links  map[string]string `yaml:"links"`
	// LeakCheck is nil when it is not given, which means true.
	LeakCheck *bool `yaml:"leak_check"`
}

// Role is all that the agent may do in the database.
type Role struct {
	Select   []Grant  `yaml:"select"`
	Insert   []Grant  `yaml:"insert"`
	Update   []Grant  `yaml:"update"`
	Delete   []Grant  `yaml:"delete"`
	Execute  []string `yaml:"execute"`
	MemberOf []string `yaml:"member_of"`
	// BypassRLS lets the role see every row of the tables that it is granted.
	BypassRLS bool `yaml:"bypass_rls"`
	// Settings include the defaults for statement_timeout and lock_timeout.
	Settings map[string]string `yaml:"settings"`
}

// The words that services' sections use too.
type (
	Query = conf.Query
	Place = conf.Place
)

// Expand is [conf.Expand].
var Expand = conf.Expand

// Place returns the place of any key, such as "rewind.created.payments" or "setup[1]".
func (c *Config) Place(path string) Place { return c.file.Place(path) }

// ReadKeys has the services read their credentials. Only a command that starts an agent needs them.
func (c *Config) ReadKeys() error {
	for _, section := range c.Services {
		if reader, ok := section.(conf.KeyReader); ok {
			if err := reader.ReadKeys(c.checker()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Config) checker() *conf.Checker {
	return &conf.Checker{File: conf.File{Name: c.file.Name, Dir: c.Dir, Lines: c.file.Lines}}
}
