package zendesk

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/recorder/internal/services/helpdesk/desk"
)

// A term is one part of a search, such as status<solved or -tags:vip. Words to look for have no key.
type term struct {
	not                  bool
	key, operator, value string
}

type query []term

var (
	termPattern = text.LazyRegexp(`(-?)(?:([A-Za-z][A-Za-z_]*\d*)(<=|>=|:|<|>))?(?:"([^"]*)"?|(\S+))`)
	agoPattern  = text.LazyRegexp(`^(\d{1,5})(minute|hour|day|week|month|year)s?$`)
)

func parseQuery(written string) (q query) {
	for _, m := range termPattern().FindAllStringSubmatch(written, -1) {
		q = append(q, term{not: m[1] != "", key: strings.ToLower(m[2]), operator: m[3], value: strings.ToLower(m[4] + m[5])})
	}
	return q
}

// take removes a term that says how to search, and returns its value.
func (q *query) take(key string) (value string) {
	*q = slices.DeleteFunc(*q, func(t term) bool {
		if t.key == key {
			value = t.value
		}
		return t.key == key
	})
	return value
}

// compile joins the terms' tests: all must hold, but of those that give one key several values, any.
// Unknown is the first key that has no test.
func compile[T any](q query, testOf func(term) func(T) bool) (test func(T) bool, unknown string) {
	groups := map[string][]func(T) bool{}
	for i, t := range q {
		one := testOf(t)
		if one == nil {
			return nil, t.key + t.operator
		}
		group := strconv.Itoa(i)
		if t.operator == ":" && !t.not {
			group = t.key
		}
		groups[group] = append(groups[group], func(item T) bool { return one(item) != t.not })
	}
	return func(item T) bool {
		for _, group := range groups {
			if !slices.ContainsFunc(group, func(test func(T) bool) bool { return test(item) }) {
				return false
			}
		}
		return true
	}, ""
}

// holds applies the operator to the result of comparing an item's value with the term's.
func (t term) holds(order int) bool {
	return order == 0 && strings.ContainsAny(t.operator, ":=") || order < 0 && t.operator[0] == '<' || order > 0 && t.operator[0] == '>'
}

// is reports whether a value is the term's. "none" is no value, and * ends a prefix.
func (t term) is(value any) bool {
	text := strings.ToLower(desk.Text(value))
	if prefix, open := strings.CutSuffix(t.value, "*"); open {
		return text != "" && strings.HasPrefix(text, prefix)
	}
	return cmp.Or(text, "none") == t.value
}

// in reports whether the term's words are in any of some texts.
func (t term) in(texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(strings.ToLower(text), strings.Trim(t.value, "*")) })
}

// timeTest takes a day, a moment or a span before now. It is nil for anything else.
func (t term) timeTest(now time.Time) func(time.Time) bool {
	from, length := desk.Time(strings.ToUpper(t.value)), time.Second
	if m := agoPattern().FindStringSubmatch(t.value); m != nil {
		n, _ := strconv.Atoi(m[1]) // it is digits
		minutes := map[string]int64{"minute": 1, "hour": 60, "day": 1440, "week": 7 * 1440, "month": 30 * 1440, "year": 365 * 1440}[m[2]]
		from = time.Unix(now.Unix()-int64(n)*minutes*60, 0)
	} else if from.IsZero() {
		return nil
	} else if len(t.value) == len(time.DateOnly) {
		length = 24 * time.Hour
	}
	return func(at time.Time) bool {
		if since := at.Sub(from); since >= 0 && since < length {
			return t.holds(0)
		}
		return !at.IsZero() && t.holds(at.Compare(from))
	}
}
