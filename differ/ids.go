package differ

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/replaydiff/replaydiff/differ/internal/value"
	"github.com/replaydiff/replaydiff/internal/text"
)

// A newID is an id that was made during the replay.
type newID struct {
	owner *act   // the act that made it, or nil if that is unknown
	field string // the owner's field that holds it, if one does
	value string
	// taken is what stood in its place on the person's side, where the partner does not give its own id.
	taken string
}

var (
	// randomID matches a UUID, a ULID, a cuid and a long run of hex digits.
	randomID = text.LazyRegexp(`^(?:[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}|[0-7][0-9A-Z]{25}|c[a-z0-9]{24}|[0-9a-f]{24,32})$`)
	// nonceName matches the fields in which queues and clients put an id of their own making.
	nonceName = text.LazyRegexp(`(?i)^(?:payload|job_data|serialized_params|handler)\.(?:uuid|id|job_id)$|` +
		`(?:^|\.)(?:jid|nonce|(?:idempotency_?key)|(?:request|trace|correlation)_?id)$`)
	// tokenName matches the columns that an application fills at random. A card's token or a user's uuid is a reference, and not among them.
	tokenName = text.LazyRegexp(`(?i)^(?:uuid|guid|public_?id|token|secret|api_?key|` +
		`\w*(?:reset|password|confirm|confirmation|verification|unlock|invite|invitation|login|unsubscribe)_?token)$`)
	token  = text.LazyRegexp(`^[\w-]{20,128}$`)
	idName = text.LazyRegexp(`(?:[a-z]I[dD]s?|(?i:(?:^|_)(?:ids?|pk)))$`)
	// anyIDName matches the names that say nothing of which table is meant.
	anyIDName = text.LazyRegexp(`(?i)^(?:ids?|pk|args|arguments|params|(?:record|object|resource|model|entity|subject|\w+able)_?id)$`)
	idToken   = text.LazyRegexp(`[A-Za-z0-9_-]+`)
)

// longID is the length from which an id that is no number cannot turn up by chance.
const longID = 6

// findNewIDs notes which act made each id.
func (s *scene) findNewIDs(agent []*act) {
	s.ids = map[string][]*newID{}
	ordered := slices.SortedFunc(slices.Values(agent), func(x, y *act) int { return x.index - y.index })
	for _, a := range ordered {
		for _, id := range a.Minted {
			s.own(a, "", id)
		}
	}
	// Keys go first, since any other generated field may hold a copy of one.
	for _, keys := range []bool{true, false} {
		for _, a := range ordered {
			for _, field := range a.idFields() {
				if a.isOwnKey(field) == keys {
					s.claim(a, field)
				}
			}
		}
	}
}

func (s *scene) claim(a *act, field string) {
	id := asText(a.state[field])
	isCopy := len(s.ids[id]) > 0 && (isDistinct(id) || !a.isOwnKey(field) && idName().MatchString(field))
	switch {
	case isCopy || a.refersTo(field) != "":
	case a.creates() && (a.isOwnKey(field) || !idName().MatchString(field) && a.Row != nil):
		s.own(a, field, id)
	default:
		s.ids[id] = append(s.ids[id], &newID{value: id})
	}
}

func (s *scene) own(a *act, field, id string) {
	if field == "" && a.state["id"] == id {
		field = "id"
	}
	made := &newID{owner: a, field: field, value: id}
	s.ids[id], a.made = append(s.ids[id], made), append(a.made, made)
}

// idFields names the fields that hold a new id, be it the database's, a service's or one that the agent drew for a new row.
func (a *act) idFields() []string {
	fields := slices.DeleteFunc(slices.Clone(a.Generated), func(field string) bool {
		_, isTime := value.Instant(a.state[field])
		return isTime || a.state[field] == nil
	})
	if id, _ := a.state["id"].(string); a.Row != nil && a.creates() && !slices.Contains(fields, "id") && a.scene.drewItself(id) {
		fields = append(fields, "id")
	}
	return fields
}

func (s *scene) drewItself(id string) bool {
	return randomID().MatchString(id) && !strings.Contains(s.input(), id)
}

// isNonce reports whether a field of a new row or a call holds an id that means nothing outside it, or a column a fresh token.
func (a *act) isNonce(path string, v any) bool {
	id, _ := v.(string)
	if a.refersTo(path) != "" {
		return false
	}
	return !a.kind.changesExistingRow() && a.scene.drewItself(id) && nonceName().MatchString(path) || a.isFreshToken(path, id)
}

func (a *act) isFreshToken(column, v string) bool {
	if a.Row == nil || !token().MatchString(v) || !tokenName().MatchString(column) || strings.Contains(a.scene.input(), v) {
		return false
	}
	return a.creates() || a.kind.builtIn.Operation == "update" && !a.isOwnKey(column) && a.changed(column, true)
}

func (a *act) creates() bool {
	return a.kind.builtIn.Operation == "insert" || a.kind.builtIn.ByID && strings.HasSuffix(a.Kind, ".create")
}

func (a *act) isOwnKey(field string) bool {
	return field == "id" || a.Row != nil && slices.Contains(a.Row.Key, field)
}

// refersTo returns the table that a column's foreign key leads to.
func (a *act) refersTo(column string) string {
	if a.Row == nil {
		return ""
	}
	return a.Row.Refers[column]
}

func (a *act) owns(path string) bool {
	return slices.ContainsFunc(a.made, func(id *newID) bool { return id.field == path })
}

func isDistinct(id string) bool {
	_, isNumber := value.Number(id)
	return !isNumber && len(id) >= longID
}

// A reference is a value that may name something new. A small number can equal a new id by chance, so not all are sure.
type reference struct {
	to   []*newID
	sure bool
	// vague marks an id under a name such as "args", which fits any table.
	vague bool
}

// reference says what a whole value of the agent's refers to.
func (a *act) reference(path string, v any) reference {
	var id string
	switch v := v.(type) {
	case string:
		id = v
	case json.Number:
		id = string(v)
	}
	candidates, table := a.scene.ids[id], a.refersTo(path)
	isGenerated := slices.Contains(a.Generated, path)
	if len(candidates) == 0 || table != "" && !isGenerated && !isDistinct(id) || a.kind.money && path == "amount" {
		return reference{}
	}
	// The key of a row that was there before is not new, whatever number a new row of another table got.
	if a.Row != nil && a.isOwnKey(path) && !isGenerated && !isDistinct(id) {
		return reference{}
	}
	name := path[strings.LastIndex(path, ".")+1:]
	if named := namedBy(candidates, table, name); len(named) > 0 && (isGenerated || idName().MatchString(name) || name != path) {
		return reference{to: named, sure: true}
	}
	switch {
	case isGenerated || isDistinct(id):
		return reference{to: candidates, sure: true}
	case anyIDName().MatchString(name):
		return reference{to: candidates, vague: true}
	case idName().MatchString(name) && name != path:
		return reference{to: candidates}
	}
	return reference{}
}

// namedBy returns the ids of the table that a foreign key leads to, or else of one that the name speaks of.
func namedBy(candidates []*newID, table, name string) []*newID {
	name = singular(idName().ReplaceAllStringFunc(name, func(suffix string) string {
		before, _, _ := strings.Cut(suffix, "I") // of camel case, the match holds a letter of the name
		if before == suffix {
			return ""
		}
		return before
	}))
	return slices.DeleteFunc(slices.Clone(candidates), func(id *newID) bool {
		if id.owner == nil || id.owner.kind.builtIn.Table == "" {
			return true
		}
		if table != "" {
			return id.owner.kind.builtIn.Table != table
		}
		own := id.owner.kind.builtIn.Table
		own = singular(own[strings.LastIndex(own, ".")+1:])
		return len(name) < 3 || !strings.HasSuffix(name, own) && !strings.HasSuffix(own, name)
	})
}

// singular gives "refund_requests" and "RefundRequest" one spelling.
func singular(name string) string {
	name = strings.ToLower(strings.ReplaceAll(name, "_", ""))
	return strings.TrimRight(name, "seiy")
}

// mentions returns the words of a text, and the new ids among them by position: "gid://shop/Refund/7", "see re_123".
func (a *act) mentions(v any) (words []string, found map[int][]*newID) {
	written, _ := v.(string)
	if len(a.scene.ids) == 0 || len(written) > maxMentioning {
		return nil, nil
	}
	words, found = idToken().FindAllString(written, -1), map[int][]*newID{}
	for i, word := range words {
		candidates := a.scene.ids[word]
		if len(candidates) > 0 && !isDistinct(word) {
			candidates = nil
			if i > 0 {
				candidates = namedBy(a.scene.ids[word], "", words[i-1])
			}
		}
		if len(candidates) > 0 {
			found[i] = candidates
		}
	}
	return words, found
}

// maxMentioning is the length up to which a text is searched for new ids.
const maxMentioning = 4096

// referrers returns, for each act that made an id, the other acts that refer to it.
func referrers(agent []*act) map[*act][]*act {
	found := map[*act][]*act{}
	for _, a := range agent {
		owners := map[*act]bool{}
		value.Map("", a.fields, func(path string, v any) any {
			_, mentioned := a.mentions(v)
			for _, id := range slices.Concat(append(slices.Collect(maps.Values(mentioned)), a.reference(path, v).to)...) {
				owners[id.owner] = true
			}
			return v
		})
		for owner := range owners {
			if owner != nil && owner != a {
				found[owner] = append(found[owner], a)
			}
		}
	}
	return found
}
