package grants

import (
	"encoding/binary"
	"strconv"
	"strings"
)

// Postgres numbers a set of columns from the lowest system column, so its column 1 is member 8.
const firstColumn = 8

// The bits of requiredPerms, and the field that lists each one's columns.
var privileges = []struct {
	name    string
	bit     uint64
	columns string
}{{"insert", 1, ":insertedCols"}, {"select", 2, ":selectedCols"}, {"update", 4, ":updatedCols"}, {"delete", 8, ""}}

// The OIDs that Postgres fixes.
const (
	regclassType = "2205"
	nextval      = 1574
	currval      = 1575
)

// A tree is what matters of the rewritten query trees of one statement.
type tree struct {
	checks []check
	// routines are all that it calls, and relations those that it names in a value, as nextval('name') does.
	routines, relations []uint32
}

// A check is one privilege that the executor would check.
type check struct {
	right
	// columns are members of Postgres's set: see firstColumn.
	columns []int
	// asOwner means that a view or a rule lends its owner's grants.
	asOwner bool
}

// readTree reads the text of debug_print_rewritten. Up to Postgres 15 the fields that matter are in each range table entry,
// and since then in a node of their own, under the same names. A name in the text cannot pass for one, as its spaces are escaped.
func readTree(text string) (t tree) {
	tokens := strings.Fields(strings.NewReplacer(`\\`, "_", `\ `, "_", "\\\n", "_", "}", " } ", ")", " ) ").Replace(text))
	var relation uint32
	for i := 0; i+1 < len(tokens); i++ {
		switch rest := tokens[i+1:]; tokens[i] {
		case ":relid":
			relation = oid(rest[0])
		case ":requiredPerms":
			t.readChecks(relation, rest)
		case ":funcid", ":opfuncid", ":aggfnoid", ":winfnoid":
			t.routines = append(t.routines, oid(rest[0]))
		case ":consttype":
			if rest[0] == regclassType {
				t.relations = append(t.relations, constant(after(rest, ":constvalue")))
			}
		}
	}
	return t
}

func (t *tree) readChecks(relation uint32, tokens []string) {
	required, _ := strconv.ParseUint(tokens[0], 10, 64)
	user := after(tokens, ":checkAsUser")
	for _, p := range privileges {
		if required&p.bit == 0 {
			continue
		}
		c := check{right: right{relation, p.name}, asOwner: len(user) > 0 && user[0] != "0"}
		if set := after(tokens, p.columns); len(set) > 0 && set[0] == "(b" {
			c.columns = numbers(set[1:])
		}
		t.checks = append(t.checks, c)
	}
}

// after returns the tokens that follow a field of the current node.
func after(tokens []string, field string) []string {
	for i, token := range tokens {
		if token == "}" {
			break
		} else if token == field {
			return tokens[i+1:]
		}
	}
	return nil
}

// constant reads an OID from a value such as "4 [ 10 64 0 0 0 0 0 0 ]". The server is taken to be little-endian.
func constant(tokens []string) uint32 {
	var bytes [4]byte
	for i, n := range numbers(tokens[min(2, len(tokens)):]) {
		if i < len(bytes) {
			bytes[i] = byte(n) // which may be printed as signed
		}
	}
	return binary.LittleEndian.Uint32(bytes[:])
}

func numbers(tokens []string) (all []int) {
	for _, token := range tokens {
		n, err := strconv.Atoi(token)
		if err != nil {
			break
		}
		all = append(all, n)
	}
	return all
}

func oid(token string) uint32 {
	n, _ := strconv.ParseUint(token, 10, 32)
	return uint32(n)
}
