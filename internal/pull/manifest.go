package pull

import (
	"strings"
)

// An identity says whose data a folder holds. Account is empty if the product did not tell.
type identity struct {
	Product string `json:"product"`
	Account string `json:"account"`
	Mode    string `json:"mode,omitempty"`

	warnings []string
}

func (i identity) String() string {
	name := strings.TrimSpace(i.Product + " " + i.Account)
	if i.Mode != "" {
		name += " in " + i.Mode + " mode"
	}
	return name
}

// A span is in Unix seconds.
type span struct {
	From  int64 `json:"from"`
	Until int64 `json:"until"`
}

// A gap is a time whose objects expired between two pulls.
type gap struct {
	Stream string `json:"stream"`
	span
}

// coverage is what has been read, by stream.
type coverage struct {
	Since    int64           `json:"since"`
	Covered  map[string]span `json:"covered"`
	Gaps     []gap           `json:"gaps,omitempty"`
	Warnings []string        `json:"warnings,omitempty"`
}

// The manifest describes the visible files. Readers know it by having "format" and no "id".
type manifest struct {
	Format int    `json:"format"`
	Masked bool   `json:"masked"`
	Notice string `json:"notice"`
	identity
	// Finished is when the last pull ended.
	Finished string         `json:"finished,omitempty"`
	Objects  map[string]int `json:"counts"`
	coverage
}

// The state is the checkpoint of an unfinished pull.
type state struct {
	Format int `json:"format"`
	coverage
	// Plan names the streams, of which Done have ended. Allowed is set once one could be read.
	Plan    []string `json:"plan"`
	Done    int      `json:"done"`
	Allowed bool     `json:"allowed"`
	Current *reading `json:"current,omitempty"`
	// Sizes says how much of each pending file counts. A kill may have left part of a page after that.
	Sizes map[string]int64 `json:"sizes"`
}

// A reading is a stream that has begun.
type reading struct {
	position
	Began int64 `json:"began"`
	Count int   `json:"count"`
}
