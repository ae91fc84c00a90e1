package recorder

import "time"

// A Manifest says what a run replays, and how far the replay can be trusted.
// It holds no password or key.
type Manifest struct {
	// Config is the absolute path of the config file.
	Config string `json:"config,omitempty"`
	// ConfigHash changes with every setting that can change a recording.
	ConfigHash string `json:"config_hash,omitempty"`
	// Command is the agent's command as the config spells it, variables unexpanded.
	Command []string `json:"command,omitempty"`
	// Snapshot is equal for two runs on the same data: a snapshot folder, or a dump with its
	// imports and mask secret. It is empty for a live source.
	Snapshot string `json:"snapshot,omitempty"`
	// SnapshotDir is the absolute path of the snapshot folder, if one stood in for the source.
	SnapshotDir string `json:"snapshot_dir,omitempty"`
	// SnapshotAt is when the database was copied.
	SnapshotAt time.Time `json:"snapshot_at,omitzero"`
	// Postgres is the version of the throwaway server.
	Postgres string `json:"postgres,omitempty"`

	// Cases are the ids of the cases to replay, newest first.
	Cases []string `json:"cases"`
	// Last is how many of the newest cases the user asked for, if they did.
	Last int `json:"last,omitempty"`
	// History digests the cases and the human's actions of a run on a live source.
	History string `json:"history,omitempty"`
	// Limited says that the user named the cases, so a gate expects no others.
	Limited bool `json:"limited,omitempty"`
	// Skipped gives the reason for each case that the config leaves out.
	Skipped map[string]string `json:"skipped,omitempty"`
	// Repeat is the number of trials of each case.
	Repeat  int `json:"repeat"`
	Workers int `json:"workers,omitempty"`
	// Shard is which of Shards parts this run is, from 1. Both are 0 for a whole run. Cases lists only this part's.
	Shard  int `json:"shard,omitempty"`
	Shards int `json:"shards,omitempty"`
	// Selection digests the ids of all shards' cases.
	Selection string `json:"selection,omitempty"`

	// Coverage lists each table that the agent's role can read.
	Coverage []Coverage `json:"coverage,omitempty"`
	// NotLeakChecked lists the human sources that the leak check cannot cover.
	NotLeakChecked []Unchecked `json:"not_leak_checked,omitempty"`
	// Role is nil for a run whose results do not say which grants were used.
	Role *Role `json:"role,omitempty"`
	// Limits are the ceilings that were enforced.
	Limits Limits `json:"limits,omitzero"`
	// Sandbox says whether the agent was confined to replaydiff's ports.
	Sandbox bool `json:"sandbox"`
	// FakeClock says whether the agent's own clock was rewound, beside the database's.
	FakeClock bool     `json:"fake_clock"`
	Warnings  []string `json:"warnings,omitempty"`
}

// Coverage says how faithfully one table is taken back in time.
type Coverage struct {
	Table  string `json:"table"`
	Rewind Rewind `json:"rewind"`
	// Setup marks one of the agent's own tables, which has no past to go back to.
	Setup bool `json:"setup,omitempty"`
}

// Rewind is a degree of faithfulness.
type Rewind string

// The degrees, best first.
const (
	Exact       Rewind = "exact"        // from an audit trail
	FromBackups Rewind = "from backups" // by what differs between copies, which may hide when a row changed
	Trimmed     Rewind = "trimmed"      // newer rows are hidden, or the user's SQL takes changes back
	AsToday     Rewind = "as today"     // not rewound
)

// Unchecked is a human source that the leak check cannot cover.
type Unchecked struct {
	// Source is the place in the config, such as "human[0] (refund)".
	Source string `json:"source"`
	Reason string `json:"reason"`
	// Unreadable says that the role can read no table that the source's fields come from.
	Unreadable bool `json:"unreadable,omitempty"`
}
