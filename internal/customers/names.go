package customers

import (
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/kinds"
	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
)

var namePattern = text.LazyRegexp(`[\pL\d][\pL\d._%+-]*@[\pL\d-]+(?:\.[\pL\d-]+)+|\b(?:cus|ch|py|pi|re|pyr|sub|in|dp|du|pm|card|cn)_\w*[[:alnum:]]`)

// Names returns the mail addresses, in lower case, and the Stripe ids in a JSON value: sorted, and each once.
func Names(value any) []string {
	return slices.Compact(slices.Sorted(slices.Values(appendNames(nil, value))))
}

func appendNames(names []string, value any) []string {
	switch value := value.(type) {
	case string:
		for word := range strings.FieldsSeq(value) {
			if strings.ContainsAny(word, "@_") { // far quicker than the expression
				names = appendMatches(names, word)
			}
		}
	case []any:
		for _, element := range value {
			names = appendNames(names, element)
		}
	case recorder.Fields:
		return appendNames(names, map[string]any(value))
	case map[string]any:
		for _, element := range value {
			names = appendNames(names, element)
		}
	}
	return names
}

func appendMatches(names []string, word string) []string {
	for _, name := range namePattern().FindAllString(word, -1) {
		if isAddress(name) {
			name = strings.ToLower(name)
		}
		names = append(names, strings.Clone(name))
	}
	return names
}

func isAddress(name string) bool { return strings.Contains(name, "@") }

// isWord tells in_transit and card_declined from ids.
func isWord(name string) bool {
	return !isAddress(name) && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz_") == ""
}

// A Reply is a message to the customer that went out.
type Reply struct {
	// Prose holds its texts, the main one first.
	Prose []any
	// To and From hold names.
	To, From []string
}

// ReplyOf reports false for any other action.
func ReplyOf(action recorder.Action) (Reply, bool) {
	kind := kinds.Of(action.Kind)
	if !kind.Reply || action.Status == recorder.Refused {
		return Reply{}, false
	}
	reply := Reply{From: Names([]any{action.Fields["from"], action.Fields["reply_to"]})}
	if len(kind.Key) > 0 {
		reply.To = Names(action.Fields[kind.Key[0]])
	}
	for _, field := range kind.Prose {
		reply.Prose = append(reply.Prose, action.Fields[field])
	}
	return reply, true
}

// Replies picks the replies out of one side's actions.
func Replies(actions []recorder.Action) (replies []Reply) {
	for _, action := range actions {
		if reply, ok := ReplyOf(action); ok {
			replies = append(replies, reply)
		}
	}
	return replies
}

// Transcript joins the texts of one side's replies, each once.
func Transcript(actions []recorder.Action) string {
	var texts []string
	for _, reply := range Replies(actions) {
		for _, prose := range slices.Backward(reply.Prose) {
			written, _ := prose.(string)
			if written = strings.Join(strings.Fields(written), " "); written != "" && !slices.Contains(texts, written) {
				texts = append(texts, written)
			}
		}
	}
	return strings.Join(texts, "\n\n")
}
