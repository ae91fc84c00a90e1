package config

import (
	"fmt"
	"strings"
)

// A Place is where something stands in the config file.
type Place struct {
	File string
	// Line counts from 1. It is 0 when the file has no such key, nor any above it.
	Line int
	// Path is a key's path, such as "cases.query" or "human[0] (refund)".
	Path string
}

// String is the start of a message: "replaydiff.yaml:14: human[0] (refund)".
func (p Place) String() string {
	text := p.File
	if p.Line > 0 {
		text = fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	if text == "" || p.Path == "" {
		return text + p.Path
	}
	return text + ": " + p.Path
}

// Place returns the place of any key, such as "rewind.created.payments" or
// "setup[1]". A key that is not in the file gets the line of the nearest one above it.
func (c *Config) Place(path string) Place { return c.places.of(path) }

// places holds the line of each key and list item, by path.
type places struct {
	file  string
	lines map[string]int
}

func (p places) of(path string) Place {
	for above := path; above != ""; above = above[:max(strings.LastIndexAny(above, ".["), 0)] {
		if line, ok := p.lines[above]; ok {
			return Place{File: p.file, Line: line, Path: path}
		}
	}
	return Place{File: p.file, Path: path}
}
