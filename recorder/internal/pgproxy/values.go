package pgproxy

import "strings"

// The values of a trial are kept up to these limits, and only if they are short enough to be keys.
const (
	maxValues     = 200_000
	maxValuesSize = 8 << 20
	maxKeyBytes   = 256
)

// An Origin is where a value was seen: in a parameter of some SQL, from 1, or else in a result.
// A result's Table and Column are as in pg_attribute, and zero for what was computed.
type Origin struct {
	SQL       string
	Parameter int
	Table     uint32
	Column    uint16
}

func (l *statementLog) takesValues() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return !l.seen.ValuesCut
}

// missValues notes that the agent read something that could not be looked into.
func (l *statementLog) missValues() {
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.seen.ValuesCut = true
}

func (l *statementLog) addRow(columns []column, values []*string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for i, value := range values {
		if value != nil {
			l.addValue(columns[i].origin, *value)
		}
	}
}

// addArguments needs the lock.
func (l *statementLog) addArguments(x execution) {
	for i, a := range x.arguments.kept {
		var oid uint32
		if i < len(x.types) {
			oid = x.types[i]
		}
		if a.value == nil || l.seen.ValuesCut {
			continue
		}
		value := a.text(oid)
		l.addValue(Origin{SQL: x.sql, Parameter: i + 1}, value)
		if a.size > len(a.value) && (a.binary && !isText(a.value) || isList(value)) {
			l.seen.ValuesCut = true
		}
	}
	l.seen.ValuesCut = l.seen.ValuesCut || x.arguments.omitted > 0
}

// isList reports whether a value may be an array, JSON or a row, and so hold keys.
func isList(value string) bool { return value != "" && strings.ContainsAny(value[:1], "{[(") }

// addValue needs the lock.
func (l *statementLog) addValue(origin Origin, value string) {
	if l.seen.ValuesCut || len(value) > maxKeyBytes && !isList(value) {
		return
	}
	if l.values++; l.values > maxValues || l.valueBytes > maxValuesSize {
		l.seen.ValuesCut = true
		return
	}
	if l.seen.Values == nil {
		l.seen.Values = map[Origin]map[string]bool{}
	}
	known := l.seen.Values[origin]
	if known == nil {
		known = map[string]bool{}
		l.seen.Values[origin] = known
		l.valueBytes += len(origin.SQL)
	}
	if !known[value] {
		known[value] = true
		l.valueBytes += len(value)
	}
}
