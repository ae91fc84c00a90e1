package desk

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/writegate"
)

// An effect is a write at the gate.
type effect struct {
	call   *Call
	edits  []Edit
	answer func([]View) any
	// rejection and status are the product's own refusal.
	rejection string
	status    int
}

// asked gives an edit as one action, for a send or a refusal.
func (e effect) asked(edit Edit) recorder.Action {
	tags := Change{Field: Tags, To: slices.Concat(List(edit.Set[Tags]), edit.AddTags)}
	switch {
	case edit.Message != nil && edit.Message.Public:
	case e.call.handoff.in(tags), e.call.handoff.in(Change{Field: Group, To: edit.Set[Group]}):
		return escalation()
	case edit.Message == nil, len(edit.Set)+len(edit.AddTags)+len(edit.RemoveTags) > 0:
		fields := recorder.Fields{"ticket": edit.Ticket}
		for field, value := range edit.Set {
			fields[field] = shown(value)
		}
		return recorder.Action{Kind: kinds.TicketUpdate, Fields: fields}
	}
	return said(edit.Ticket, *edit.Message)
}

func (e effect) Describe() recorder.Send {
	encoded, _ := json.Marshal(e.edits) // they came from JSON
	return recorder.Send{Wire: recorder.WireHelpdesk, Kind: e.asked(e.edits[0]).Kind, Digest: fmt.Sprintf("%.16x", sha256.Sum256(encoded))}
}

func (e effect) Make(reply *writegate.Reply) bool {
	if e.rejection != "" {
		e.refuse(reply, e.status, e.rejection)
		return false
	}
	e.apply(reply, func(v View) { e.call.keep(v, e.call.trial.Journal.Actor()) })
	e.mark()
	e.call.log(http.StatusOK, "")
	return true
}

func (e effect) Pretend(reply *writegate.Reply) {
	if e.rejection != "" {
		e.call.face.WriteError(reply, e.status, e.rejection)
		return
	}
	e.apply(reply, func(View) {})
}

func (e effect) apply(reply *writegate.Reply, keep func(View)) {
	var views []View
	for _, edit := range e.edits {
		v := e.call.edited(edit, e.call.Now())
		keep(v)
		views = append(views, v)
	}
	WriteJSON(reply, http.StatusOK, e.answer(views))
}

func (e effect) Refuse(reply *writegate.Reply, reason string) {
	e.refuse(reply, http.StatusForbidden, reason)
}

func (e effect) refuse(reply *writegate.Reply, status int, reason string) {
	e.call.face.WriteError(reply, status, reason)
	e.mark()
	e.call.log(status, reason)
	for _, edit := range e.edits {
		e.call.Refused(edit, reason)
	}
}

// Refused records an edit that had no effect. A face calls it only for one among several that a call makes.
func (c *Call) Refused(edit Edit, reason string) {
	action := effect{call: c}.asked(edit)
	action.Status, action.Source, action.Refusal = recorder.Refused, recorder.Observed, reason
	c.trial.Journal.Action(action)
}

func (e effect) Fail(reply *writegate.Reply, status int) {
	if status == http.StatusTooManyRequests {
		reply.Header().Set("Retry-After", "1")
	}
	e.call.face.WriteError(reply, status, writegate.FailureText(status))
}

// mark tells the timeline that the call is a write.
func (e effect) mark() {
	e.call.event.Detail = recorder.Fields{"write": true, "body": e.call.Body}
}
