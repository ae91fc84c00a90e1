// Package view describes a run in words and figures. The page, the terminal,
// Markdown and JUnit all lay out this one description, so they cannot disagree.
package view

import (
	"iter"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/reports/internal/launch"
)

// Data is the run to describe.
type Data struct {
	Manifest recorder.Manifest
	Summary  differ.Summary
	// Complete says whether every trial of every case was replayed.
	Complete bool
	// MissingShards are those that a merged run lacks.
	MissingShards []int
	// Launch has the rules, the baseline, the drills and the checks. [OverviewOf] fills in the rest.
	Launch launch.Facts
	// Results may come in any order. They are not kept in memory.
	Results iter.Seq2[differ.Result, error]
}
