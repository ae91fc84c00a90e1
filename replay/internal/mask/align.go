package mask

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder"
)

// Align masks the real values in the agent's actions whose masks stand in the person's. The agent knows
// those from its own code or prompt. Different values have different masks, so a wrong one stays wrong.
// What the masks keep from being compared is said in the recording's events.
func (k *Key) Align(human []recorder.Action, recording *recorder.Recording) {
	if k == nil {
		return
	}
	a := newAligner(k.faker(), human)
	for i := range recording.Actions {
		action := &recording.Actions[i]
		action.Fields = a.fields(action.Fields)
		if action.Row != nil {
			row := *action.Row
			row.Before, row.After = a.fields(row.Before), a.fields(row.After)
			action.Row = &row
		}
	}
	var notes []string
	for _, unjudged := range k.alignErased(human, recording.Actions) {
		recording.Unjudged, notes = append(recording.Unjudged, unjudged), append(notes, strings.TrimSuffix(unjudged.Message, "."))
	}
	if k.secret == "" && a.unsure {
		notes = append(notes, "The agent may have written the real value behind a mask of the person's. Set "+SecretVariable+" to compare them")
	}
	if slices.ContainsFunc(recording.Events, k.searchesForRealValue) {
		notes = append(notes, "The agent searched for a real value that is masked in the copy, and so cannot have found it. "+
			"Pass it the value through cases.query")
	}
	for _, note := range notes {
		recording.Events = append(recording.Events, recorder.Event{Millis: recording.Millis, Wire: recorder.WireAgent, Summary: "mask: " + note})
	}
}

var search = text.LazyRegexp(`(?i)\bwhere\b|^GET `)

func (k *Key) searchesForRealValue(e recorder.Event) (found bool) {
	if e.Wire != recorder.WireSQL && e.Wire != recorder.WireStripe || !search().MatchString(e.Summary) {
		return false
	}
	mapTexts("", []any{e.Summary, map[string]any(e.Detail)}, func(_, text string) string {
		found = found || k.holdsReal(decode(text).text)
		return text
	})
	return found
}

// holdsReal leaves out phone numbers, since one's mask may be another's real one. A snapshot knows only the project's addresses.
func (k *Key) holdsReal(text string) bool {
	if k.known == nil {
		return slices.ContainsFunc(addressShape().FindAllString(text, -1), func(address string) bool {
			return k.excerpt.Digests[fingerprint("email\x00"+strings.ToLower(address))] != nil
		})
	}
	for start, end := nextWord(text, 0); start < end; start, end = nextWord(text, end) {
		if _, as := k.known.matchPhrase(text, start, end); as != none {
			return true
		}
	}
	return false
}

// An aligner holds the texts of a person's actions.
type aligner struct {
	fake    faker
	texts   []string
	byField map[string][]string
	// all is every text, decoded and in lower case, and digits the digits among that.
	all, digits string
	// unsure is set when the agent has no mask in a field where the person has one.
	unsure bool
}

func newAligner(fake faker, human []recorder.Action) *aligner {
	a := &aligner{fake: fake, byField: map[string][]string{}}
	for _, action := range human {
		mapTexts("", map[string]any(action.Fields), func(field, text string) string {
			a.texts, a.byField[field] = append(a.texts, text), append(a.byField[field], text)
			return text
		})
	}
	a.all = strings.ToLower(decode(strings.Join(a.texts, "\n")).text)
	a.digits = strings.Join(strings.FieldsFunc(a.all, func(r rune) bool { return r < '0' || r > '9' }), "")
	return a
}

func (a *aligner) fields(fields recorder.Fields) recorder.Fields {
	if fields == nil {
		return nil
	}
	return mapTexts("", map[string]any(fields), a.text).(map[string]any) //nolint:forcetypeassert // a map stays one
}

// mapTexts copies a value, with each string and number passed through change.
func mapTexts(field string, value any, change func(field, text string) string) any {
	switch value := value.(type) {
	case string:
		return change(field, value)
	case json.Number:
		text := change(field, value.String())
		if text == value.String() || (&node{isNumber: true}).staysNumber(&text) {
			return json.Number(text)
		}
		return text
	case []any:
		list := slices.Clone(value)
		for i, item := range value {
			list[i] = mapTexts(field, item, change)
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(value))
		for name, member := range value {
			object[name] = mapTexts(name, member, change)
		}
		return object
	}
	return value
}

func (a *aligner) text(field, text string) string {
	if slices.Contains(a.byField[field], text) {
		return text
	}
	text = a.maskShapes(text)
	for _, theirs := range slices.Concat(a.byField[field], a.texts) {
		if a.masksTo(text, theirs) {
			return theirs
		}
	}
	a.unsure = a.unsure || !maskShape().MatchString(text) && slices.ContainsFunc(a.byField[field], maskShape().MatchString)
	return text
}

// maskShapes goes by single addresses and phone numbers, since a list of them may be in any order, case or layout.
func (a *aligner) maskShapes(text string) string {
	shared, plain := newKnown(a.fake), decode(text).text
	if strings.Contains(plain, "@") {
		for _, address := range addressShape().FindAllString(text+"\n"+plain, -1) {
			if strings.Contains(a.all, a.fake.address(strings.ToLower(address))) {
				shared.add(address, email)
			}
		}
	}
	for r := range runsIn(plain) {
		for ; len(r) >= maskedDigits; r = r[:len(r)-1] {
			digits := r.last(knownDigits, plain)
			if kept := len(digits) - maskedDigits; strings.Contains(a.digits, digits[:kept]+a.fake.subscriber(digits[kept:])) {
				shared.phones[exact(digits)] = true
			}
		}
	}
	return shared.mask(text, none)
}

// masksTo tells whether masked is the text with some of its parts masked, and all else the same.
func (a *aligner) masksTo(text, masked string) bool {
	for {
		start, end := nextWord(text, 0)
		from, to := nextWord(masked, 0)
		if text[:start] != masked[:from] || start == end || from == to {
			return text == masked
		}
		text, masked = text[start:], masked[from:]
		taken, given := end-start, to-from
		if text[:taken] != masked[:given] {
			if taken, given = a.leadingMask(text, masked); taken == 0 {
				return false
			}
		}
		text, masked = text[taken:], masked[given:]
	}
}

// leadingMask finds a start of text whose mask is the start of masked, and returns both lengths.
func (a *aligner) leadingMask(text, masked string) (taken, given int) {
	const longestPart = 80 // of a name or an account number; a redacted value has no limit
	redacted := strings.HasPrefix(masked, redactedPrefix)
	for start, end := nextWord(text, 0); start < end && (redacted || end <= longestPart); start, end = nextWord(text, end) {
		part := text[:end]
		masks := []string{a.fake.redacted(part)}
		if !redacted {
			masks = []string{a.fake.name(part)}
		}
		if countDigits(part) >= maskedDigits { // fewer could equal a mask by chance
			masks = append(masks, a.fake.account(part))
		}
		for _, mask := range masks {
			if strings.HasPrefix(masked, mask) {
				return end, len(mask)
			}
		}
	}
	return 0, 0
}
