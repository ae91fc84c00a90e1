package view

import (
	"slices"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/differ"
	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/recorder"
)

// threadField is where the input of a help desk's turn has the conversation so far.
const threadField = "conversation"

// A Thread is a help desk's conversation up to a turn, and how each side answered it.
type Thread struct {
	Posts []Post   `json:"posts"`
	Human []string `json:"human,omitempty"`
	Agent []string `json:"agent,omitempty"`
}

// A Post is one message of a thread. Its role is "customer", "staff" or "note".
type Post struct {
	Role string `json:"role"`
	At   string `json:"at,omitempty"`
	Body string `json:"body"`
}

// describeThread is nil for a case that has no conversation.
func describeThread(result differ.Result) *Thread {
	posts := postsOf(result.Input)
	if posts == nil {
		return nil
	}
	ticket := TicketOf(result)
	return &Thread{Posts: posts, Human: repliesOn(ticket, result.Human), Agent: repliesOn(ticket, result.Agent)}
}

// postsOf is nil unless the whole conversation has the help desk's shape. Any other stays a plain value, so that nothing is hidden.
func postsOf(input recorder.Fields) (posts []Post) {
	items, _ := input[threadField].([]any)
	for _, item := range items {
		object, _ := item.(map[string]any)
		body, isText := object["body"].(string)
		if !isText || textAt(object, "role") == "" {
			return nil
		}
		post := Post{Role: textAt(object, "role"), At: textAt(object, "at"), Body: body}
		if at, err := time.Parse(time.RFC3339, post.At); err == nil {
			post.At = moment(at)
		}
		posts = append(posts, post)
	}
	return posts
}

// lastAsked is the customer's last message, or else the last of all.
func lastAsked(posts []Post) string {
	for _, post := range slices.Backward(posts) {
		if post.Role == "customer" {
			return post.Body
		}
	}
	return posts[len(posts)-1].Body
}

// repliesOn leaves out what never reached this conversation: a refused reply, and one on another ticket.
func repliesOn(ticket string, actions []recorder.Action) (bodies []string) {
	for _, action := range actions {
		on, named := action.Fields["ticket"]
		elsewhere := named && ticket != "" && display(on) != ticket
		if body := textAt(action.Fields, "body"); body != "" && kinds.Of(action.Kind).Reply && action.Status != recorder.Refused && !elsewhere {
			bodies = append(bodies, body)
		}
	}
	return bodies
}

// TicketOf names the ticket of which a case is a turn, and is empty for any other case. A turn's id is TICKET-N.
func TicketOf(result differ.Result) string {
	id, named := result.Input["ticket_id"]
	if turn, fits := strings.CutPrefix(result.Case, display(id)+"-"); named && fits && turn != "" && strings.Trim(turn, "0123456789") == "" {
		return display(id)
	}
	return ""
}
