package model

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/recorder"
)

// quoteMargin is how many characters are quoted on each side of a difference.
const quoteMargin = 30

// A difference is one place where two requests part.
type difference struct {
	path     string
	was, now any
}

// explainMiss says how a request differs from the nearest that was recorded and not yet asked for.
func (s *trialCache) explainMiss(wanted entry, at slot) string {
	if at.occurrence > 1 {
		return fmt.Sprintf("The agent made the same request %d times, which is more often than was recorded.", at.occurrence)
	}
	var nearest []difference
	for _, file := range s.unused() {
		e, err := s.load(file)
		if err != nil || e == nil || e.Endpoint != wanted.Endpoint {
			continue
		}
		found := differences("", map[string]any(e.Request), map[string]any(wanted.Request))
		if nearest == nil || len(found) < len(nearest) {
			nearest = found
		}
	}
	if len(nearest) == 0 {
		return fmt.Sprintf("No further call to %s was recorded for this case and trial.", wanted.Endpoint)
	}
	return "The prompt first differs at " + nearest[0].String() + "."
}

func differences(path string, was, now any) (found []difference) {
	wasObject, wasIsObject := was.(map[string]any)
	nowObject, nowIsObject := now.(map[string]any)
	wasList, wasIsList := was.([]any)
	nowList, nowIsList := now.([]any)
	switch {
	case wasIsObject && nowIsObject:
		names := slices.Concat(slices.Collect(maps.Keys(wasObject)), slices.Collect(maps.Keys(nowObject)))
		for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
			found = append(found, differences(strings.TrimPrefix(path+"."+name, "."), field(wasObject, name), field(nowObject, name))...)
		}
	case wasIsList && nowIsList:
		for i := range max(len(wasList), len(nowList)) {
			found = append(found, differences(fmt.Sprintf("%s[%d]", path, i), item(wasList, i), item(nowList, i))...)
		}
	case string(canonical(was)) != string(canonical(now)):
		found = []difference{{path, was, now}}
	}
	return found
}

// absent stands for a field or item that one side lacks.
const absent = "(nothing)"

func field(object recorder.Fields, name string) any {
	if value, ok := object[name]; ok {
		return value
	}
	return absent
}

func item(list []any, i int) any {
	if i < len(list) {
		return list[i]
	}
	return absent
}

func (d difference) String() string {
	was, now := []rune(plain(d.was)), []rune(plain(d.now))
	same := 0
	for same < min(len(was), len(now)) && was[same] == now[same] {
		same++
	}
	return fmt.Sprintf("%.200s: it was %q and is now %q", d.path, around(was, same), around(now, same))
}

func plain(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	return string(canonical(value))
}

func around(text []rune, at int) string {
	from, to := max(at-quoteMargin, 0), min(at+quoteMargin, len(text))
	quote := string(text[from:to])
	if from > 0 {
		quote = "…" + quote
	}
	if to < len(text) {
		quote += "…"
	}
	return quote
}
