package kinds

import "strings"

const databasePrefix = "db."

// The database's kinds that belong to no table.
const (
	DDL    = "db.ddl"
	Notify = "db.notify"
)

func init() {
	Register("database", Kind{Name: DDL, Verb: Verb{"change", "changed"}, Object: func(Values) string { return "the database's schema" }})
}

// Row builds the kind of a change to a table, such as "db.shop.orders.update".
func Row(table, operation string) string { return databasePrefix + table + "." + operation }

// ParseRow is the inverse of [Row]. The table's name may have dots of its own.
func ParseRow(kind string) (table, operation string, ok bool) {
	rest, isDatabase := strings.CutPrefix(kind, databasePrefix)
	dot := strings.LastIndex(rest, ".")
	if !isDatabase || dot < 0 {
		return "", "", false
	}
	return rest[:dot], rest[dot+1:], true
}

func rowKind(table, operation string) Kind {
	k := Kind{Name: Row(table, operation), Table: table, Operation: operation, Noun: operation + " on " + table}
	k.Object = func(v Values) string { return "a row of " + table + v.Key }
	switch operation {
	case "insert":
		k.Verb, k.Title = Verb{"insert", "inserted"}, Verb{"insert into " + table, "Inserted into " + table}
		k.Object = func(v Values) string { return "a row into " + table + v.Key }
	case "update":
		k.Verb, k.Title = Verb{"update", "updated"}, Verb{"update " + table, "Updated " + table}
	case "delete":
		k.Verb, k.Title = Verb{"delete", "deleted"}, Verb{"delete from " + table, "Deleted from " + table}
	case "truncate":
		k.Verb, k.Object = Verb{"empty", "emptied"}, func(Values) string { return table }
	default:
		k.Object = nil
	}
	return k
}
