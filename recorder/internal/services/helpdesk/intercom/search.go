package intercom

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/replaydiff/replaydiff/recorder/internal/services/helpdesk/desk"
)

// Intercom's limits on a query.
const maxDepth, maxFilters = 2, 15

// A lookup finds how to read a field, or nil if it is not served. A field may hold a list.
type lookup[T any] func(field string) func(T) any

func (c call) searchConversations() {
	if test, refused := compile(desk.Object(c.Body["query"]), c.conversationField, conversationOperator, 0); refused != nil {
		c.refuse(refused)
	} else {
		c.listConversations(test)
	}
}

func (c call) searchContacts() {
	if test, refused := compile(desk.Object(c.Body["query"]), contactField, contactOperator, 0); refused != nil {
		c.refuse(refused)
	} else {
		c.listContacts(test)
	}
}

var conversationFields = map[string]func(desk.View) any{
	"id":                  func(v desk.View) any { return v.ID },
	"created_at":          func(v desk.View) any { return v.Created.Unix() },
	"updated_at":          func(v desk.View) any { return v.Updated.Unix() },
	"waiting_since":       waitingSince,
	"state":               func(v desk.View) any { return state(v) },
	"open":                func(v desk.View) any { return state(v) != "closed" },
	"priority":            func(v desk.View) any { return priority(v) },
	"admin_assignee_id":   func(v desk.View) any { return cmp.Or(desk.Text(v.Fields[desk.Assignee]), "0") },
	"team_assignee_id":    func(v desk.View) any { return cmp.Or(desk.Text(v.Fields[desk.Group]), "0") },
	"contact_ids":         func(v desk.View) any { return participants(v, desk.Customer) },
	"teammate_ids":        func(v desk.View) any { return participants(v, desk.Staff) },
	"source.id":           func(v desk.View) any { return opening(v).ID },
	"source.type":         func(v desk.View) any { return v.Fixed["channel"] },
	"source.url":          func(v desk.View) any { return v.Fixed["url"] },
	"source.delivered_as": func(v desk.View) any { return v.Fixed["delivered_as"] },
	"source.subject":      func(v desk.View) any { return v.Fields[desk.Subject] },
	// Intercom searches the body word by word.
	"source.body": func(v desk.View) any {
		return strings.FieldsFunc(cmp.Or(opening(v).Message, new(desk.Message)).Body, func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r)
		})
	},
}

func (c call) conversationField(field string) func(desk.View) any {
	if name, ok := strings.CutPrefix(field, "source.author."); ok && slices.Contains([]string{"id", "type", "name", "email"}, name) {
		return func(v desk.View) any { return c.author(opening(v))[name] }
	}
	if name, ok := strings.CutPrefix(field, "statistics."); ok && has(statistics(desk.View{}), name) {
		return func(v desk.View) any { return statistics(v)[name] }
	}
	if field != "tag_ids" {
		return conversationFields[field]
	}
	ids := map[string]string{}
	for id, name := range c.TagNames() {
		ids[name] = id
	}
	return func(v desk.View) any {
		tags := desk.List(v.Fields[desk.Tags])
		for i, name := range tags {
			tags[i] = ids[name]
		}
		return tags
	}
}

func contactField(field string) func(desk.User) any {
	if name, ok := strings.CutPrefix(field, "custom_attributes."); ok {
		return func(u desk.User) any { return desk.Object(u.Edited["custom_attributes"])[name] }
	}
	if !slices.Contains(strings.Fields("id role name email email_domain phone external_id created_at updated_at signed_up_at"), field) {
		return nil
	}
	return func(u desk.User) any { return contact(u)[field] }
}

func has(o object, key string) bool {
	_, ok := o[key]
	return ok
}

// compile turns a filter, or a group of them, into a test.
func compile[T any](query object, fields lookup[T], operators comparisons, depth int) (func(T) bool, *refusal) {
	operator := strings.ToUpper(desk.Text(query["operator"]))
	if operator != "AND" && operator != "OR" {
		return filter(desk.Text(query["field"]), operator, query["value"], fields, operators)
	}
	members := desk.Objects(query["value"])
	if depth == maxDepth || len(members) == 0 || len(members) > maxFilters {
		return nil, invalid("A group holds 1 to 15 filters, and groups nest two levels deep")
	}
	var tests []func(T) bool
	for _, member := range members {
		test, refused := compile(member, fields, operators, depth+1)
		if refused != nil {
			return nil, refused
		}
		tests = append(tests, test)
	}
	decisive := operator == "OR"
	return func(item T) bool {
		return slices.ContainsFunc(tests, func(test func(T) bool) bool { return test(item) == decisive }) == decisive
	}, nil
}

// comparisons find what an operator means for a field, or nil. They are given text in lower case.
type comparisons func(field, operator string) func(got, want string) bool

var textOperators = map[string]func(got, want string) bool{
	"=": func(got, want string) bool { return got == want }, "~": strings.Contains, "^": strings.HasPrefix, "$": strings.HasSuffix,
}

// conversationOperator includes both bounds, as Intercom's description has it.
func conversationOperator(_, operator string) func(got, want string) bool {
	if signs := map[string][]int{">": {0, 1}, "<": {-1, 0}}[operator]; signs != nil {
		return func(got, want string) bool { return got != "" && slices.Contains(signs, compare(got, want)) }
	}
	return textOperators[operator]
}

// contactOperator includes a bound only where it says so, and compares times by their day.
func contactOperator(field, operator string) func(got, want string) bool {
	signs := map[string][]int{">": {1}, ">=": {0, 1}, "<": {-1}, "<=": {-1, 0}, "=": {0}}[operator]
	switch {
	case signs != nil && strings.HasSuffix(field, "_at"):
		day := func(at string) time.Time { return desk.Time(at).Truncate(24 * time.Hour) }
		return func(got, want string) bool { return got != "" && slices.Contains(signs, day(got).Compare(day(want))) }
	case signs != nil && operator != "=":
		return func(got, want string) bool { return got != "" && slices.Contains(signs, compare(got, want)) }
	}
	return textOperators[operator]
}

func filter[T any](field, operator string, value any, fields lookup[T], operators comparisons) (func(T) bool, *refusal) {
	matches := operators(field, cmp.Or(map[string]string{"!=": "=", "IN": "=", "NIN": "=", "!~": "~"}[operator], operator))
	if field == "" || matches == nil {
		return nil, invalid("A query needs a field, a known operator and a value")
	}
	read := fields(field)
	if read == nil {
		return nil, &refusal{message: "a search by " + field}
	}
	if value == nil && strings.HasSuffix(field, "_assignee_id") {
		value = "0"
	}
	negated, wanted := operator == "NIN" || operator[0] == '!', values(value)
	return func(item T) bool {
		return negated != slices.ContainsFunc(values(read(item)), func(got string) bool {
			return slices.ContainsFunc(wanted, func(want string) bool { return matches(got, want) })
		})
	}, nil
}

// values spells a value, or each of a list's, in lower case.
func values(value any) []string {
	list := desk.List(value)
	if len(list) == 0 {
		list = []string{desk.Text(value)}
	}
	for i, item := range list {
		list[i] = strings.ToLower(item)
	}
	return list
}

func compare(x, y string) int {
	a, errX := strconv.ParseFloat(x, 64)
	b, errY := strconv.ParseFloat(y, 64)
	if errX != nil || errY != nil {
		return cmp.Compare(x, y)
	}
	return cmp.Compare(a, b)
}

// sortBy orders a search's results, if it asks for that.
func sortBy[T any](c call, items []T, fields lookup[T]) *refusal {
	sort := desk.Object(c.Body["sort"])
	if sort == nil {
		return nil
	}
	read := fields(desk.Text(sort["field"]))
	if read == nil {
		return &refusal{message: "a search sorted by " + desk.Text(sort["field"])}
	}
	slices.SortStableFunc(items, func(x, y T) int {
		if !strings.HasPrefix(desk.Text(sort["order"]), "asc") {
			x, y = y, x
		}
		return compare(desk.Text(read(x)), desk.Text(read(y)))
	})
	return nil
}
