package rowcapture

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/internal/large"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/journal"
)

var (
	//go:embed sql/entries.sql
	entriesSQL string
	//go:embed sql/drawn.sql
	drawnSQL string
)

// No more of the log than this is read. It is room for the journal's 10,000
// actions, each with several entries.
const (
	maxEntries = 60_000
	maxBytes   = 2 * large.Budget
)

// Record adds the agent's net change to each row to the journal, in order of
// first change. After them come its TRUNCATEs, as db.ddl whatever else it did that
// is no change to a row, and the notifications of its functions. Call it after [Capture.EndSessions],
// with what the person did.
func (c *Capture) Record(ctx context.Context, j *journal.Journal, human ...recorder.Action) error {
	if c.broken != nil {
		return c.broken
	}
	r := reading{tables: c.tables, actors: c.Actors, drawn: map[uint32]span{}}
	var batch pgx.Batch
	batch.Queue(entriesSQL, maxEntries+1, large.Limit, large.Kept).Query(r.scanEntries)
	batch.Queue(drawnSQL).Query(r.scanDrawn)
	c.queueUnlogged(&batch, &r.unlogged)
	if err := c.conn.SendBatch(ctx, &batch).Close(); err != nil {
		return fmt.Errorf("read the agent's row changes: %w", err)
	}
	if r.cut {
		j.Problem(recorder.Problem{
			Code:    recorder.AgentError,
			Subject: "too many row changes",
			Message: "The agent wrote more rows than one case can record (10,000 actions, 60,000 writes or 64 MiB, and 10 MiB a row). " +
				"Look for a loop or an unbounded write.",
		})
	}
	if r.tooDeep {
		j.Problem(recorder.Problem{
			Code:    recorder.AgentError,
			Subject: "row nested too deep",
			Message: "The agent wrote a row that passes the limit of JSON nested 200 deep. Flatten the value.",
		})
	}

	j.SetTimezone(c.zone.String())
	if err := c.recordRows(ctx, j, r, human); err != nil {
		return err
	}
	r.recordCommands(j, c.baseline)
	return r.recordNotifications(j)
}

func (c *Capture) recordRows(ctx context.Context, j *journal.Journal, r reading, human []recorder.Action) error {
	changes := writes(r.log)
	made := novelty{journal: j, zone: c.zone, drawn: r.drawn}
	made.learn(changes)
	inserts := map[string][]insert{}
	for _, h := range histories(changes) {
		net, changed := h.net()
		if !changed {
			continue
		}
		t := h[0].table
		action, err := net.action()
		if err != nil {
			return fmt.Errorf("read the agent's change to %s: %w", t.Name, err)
		}
		action.Actor = c.Actors[h[len(h)-1].login]
		action.Generated = made.fields(net)
		if net.verb == "insert" && len(t.Key) == 1 {
			inserts[t.Name] = append(inserts[t.Name], insert{h[0], action.Row})
		}
		j.Action(action)
	}
	return c.markExisting(ctx, inserts, human)
}

// A reading is what the database tells of one case.
type reading struct {
	tables   map[uint32]*table
	actors   map[string]string
	log      []*entry
	cut      bool // the log goes on
	tooDeep  bool // so it does, with a row that cannot be recorded
	drawn    map[uint32]span
	unlogged unlogged
}

func (r *reading) scanEntries(rows pgx.Rows) error {
	size := 0
	for rows.Next() {
		for _, value := range rows.RawValues() {
			size += len(value)
		}
		images := rows.RawValues()[oldColumn : oldColumn+2]
		if r.cut = len(r.log) == maxEntries || size > maxBytes || slices.ContainsFunc(images, tooWide); r.cut {
			break
		}
		if r.tooDeep = slices.ContainsFunc(images, tooDeep); r.tooDeep {
			break
		}
		e := new(entry)
		err := rows.Scan(&e.phase, &e.op, &e.rel, &e.tx, &e.depth, &e.oldVersion.id, &e.newVersion.id, &e.old, &e.new, &e.statement, &e.login)
		if err != nil {
			return err
		}
		e.oldVersion.rel, e.newVersion.rel = e.rel, e.rel
		if e.table = r.tables[e.rel]; e.table != nil {
			for _, values := range []row{e.old, e.new} {
				maps.DeleteFunc(values, func(name string, _ json.RawMessage) bool { return e.table.Columns[name].Virtual })
			}
		}
		r.log = append(r.log, e)
	}
	return rows.Err()
}

// oldColumn is where the entries have the old row. The new one follows.
const oldColumn = 7

// tooWide knows what bounded.sql gives for a row that cutting its values did not make small.
func tooWide(row []byte) bool { return string(row) == "false" }

// tooDeep takes JSON as it is on the wire, where jsonb starts with a version byte.
func tooDeep(row []byte) bool { return text.TooDeep(bytes.TrimPrefix(row, []byte{1})) }

func (r *reading) scanDrawn(rows pgx.Rows) error {
	var sequence uint32
	var drawn span
	_, err := pgx.ForEachRow(rows, []any{&sequence, &drawn.low, &drawn.high}, func() error {
		r.drawn[sequence] = drawn
		return nil
	})
	return err
}

// recordCommands adds each command once, however many partitions or objects it
// touched. A trigger's command counts as the agent's: what it did is not in the log.
func (r *reading) recordCommands(j *journal.Journal, baseline unlogged) {
	addDDL := func(j *journal.Journal, command string) {
		j.Action(observed(kinds.DDL, recorder.Fields{"command": command}))
	}
	seen := map[string]bool{}
	for _, e := range r.log {
		switch {
		case e.phase == truncated && e.table != nil && !seen[e.table.kind("truncate")]:
			seen[e.table.kind("truncate")] = true
			j.As(r.actors[e.login]).Action(observed(e.table.kind("truncate"), recorder.Fields{}))
		case e.phase == ddl && !seen[e.op]:
			seen[e.op] = true
			addDDL(j.As(r.actors[e.login]), e.op)
		}
	}
	if r.unlogged.role != baseline.role {
		addDDL(j, "ALTER ROLE")
	}
	if r.unlogged.largeObjects != baseline.largeObjects {
		addDDL(j, "WRITE LARGE OBJECT")
	}
}

// recordNotifications leaves out those of the application's triggers, which follow from a write that is judged itself.
func (r *reading) recordNotifications(j *journal.Journal) error {
	for _, e := range r.log {
		if e.phase != notified || !e.byAgent() {
			continue
		}
		fields, err := e.new.fields()
		if err != nil {
			return fmt.Errorf("read the agent's notification: %w", err)
		}
		j.As(r.actors[e.login]).Action(observed(kinds.Notify, fields))
	}
	return nil
}
