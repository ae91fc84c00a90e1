package main

import (
	"os"
	"path/filepath"

	"github.com/replaydiff/replaydiff"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/reports"
)

// findIncomplete sets the job's folder to the newest one under runs that holds an incomplete run of its config and shard.
func findIncomplete(j *replaydiff.Job, runs string) error {
	config, err := os.Stat(j.Config)
	if err != nil {
		return usererr.New("%w", err).Fix("Name the run's config with --config")
	}
	var newest *reports.Run
	entries, _ := os.ReadDir(runs) // no folder, no runs
	for _, entry := range entries {
		run, err := reports.Open(filepath.Join(runs, entry.Name()))
		if err != nil || run.Complete || len(run.MissingShards) > 0 || j.Shards > 0 && (run.Shard != j.Shard || run.Shards != j.Shards) {
			continue
		}
		if its, err := os.Stat(run.Config); err == nil && os.SameFile(its, config) && (newest == nil || run.StartedAt.After(newest.StartedAt)) {
			newest = run
		}
	}
	if newest == nil {
		return usererr.New("%s holds no incomplete run of %s", runs, j.Config).Fix("Name the run's folder with --out, or leave --resume out")
	}
	j.Dir = newest.Dir
	return nil
}
