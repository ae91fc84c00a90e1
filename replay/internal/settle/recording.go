package settle

import (
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/internal/large"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/replay/internal/jobqueue"
)

// Finish replaces the bookkeeping in a recording with the jobs that are left. Call it before the trial is undone.
// The rows of a kind that the history records are judged like any others.
func (w *Watch) Finish(ctx context.Context, r *recorder.Recording) (err error) {
	if !w.Settles() && slices.ContainsFunc(r.Actions, func(a recorder.Action) bool { return a.Row != nil }) {
		if w.queues, err = jobqueue.Find(ctx, w.db.Conn()); err != nil {
			return err
		}
	}
	for _, q := range w.queues {
		if err := w.finishQueue(ctx, q, r); err != nil {
			return err
		}
	}
	for _, table := range w.trails {
		kind, before := kinds.Row(table, "insert"), len(r.Actions)
		r.Actions = slices.DeleteFunc(r.Actions, func(a recorder.Action) bool { return a.Kind == kind && !w.recorded[kind] })
		if len(r.Actions) < before {
			r.Unjudged = append(r.Unjudged, recorder.Unjudged{
				Reason: "audit_trail", Kind: kind, Message: "The new rows of " + table + " were not compared, as it is an audit trail.",
			})
		}
	}
	if w.Settles() {
		byAgent := func(e recorder.Event) bool { return (e.Actor == "" || e.Actor == recorder.ActorAgent) && w.isQueues(e) }
		w.agentPolls = w.agentPolls || slices.ContainsFunc(r.Events, byAgent)
		r.Events = slices.DeleteFunc(r.Events, w.isIdlePoll)
	}
	return nil
}

func (w *Watch) finishQueue(ctx context.Context, q jobqueue.Queue, r *recorder.Recording) error {
	insert, queued := kinds.Row(q.Table(), "insert"), map[string]recorder.Action{}
	for _, a := range r.Actions {
		if a.Kind == insert && a.Row != nil && !a.Row.Reverted {
			queued[fmt.Sprint(a.Row.After["id"])] = a
		}
	}
	var jobs []jobqueue.Job
	if len(queued) > 0 {
		var err error
		if jobs, err = q.Jobs(ctx, w.db.Conn(), slices.Collect(maps.Keys(queued))); err != nil {
			return err
		}
	}
	tables := q.Tables()
	r.Actions = slices.DeleteFunc(r.Actions, func(a recorder.Action) bool {
		own := slices.Contains(tables, kinds.Of(a.Kind).Table) || a.Kind == kinds.Notify && isFor(q, a)
		// With nothing to work the queue, a change to an older job is the agent's own doing.
		changesOlder := !w.Settles() && kinds.Of(a.Kind).Table == q.Table() && a.Kind != insert
		return own && !changesOlder && !w.recorded[a.Kind]
	})
	for _, job := range jobs {
		w.addJob(r, q, job, queued[job.ID])
	}
	return nil
}

// channelName finds the words of a statement and its parameters that may be one.
var channelName = regexp.MustCompile(`[\w.:]+`)

// isFor reports whether a notification is on a channel of the queue's.
func isFor(q jobqueue.Queue, a recorder.Action) bool {
	words := channelName.FindAllString(fmt.Sprintln(a.Fields["channel"], a.Fields["statement"], a.Fields["params"]), -1)
	return slices.ContainsFunc(words, q.Notifies)
}

// addJob says what became of a job that the row queued.
func (w *Watch) addJob(r *recorder.Recording, q jobqueue.Queue, job jobqueue.Job, row recorder.Action) {
	action, judgedAsRow := jobAction(job, row), w.recorded[row.Kind]
	note := func(reason, message string) {
		if u := (recorder.Unjudged{Reason: reason, Kind: action.Kind, Message: text.Printable(message)}); !slices.Contains(r.Unjudged, u) {
			r.Unjudged = append(r.Unjudged, u)
		}
	}
	switch {
	case job.State == jobqueue.Failed:
		reason, _, _ := strings.Cut(job.Error, "\n") // a stack trace may follow
		action.Status, action.Refusal = recorder.Refused, fmt.Sprintf("it failed for good: %.300s", reason)
		r.Actions = append(r.Actions, action)
		note(recorder.JobFailed, fmt.Sprintf("The job %s in %s failed for good: %.300q.", job.Name, q.Library(), reason))
	case job.State == jobqueue.Later:
		if !judgedAsRow && (w.Settles() || !w.ignores(row.Kind)) {
			r.Actions = append(r.Actions, action)
		}
	case !w.Settles():
		if !judgedAsRow { // or else a job that the person never queued would pass for a match
			r.Actions = append(r.Actions, row)
		}
		note(recorder.JobDue, fmt.Sprintf("The job %s was still due in %s, so what it would do is not known. Start its worker under app.",
			job.Name, q.Library()))
	}
}

func (w *Watch) ignores(kind string) bool {
	return slices.ContainsFunc(w.cfg.Compare.Ignore, func(pattern string) bool {
		found, _ := path.Match(pattern, kind) // checked with the config
		return found
	})
}

// jobAction has named arguments as its fields, and any others under args.
func jobAction(job jobqueue.Job, row recorder.Action) recorder.Action {
	fields, named := job.Args.(map[string]any)
	if _, clashes := fields["run_at"]; !named || clashes {
		fields = map[string]any{"args": job.Args}
	}
	if job.State == jobqueue.Later {
		fields["run_at"] = job.RunAt.UTC().Format(time.RFC3339Nano)
	}
	action := recorder.Action{Kind: kinds.Job + job.Name, Fields: fields, Status: recorder.Applied, Source: recorder.Observed, Actor: row.Actor}
	return large.Action(action)
}
