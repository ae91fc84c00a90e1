package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Source is the production database, or a dump of it. Read it through [Config.ExpandSource].
type Source struct {
	URL  string `yaml:"url"`
	Dump string `yaml:"dump"`
	// Exclude lists the tables that are copied without rows. A * stands for any text.
	Exclude  []string `yaml:"exclude"`
	Timezone string   `yaml:"timezone"`
	// Where has, per table, the condition for the rows that are copied.
	Where map[string]string `yaml:"where"`
	// SkipExtensions lists the extensions that are left out, with what depends on them.
	SkipExtensions []string `yaml:"skip_extensions"`
}

// ExpandSource returns the source with its ${NAME}s read and its dump's path
// absolute. It is a step of its own because a run from a snapshot must not need them.
func (c *Config) ExpandSource() (Source, error) {
	late := c.checker()
	source := Source{
		URL:      late.Expand("source.url", c.Source.URL),
		Dump:     late.Absolute(late.Expand("source.dump", c.Source.Dump)),
		Timezone: late.Expand("source.timezone", c.Source.Timezone),
	}
	for i, pattern := range c.Source.Exclude {
		source.Exclude = append(source.Exclude, late.Expand(fmt.Sprintf("source.exclude[%d]", i), pattern))
	}
	for i, name := range c.Source.SkipExtensions {
		source.SkipExtensions = append(source.SkipExtensions, late.Expand(fmt.Sprintf("source.skip_extensions[%d]", i), name))
	}
	if len(c.Source.Where) > 0 {
		source.Where = map[string]string{}
	}
	for _, table := range slices.Sorted(maps.Keys(c.Source.Where)) {
		source.Where[table] = late.Expand("source.where."+table, c.Source.Where[table])
	}
	if c.Source.URL == "" && c.Source.Dump == "" && c.HasSource() {
		late.Add(c.Place("source"), "there is no database to copy.\nGive url: ${PRODUCTION_URL}, or dump: with a file from pg_dump")
	}
	if err := late.Err(); err != nil {
		return Source{}, err
	}
	return source, nil
}

func (d *decoder) validateSource(source Source) {
	d.Require(source.URL == "" || source.Dump == "", "source", "both url and dump are given.\nKeep the one to copy from")
	for _, table := range slices.Sorted(maps.Keys(source.Where)) {
		d.Require(strings.TrimSpace(source.Where[table]) != "", "source.where."+table,
			"there is no condition.\nWrite one in SQL, such as \"created_at > now() - interval '90 days'\"")
	}
}
