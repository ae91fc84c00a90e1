package config

import (
	"fmt"
	"maps"
	"slices"
)

// Rewind says how rows are taken back to a case's moment.
type Rewind struct {
	Changes []Query `yaml:"changes"`
	// Backups are older copies of the source. Read them through [Config.ExpandBackups].
	Backups []Backup `yaml:"backups" expand:"later"`
	// Recorded is a folder that replaydiff record wrote. Read it through [Config.ExpandRecorded].
	Recorded string `yaml:"recorded" expand:"later"`
	// Created names, per table or for "*", the column that holds when a row was made.
	Created map[string]string `yaml:"created"`
	// Keep has, per table, the condition for the rows that are never rewound.
	Keep map[string]*Query `yaml:"keep"`
	SQL  []Query           `yaml:"sql"`
}

// A Backup is a dump, a pattern for several, or a server on which one was restored.
type Backup struct {
	Dump string `yaml:"dump"`
	URL  string `yaml:"url"`
	// At is the moment that it shows.
	At string `yaml:"at"`
}

// ExpandBackups is [Config.ExpandSource] for the backups.
func (c *Config) ExpandBackups() (backups []Backup, err error) {
	late := c.checker()
	for i, b := range c.Rewind.Backups {
		path := fmt.Sprintf("rewind.backups[%d].", i)
		backups = append(backups, Backup{
			Dump: late.Absolute(late.Expand(path+"dump", b.Dump)), URL: late.Expand(path+"url", b.URL), At: late.Expand(path+"at", b.At),
		})
	}
	return backups, late.Err()
}

// ExpandRecorded is [Config.ExpandSource] for the recording's folder.
func (c *Config) ExpandRecorded() (string, error) {
	late := c.checker()
	dir := late.Absolute(late.Expand("rewind.recorded", c.Rewind.Recorded))
	return dir, late.Err()
}

func (d *decoder) validateRewind(rewind Rewind) {
	for _, table := range slices.Sorted(maps.Keys(rewind.Created)) {
		d.Require(rewind.Created[table] != "", "rewind.created."+table,
			"no column is named.\nName the one that holds when a row was made, such as created_at")
	}
	for _, table := range slices.Sorted(maps.Keys(rewind.Keep)) {
		d.Require(rewind.Keep[table] != nil && rewind.Keep[table].SQL != "", "rewind.keep."+table,
			"there is no condition.\nWrite one in SQL, such as \"name = 'Support agent'\", or \"true\" for every row")
	}
	for i, b := range rewind.Backups {
		path := fmt.Sprintf("rewind.backups[%d]", i)
		d.Require(b.Dump != "" || b.URL != "", path, "there is no backup.\nGive dump: with a file from pg_dump, or url: with a restored server")
		d.Require(b.Dump == "" || b.URL == "", path, "both url and dump are given.\nKeep one, and list the other apart")
		d.Require(b.URL == "" || b.At != "", path, "a server does not say which moment it shows.\nAdd it, as in at: 2026-12-01T02:00:00Z")
	}
}
