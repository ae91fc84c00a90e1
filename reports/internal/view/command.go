package view

import (
	"os"
	"path/filepath"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
)

// ShowCommand gives the shortest command that shows a case from the working
// directory. A run that was compared from files can only show what it stored.
func ShowCommand(manifest recorder.Manifest, folder string) func(id string) string {
	if manifest.Postgres == "" {
		return func(id string) string { return "replaydiff report " + text.ShellLine(nearby(folder), "--case", id) }
	}
	if manifest.Config = nearby(manifest.Config); manifest.Config == "replaydiff.yaml" {
		manifest.Config = ""
	}
	manifest.SnapshotDir = nearby(manifest.SnapshotDir)
	return func(id string) string { return ReplayCommand(id, manifest) }
}

// nearby makes a path relative if it lies within the working directory.
func nearby(path string) string {
	here, _ := os.Getwd() // without one, Rel fails
	if relative, err := filepath.Rel(here, path); err == nil && filepath.IsAbs(path) && filepath.IsLocal(relative) {
		return relative
	}
	return path
}
