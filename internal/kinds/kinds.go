// Package kinds is the one table of what each kind of action means. A service adds one file, which calls [Register].
package kinds

import (
	"slices"
	"strings"
)

// A Kind is what is known of a kind of action without any rule in the config. Only Name is required.
type Kind struct {
	// Name may end in ".*", to describe the kinds under that prefix that have no entry of their own.
	Name string
	// Service is the config key of the service that the kind belongs to. It is empty if none registered the kind.
	Service string
	// Resource is what the service must have loaded for an agent to take such an action, such as "charges".
	Resource string

	// Key names the fields that say what the action is aimed at, the most telling first.
	Key []string
	// Targets are the key fields of which the history need give only one. Money is accounted to the first.
	Targets []string
	// ByID marks a plain call to an API. It is aimed at its field "id", which the service makes up if the name ends in ".create".
	ByID bool
	// Idempotent says that the service honours idempotency keys. It counts for all of the service's kinds.
	Idempotent bool
	// Fields are all that the kind has, or nil if it takes any.
	Fields []string

	// Money marks a kind that moves money. NeedsAmount means that the history must say how much.
	Money, NeedsAmount bool
	// MinorUnits says that the field "amount" counts the smallest unit of the field "currency".
	MinorUnits bool
	// Reply marks a message to the customer, whom the first field of Key must identify.
	// Its Prose fields, the main one first, are judged only by language and mentions.
	Reply bool
	Prose []string
	// Addressed marks a kind whose fields to, cc, bcc, from and reply_to hold mail addresses.
	Addressed bool
	// Shown marks a kind that is never judged. Net marks one whose fields are all that changed, so that a further one is a difference.
	Shown, Net bool

	// Table and Operation are the parts of db.TABLE.OPERATION.
	Table, Operation string

	// Noun stands for the kind in a sentence, and KeyNouns for its key fields, where the name itself would not do.
	Noun     string
	KeyNouns map[string]string
	// Verb and Object word one action in a message: "refunded", "EUR 47.00 on ch_1".
	Verb   Verb
	Object func(Values) string
	// Title words any action of the kind, in the title of a group of cases: "Gave credit".
	Title Verb
	// Idioms are whole titles for the findings that people have their own words for, by code and field.
	Idioms map[[2]string]string
}

// A Verb has an infinitive and a past tense.
type Verb struct{ Do, Did string }

// Values are an action's values as text, to word it with.
type Values struct {
	// Field returns the empty string for a field that is not set.
	Field func(name string) string
	// Sum is the amount with its currency. Worth is " for " and the sum, if the action moves one.
	Sum, Worth string
	// Key is the key in brackets after a space, " (id 7)", if there is one.
	Key string
}

var table []Kind

// Register adds a service's kinds. Call it from an init function: the table has no lock.
func Register(service string, kinds ...Kind) {
	for _, k := range kinds {
		if slices.ContainsFunc(table, func(other Kind) bool { return other.Name == k.Name }) {
			panic("kinds: " + k.Name + " is registered twice")
		}
		k.Service = service
		table = append(table, k)
	}
}

// All returns the registered kinds. Those of one service are in the order in which it gave them.
func All() []Kind { return slices.Clone(table) }

// Of describes any kind, also one that only the agent or the config names.
func Of(name string) Kind {
	if i := slices.IndexFunc(table, func(k Kind) bool { return k.Name == name }); i >= 0 {
		return table[i]
	}
	if table, operation, ok := ParseRow(name); ok {
		return rowKind(table, operation)
	}
	for _, k := range table {
		if prefix, ok := strings.CutSuffix(k.Name, "*"); ok && strings.HasPrefix(name, prefix) {
			k.Name = name
			return k
		}
	}
	return Kind{Name: name}
}

// Pays reports whether a service has a kind that moves money. The drills of payments hit all of its writes.
func Pays(service string) bool {
	return slices.ContainsFunc(table, func(k Kind) bool { return k.Service == service && k.Money })
}

// Idempotent reports whether a service honours idempotency keys.
func Idempotent(service string) bool {
	return slices.ContainsFunc(table, func(k Kind) bool { return k.Service == service && k.Idempotent })
}

// ReadingOrder ranks a kind for a reader: what was done, then the reply about it, then the rows that follow from both.
func ReadingOrder(name string) int {
	switch {
	case strings.HasPrefix(name, databasePrefix):
		return 2
	case Of(name).Reply:
		return 1
	}
	return 0
}

// Prefixed returns s after the prefix, or nothing if s is empty.
func Prefixed(prefix, s string) string {
	if s == "" {
		return ""
	}
	return prefix + s
}
