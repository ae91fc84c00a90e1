package config

import (
	"fmt"
	"os"
)

// ExpandSource returns the source with its ${NAME}s read and its dump's path
// absolute. It is a step of its own because a run from a snapshot must not need them.
func (c *Config) ExpandSource() (Source, error) {
	var found faults
	expand := func(path, text string) string {
		value, err := Expand(text, os.LookupEnv)
		if err != nil {
			found.add(c.Place(path), "%v", err)
		} else if value == "" && text != "" {
			// An empty URL would mean whichever database the PG* variables point at.
			found.add(c.Place(path), "%s is empty.\nGive the variable a value", text)
		}
		return value
	}
	source := Source{
		URL:      expand("source.url", c.Source.URL),
		Dump:     c.absolute(expand("source.dump", c.Source.Dump)),
		Timezone: expand("source.timezone", c.Source.Timezone),
	}
	for i, pattern := range c.Source.Exclude {
		source.Exclude = append(source.Exclude, expand(fmt.Sprintf("source.exclude[%d]", i), pattern))
	}
	if c.Source.URL == "" && c.Source.Dump == "" {
		found.add(c.Place("source"), "there is no database to copy.\nGive url: ${PRODUCTION_URL}, or dump: with a file from pg_dump")
	}
	if err := found.err(); err != nil {
		return Source{}, err
	}
	return source, nil
}
