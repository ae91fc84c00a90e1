package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/replaydiff/replaydiff/recorder"
	"github.com/replaydiff/replaydiff/recorder/internal/httpproxy"
)

// conversations stand in for OpenAI's Conversations API. The trial keeps the items, and sends them as the input of each
// response. At the provider, a conversation would miss the turns that came from the cache, and outlive its case.
type conversations struct {
	mu     sync.Mutex
	byID   map[string]*conversation
	serial int
}

type conversation struct {
	fields map[string]any
	items  []any
}

var conversationPath = regexp.MustCompile(`/conversations(?:/([^/]+)(/items)?)?$`)

const foreignConversation = "The agent used a conversation at OpenAI that it did not start in this case. That one holds what was said later, " +
	"and a replay would add to it. Have the agent start a new conversation, for example by clearing the stored id in setup."

// serveConversation takes the calls that make, read, add to and delete a conversation.
func (s *Session) serveConversation(w http.ResponseWriter, r *http.Request) bool {
	match, host := conversationPath.FindStringSubmatch(r.URL.Path), httpproxy.Host(r)
	if match == nil || s.gateway.byHost(host, openAI) == nil && (host != openAI.host || s.gateway.main(openAI) == nil) {
		return false
	}
	var request recorder.Fields
	if r.Method == http.MethodPost {
		if body, err := httpproxy.ReadBody(s.trial.Journal, r); err != nil || len(body) > 0 && json.Unmarshal(body, &request) != nil {
			openAI.failure(http.StatusBadRequest, "The body is not a JSON object.").send(w)
			return true
		}
	}
	body, err := s.conversations.answer(r, match[1], match[2], request, s.trial.Journal.At().Unix())
	if errors.Is(err, errors.ErrUnsupported) {
		return false
	}
	got, event := reply{status: http.StatusOK, body: body}, recorder.Event{Wire: recorder.WireHTTP, Summary: httpproxy.RequestLine(r), Outcome: "200"}
	if err != nil {
		s.problem(recorder.Blocked, "OpenAI conversation", foreignConversation)
		got, event.Outcome, event.Failed = openAI.failure(http.StatusForbidden, foreignConversation), "blocked", true
	}
	s.trial.Journal.Event(event)
	got.send(w)
	return true
}

func (all *conversations) answer(r *http.Request, id, part string, request recorder.Fields, now int64) ([]byte, error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	c := all.byID[id]
	switch action := r.Method + part; {
	case id == "" && action == "POST":
		all.serial++
		id = "conv_" + digest(fmt.Append(nil, now, all.serial))
		c = &conversation{fields: map[string]any{"id": id, "object": "conversation", "created_at": now, "metadata": request["metadata"]}}
		c.items, all.byID[id] = itemsOf(request["items"]), c
	case id == "":
		return nil, errors.ErrUnsupported
	case c == nil:
		return nil, errors.New("no such conversation")
	case action == "POST":
		c.fields["metadata"] = request["metadata"]
	case action == "DELETE":
		delete(all.byID, id)
		return canonical(map[string]any{"id": id, "object": "conversation.deleted", "deleted": true}), nil
	case action == "POST/items":
		before := len(c.items)
		c.items = append(c.items, itemsOf(request["items"])...)
		return itemList(c.shown()[before:], false), nil
	case action == "GET/items":
		return c.page(r), nil
	case action != "GET":
		return nil, errors.ErrUnsupported
	}
	return canonical(c.fields), nil
}

// itemsOf reads an input, which is a list of items or the user's words.
func itemsOf(input any) []any {
	if text, ok := input.(string); ok {
		return []any{map[string]any{"role": "user", "content": text}}
	}
	items, _ := input.([]any)
	return items
}

// shown gives the items as the API lists them: each with an id, and a message's words as parts.
func (c *conversation) shown() (items []map[string]any) {
	for i, stored := range c.items {
		item := map[string]any{"id": fmt.Sprint("msg_", digest(fmt.Append(nil, c.fields["id"], i))), "type": "message", "status": "completed"}
		given, _ := stored.(map[string]any)
		maps.Copy(item, given)
		if text, ok := item["content"].(string); ok {
			kind := "input_text"
			if item["role"] == assistant {
				kind = "output_text"
			}
			item["content"] = []any{map[string]any{"type": kind, "text": text}}
		}
		items = append(items, item)
	}
	return items
}

func (c *conversation) page(r *http.Request) []byte {
	const defaultLimit = 20
	items, query := c.shown(), r.URL.Query()
	if query.Get("order") != "asc" {
		slices.Reverse(items)
	}
	items = items[slices.IndexFunc(items, func(item map[string]any) bool { return item["id"] == query.Get("after") })+1:]
	limit, _ := strconv.Atoi(query.Get("limit")) // none is 0
	limit = min(cmp.Or(max(limit, 0), defaultLimit), len(items))
	return itemList(items[:limit], limit < len(items))
}

func itemList(items []map[string]any, more bool) []byte {
	list := map[string]any{"object": "list", "data": []any{}, "first_id": nil, "last_id": nil, "has_more": more}
	if len(items) > 0 {
		list["data"], list["first_id"], list["last_id"] = items, items[0]["id"], items[len(items)-1]["id"]
	}
	return canonical(list)
}

// conversationID is that of the conversation to which a call would add at the provider.
func (c *call) conversationID() string {
	if c.endpoint != responses {
		return ""
	}
	named := gjson.GetBytes(c.body, "conversation")
	return cmp.Or(named.Get("id").String(), named.String())
}

// unfold puts a conversation's items in the place of its id. The function that it returns adds the turn, once there is a reply.
func (all *conversations) unfold(c *call) (remember func(result)) {
	all.mu.Lock()
	defer all.mu.Unlock()
	known := all.byID[c.conversationID()]
	if known == nil {
		return func(result) {}
	}
	input := itemsOf(c.fields["input"])
	delete(c.fields, "conversation")
	c.fields["input"] = slices.Concat(known.items, input)
	c.body = canonical(c.fields)
	return func(r result) {
		response := gjson.ParseBytes(r.reply.body)
		for _, event := range r.reply.events { // the last that has the whole reply
			if whole := eventData(event).Get("response"); whole.Exists() {
				response = whole
			}
		}
		var said recorder.Fields
		if r.failure == "" && json.Unmarshal([]byte(response.Raw), &said) == nil {
			all.mu.Lock()
			defer all.mu.Unlock()
			known.items = slices.Concat(known.items, input, itemsOf(said["output"]))
		}
	}
}
