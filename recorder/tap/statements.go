package tap

import "github.com/replaydiff/replaydiff/recorder/internal/pgwire"

// Statements are the distinct SQL statements of a trial, in full.
type Statements = pgwire.Statements

// TakeStatements returns what the agent ran. Call it once, after [Trial.End].
func (t *Trial) TakeStatements() Statements { return t.taps.postgres.TakeStatements() }
