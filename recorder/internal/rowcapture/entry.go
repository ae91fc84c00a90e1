package rowcapture

import (
	"maps"
	"slices"
)

// The phases of an entry. Only tables with BEFORE triggers, partitions, and
// views with INSTEAD OF triggers have the first two.
const (
	proposed  = "proposed" // a write as it was asked for, before the application's triggers
	passed    = "passed"   // the same write after them, unless they swallowed it
	written   = "written"  // a change to a row
	truncated = "truncate"
	ddl       = "ddl"
	notified  = "notify" // a call of pg_notify, with its channel and payload as the new row
)

// An entry is a line of the log.
type entry struct {
	phase, op              string
	rel                    uint32
	tx, login              string
	depth                  int // 1 for a statement of the agent's, and one more within each trigger
	oldVersion, newVersion version
	old, new               row
	statement              string

	table    *table // nil for a view, for DDL and for a notification
	within   *entry // the proposed write whose triggers made this one
	outcome  *entry // of a proposed write: its passed entry
	proposal row    // of a written one: the new row as it was asked for, if known
}

// A version is one state of one row.
type version struct {
	rel uint32
	id  string
}

// byAgent reports whether the agent made the write, itself or through a function.
// A foreign key's cascade is logged at the depth of its cause, and so belongs to
// whoever caused it. A trigger that swallows the agent's write (INSTEAD OF, a soft
// delete, routing to a child table) writes in the agent's stead.
func (e *entry) byAgent() bool {
	return e.depth == 1 || e.within != nil && e.within.outcome == nil && e.within.byAgent()
}

// writes returns the changes to rows, each with what the other entries tell of it.
func writes(log []*entry) []*entry {
	nest(log)
	updates := attachProposals(log)

	type level struct {
		tx    string
		depth int
	}
	var result []*entry
	moving := map[level]*entry{}
	for _, e := range log {
		if e.phase != written || e.table == nil {
			continue
		}
		// A move between partitions is proposed as an update, and written as a delete and an insert.
		at := level{e.tx, e.depth}
		from := moving[at]
		delete(moving, at)
		if from != nil && e.op == "INSERT" && e.table.Name == from.table.Name {
			from.new, from.newVersion, from.proposal = e.new, e.newVersion, updates[from.oldVersion]
			continue
		}
		if e.op == "DELETE" && updates[e.oldVersion] != nil {
			moving[at] = e
		}
		result = append(result, e)
	}
	return result
}

// nest sets within and outcome.
func nest(log []*entry) {
	stacks := map[string][]*entry{} // per transaction, the proposed writes whose triggers may be running
	for _, e := range log {
		stack := stacks[e.tx]
		for len(stack) > 0 && stack[len(stack)-1].depth >= e.depth {
			if top := stack[len(stack)-1]; e.phase == passed && top.depth == e.depth {
				top.outcome = e
			}
			stack = stack[:len(stack)-1]
		}
		if len(stack) > 0 && stack[len(stack)-1].depth == e.depth-1 {
			e.within = stack[len(stack)-1]
		}
		if e.phase == proposed {
			stack = append(stack, e)
		}
		stacks[e.tx] = stack
	}
}

// attachProposals sets proposal, and returns the proposed updates by the version they replace.
func attachProposals(log []*entry) map[version]row {
	updates := map[version]row{}
	inserts := map[version]row{} // a new row has no version yet, so its content stands in
	for _, e := range log {
		if e.table == nil {
			continue
		}
		switch {
		case e.outcome != nil && e.op == "UPDATE":
			updates[e.oldVersion] = e.new
		case e.outcome != nil && e.op == "INSERT":
			inserts[e.outcome.content()] = e.new
		case e.phase == written && e.op == "UPDATE":
			e.proposal = updates[e.oldVersion]
		case e.phase == written && e.op == "INSERT" && len(inserts) > 0:
			e.proposal = inserts[e.content()]
		}
	}
	return updates
}

// content identifies the new row by the columns that a BEFORE trigger can see.
func (e *entry) content() version {
	columns := slices.DeleteFunc(slices.Sorted(maps.Keys(e.table.Columns)), e.computed)
	return version{e.rel, e.new.identify(columns)}
}

func (e *entry) computed(name string) bool { return e.table.Columns[name].Computed }

// setByAgent names the columns to which the agent itself gave a new value.
func (e *entry) setByAgent() []string {
	if !e.byAgent() {
		return nil
	}
	asked := e.proposal
	if asked == nil {
		asked = e.new
	}
	return slices.DeleteFunc(asked.changedFrom(e.old), e.computed)
}
