package leak

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
)

// A message is known by the words in its keys, so that created_at, sentDateTime and plain_body need no list of their own.
var (
	messageWords = strings.Fields("message msg comment reply replies response answer note post mail email")
	threadWords  = slices.Concat(messageWords, strings.Fields("thread conversation transcript chat correspondence discussion article"))
	bodyWords    = strings.Fields("body text content html snippet message msg comment reply response answer")
	authorWords  = strings.Fields("author sender from role speaker user who by")
	writtenWords = strings.Fields("created create creation sent posted received written published added inserted submitted occurred logged")
	timeWords    = strings.Fields("at on date time timestamp datetime ts when utc gmt iso unix epoch ms millis internal last latest first")
	notBodyWords = strings.Fields("at date time timestamp id type count")
	// planWords say that a date is one to come.
	planWords = strings.Fields("due delivery deliveries renewal renew expires expiry expected estimated eta scheduled schedule planned " +
		"upcoming next deadline appointment booking reservation reminder calendar shipment shipping slot")
)

var keyWord = text.LazyRegexp(`\p{Lu}?\p{Ll}+|\p{Lu}+`)

// A key is the words of an object's key, in lower case.
type key []string

func keyOf(name string) key {
	return strings.Fields(strings.ToLower(strings.Join(keyWord().FindAllString(name, -1), " ")))
}

func (k key) has(words []string) bool {
	return slices.ContainsFunc(k, func(word string) bool {
		return slices.Contains(words, word) || slices.Contains(words, strings.TrimSuffix(word, "s"))
	})
}

// only reports whether the key is made of these words alone. So due_date and updated_at date no message.
func (k key) only(words ...[]string) bool {
	all := slices.Concat(words...)
	return len(k) > 0 && !slices.ContainsFunc(k, func(word string) bool { return !slices.Contains(all, word) })
}

// A message is a place in a case's input, and its time as it is spelled there.
type message struct{ column, path, time string }

// messagesIn finds the dated messages at any depth of an input.
func messagesIn(input recorder.Fields) (found []message) {
	var walk func(column, path string, under key, value any, depth int)
	walk = func(column, path string, under key, value any, depth int) {
		switch value := unwrap(value).(type) {
		case string:
			for _, at := range datedLines(under, value) {
				found = append(found, message{column, path, at})
			}
		case []any:
			for i, item := range value {
				walk(column, fmt.Sprintf("%s[%d]", path, i), under, item, depth+1)
			}
		case map[string]any:
			for _, at := range writtenAt(under, value) {
				found = append(found, message{column, path, at})
			}
			for _, name := range slices.Sorted(maps.Keys(value)) {
				if depth == 0 {
					column = name
				}
				walk(column, path+"."+name, within(under, name), value[name], depth+1)
			}
		}
	}
	walk("", "input", nil, map[string]any(input), 0)
	return found
}

// within is what a member is listed under: its own key, unless that is an id or says nothing, as in comments.data.
func within(outer key, name string) key {
	if k := keyOf(name); !strings.ContainsAny(name, "0123456789") && !k.has(strings.Fields("data item edge node result value record")) {
		return k
	}
	return outer
}

// unwrap reads JSON in a string, also one value a line.
func unwrap(value any) any {
	raw, _ := value.(string)
	if raw = strings.TrimSpace(raw); raw == "" || !strings.ContainsAny(raw[:1], `[{"`) || text.TooDeep([]byte(raw)) {
		return value
	}
	decoder := json.NewDecoder(strings.NewReader(raw))
	decoder.UseNumber()
	var values []any
	for decoder.More() {
		var next any
		if decoder.Decode(&next) != nil {
			return value
		}
		values = append(values, next)
	}
	if len(values) == 1 {
		return unwrap(values[0])
	}
	return values
}

// writtenAt returns an object's times of writing, if it is a message.
func writtenAt(under key, object map[string]any) (times []string) {
	members := membersOf(object)
	inThread := under.has(threadWords) && !under.has(planWords)
	hasBody := members.hold(bodyWords, isSet) || (inThread || members.hold(authorWords, isSet)) && members.hold(nil, isProse)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		k, dates := keyOf(name), false
		switch {
		case !k.only(timeWords, writtenWords, messageWords) || !k.has(timeWords) && !k.has(writtenWords):
		case k.has(messageWords): // last_reply_at dates last_reply, and not the body beside it
			nouns := slices.DeleteFunc(slices.Clone(k), func(word string) bool { return !slices.Contains(messageWords, word) })
			dates = members.hold(nouns, isProse) || inThread && hasBody
		case k.has(writtenWords):
			dates = hasBody || members.hold([]string{"note", "description"}, isProse)
		default: // a bare "date" may as well be a delivery's
			dates = hasBody && (inThread || !under.has(planWords) && (under != nil || members.hold(authorWords, isSet)))
		}
		if at := spelled(members[name]); dates && at != "" {
			times = append(times, at)
		}
	}
	return times
}

// members are an object's own, and those of its metadata.
type members map[string]any

func membersOf(object map[string]any) members {
	all := maps.Clone(object)
	for _, name := range []string{"meta", "metadata", "headers"} {
		if inner, ok := object[name].(map[string]any); ok {
			maps.Copy(all, inner)
		}
	}
	return all
}

// hold reports whether a member that is named by one of the words, or any if they are nil, passes the test.
func (m members) hold(words []string, test func(any) bool) bool {
	for name, value := range m {
		if k := keyOf(name); (words == nil || k.has(words)) && !k.has(notBodyWords) && test(value) {
			return true
		}
	}
	return false
}

func isSet(value any) bool {
	_, isFlag := value.(bool)
	return value != nil && value != "" && !isFlag
}

var twoWords = text.LazyRegexp(`\pL\S*\s+\S*\pL|[\p{Han}\p{Hiragana}\p{Thai}]{2}`)

func isProse(value any) bool {
	prose, _ := value.(string)
	return twoWords().MatchString(prose)
}

// spelled gives a time as text, also from within MongoDB's and Protobuf's wrappers.
func spelled(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case json.Number:
		return value.String()
	case map[string]any:
		for _, name := range []string{"$date", "$numberLong", "seconds", "_seconds"} {
			if inner, found := value[name]; found {
				return spelled(inner)
			}
		}
	}
	return ""
}

// datedLine matches "[2025-03-01 10:05] Sam: …" and "Sam (2025-03-01 10:05): …".
var datedLine = text.LazyRegexp(`(?m)^(?:[^\n\d]{0,40}[(\[]|[^\pL\d\n]*)` +
	`(\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z| UTC| ?[+-]\d\d(?::?\d\d)?)?)[^\n]*\pL.*`)

// datedLines reads a thread that was joined into one text. One customer's message may list any times, so it is not read.
func datedLines(under key, thread string) (times []string) {
	lines := datedLine().FindAllStringSubmatch(thread, -1)
	if under.has(planWords) || !under.has(threadWords) && !under.has([]string{"history"}) && !speakersIn(lines) {
		return nil
	}
	for _, line := range lines {
		if hasSpeaker(line) || !under.only(messageWords) && !keyOf(line[0]).has(planWords) {
			times = append(times, line[1])
		}
	}
	return times
}

var speaker = text.LazyRegexp(`^[^:]{0,40}:\s`)

func hasSpeaker(line []string) bool {
	who := speaker().FindString(strings.Replace(line[0], line[1], "", 1))
	return who != "" && !keyOf(who).has(planWords)
}

func speakersIn(lines [][]string) bool {
	return len(lines) > 1 && !slices.ContainsFunc(lines, func(line []string) bool { return !hasSpeaker(line) })
}
