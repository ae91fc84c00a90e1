package conf

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A Place is where something stands in the config file.
type Place struct {
	// File and Line stay out of digests of the config's values, which its layout must not change.
	File string `json:"-"`
	// Line counts from 1. It is 0 when the file has no such key, nor any above it.
	Line int `json:"-"`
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

// A File is a config file that has been read.
type File struct {
	// Name is as the user gave it, and Dir is its absolute folder.
	Name, Dir string
	// Lines holds the line of each key and list item, by path.
	Lines map[string]int
}

// Place returns the place of any key, such as "rewind.created.payments" or
// "setup[1]". A key that is not in the file gets the line of the nearest one above it.
func (f File) Place(path string) Place {
	for above := path; above != ""; above = above[:max(strings.LastIndexAny(above, ".["), 0)] {
		if line, ok := f.Lines[above]; ok {
			return Place{File: f.Name, Line: line, Path: path}
		}
	}
	return Place{File: f.Name, Path: path}
}

// Absolute resolves a path that the file names. An empty one stays empty.
func (f File) Absolute(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return filepath.Join(home, path[1:])
	}
	return filepath.Join(f.Dir, path)
}
