// Package recorder is the vocabulary that the rest of replaydiff shares: the
// case that a person handled, the actions taken on it, and the recording of
// what an agent did when the case was replayed.
//
// The JSON names of these types are the format of the run folder.
package recorder

import "time"

// A Case is one piece of work that a person handled.
type Case struct {
	ID string
	// At is when the person picked the case up. The replay starts there.
	At time.Time
	// Until is when the person was done. End closes the window in which their jobs and webhooks still count.
	// Either is zero where the history does not say, and the agent sees neither.
	Until, End time.Time
	// HandledBy is for reviewers. The agent never sees it.
	HandledBy string
	// Input is what the agent is given.
	Input Fields
	// Human is what the person did.
	Human []Action
	// HumanKinds are the kinds of row that the history records, whether or not this case has one.
	HumanKinds []string
}
