package recorded

import (
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// A Base describes the copy with which a segment starts.
type Base struct {
	// At is the snapshot's time by the source's clock.
	At     time.Time `json:"at"`
	Tables []Table   `json:"tables"`
}

// A Table is a published table, with all its partitions.
type Table struct {
	// ID is its OID in the source, which outlasts a change of name.
	ID      uint32   `json:"id"`
	Schema  string   `json:"schema"`
	Name    string   `json:"name"`
	Columns []Column `json:"columns"`
	// Parts are the ids of the partitions that hold its rows, or its own.
	Parts []uint32 `json:"parts"`
}

// String is the table's name as the config spells it.
func (t Table) String() string { return strings.TrimPrefix(t.Schema+"."+t.Name, "public.") }

// SQL is the table's quoted name.
func (t Table) SQL() string { return pgx.Identifier{t.Schema, t.Name}.Sanitize() }

// A Column is one that is stored and not generated.
type Column struct {
	// Number outlasts a change of name.
	Number int    `json:"number"`
	Name   string `json:"name"`
	Type   string `json:"type"`
	// Missing is what rows that are older than the column hold in it.
	Missing *string `json:"missing,omitempty"`
}

// An Op says what an entry of the log is.
type Op string

// The kinds of entry.
const (
	// Layout gives the Columns, and which of them are the Key, for the changes to a Part that follow.
	Layout Op = "layout"
	Insert Op = "insert"
	// Update has Old only if the key changed, or if the whole row is the key.
	Update   Op = "update"
	Delete   Op = "delete"
	Truncate Op = "truncate"
	// Commit ends a transaction. With no changes before it, it says that there were none up to its time.
	Commit Op = "commit"
	// Migration gives the Tables that were altered at some moment after At. It belongs to no transaction.
	Migration Op = "migration"
)

// An Entry is one line of the log. Values are in PostgreSQL's text form.
type Entry struct {
	Op   Op        `json:"op"`
	Part uint32    `json:"part,omitempty"`
	Old  []*string `json:"old,omitempty"`
	New  []*string `json:"new,omitempty"`
	// Kept holds the places in New of large values that did not change, and so were not sent.
	Kept []int `json:"kept,omitempty"`

	Columns []string `json:"columns,omitempty"`
	Key     []int    `json:"key,omitempty"`

	At time.Time `json:"at,omitzero"`

	Tables []Table `json:"tables,omitempty"`
	// Unsent holds the ids of the tables whose rows may have changed with no entry for it.
	Unsent []uint32 `json:"unsent,omitempty"`

	// size is the length of its line.
	size int
}
