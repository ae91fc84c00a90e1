package sqltext

import "strings"

// moments holds an expression for each special input of the time types. Adding
// zero hides the function's name, so that the column is still named after the type.
var moments = map[string]string{
	"now":       `(pg_catalog."current_timestamp"() + '0'::interval)`,
	"today":     `(pg_catalog."current_date"() + 0)`,
	"tomorrow":  `(pg_catalog."current_date"() + 1)`,
	"yesterday": `(pg_catalog."current_date"() - 1)`,
}

// longestTimeType is the number of tokens in pg_catalog.timestamp(3) with time zone.
const longestTimeType = 9

func (r *rewriter) rewriteLiteral(i int) {
	t := r.at(i)
	value, _ := t.value()
	moment, found := moments[strings.ToLower(strings.TrimSpace(value))]
	if !found {
		return
	}
	for first := i - longestTimeType; first < i; first++ {
		if r.timeTypeEnd(first) == i && !r.at(first-1).is(".") { // date 'today'
			r.replace(r.at(first).start, t.end, "cast("+moment+" as "+r.source[r.at(first).start:r.at(i-1).end]+")")
			return
		}
	}
	last := i
	if r.follows(i+1, "::", "text") { // 'now'::text::date
		last += 2
	}
	if r.castToTime(i, last) {
		r.replace(t.start, r.at(last).end, moment)
	}
}

// castToTime reports whether the tokens first to last are the operand of a cast to a time type.
func (r *rewriter) castToTime(first, last int) bool {
	if r.follows(first-2, "cast", "(") && r.at(last+1).is("as") || r.at(last+1).is("::") {
		return r.timeTypeEnd(last+2) > 0
	}
	// In f('now')::date the parentheses are a call, and the string is not what is cast.
	before := r.at(first - 2)
	call := before.kind == quotedName || before.kind == word && !r.leadsToExpression(first-2)
	return r.at(first-1).is("(") && !call && r.follows(last+1, ")", "::") && r.timeTypeEnd(last+3) > 0
}

// timeTypeEnd returns the token after the time type that starts at i, or -1 if none does.
func (r *rewriter) timeTypeEnd(i int) int {
	if r.follows(i, "pg_catalog", ".") {
		i += 2
	}
	if !r.at(i).is("timestamptz", "timestamp", "date", "timetz", "time") {
		return -1
	}
	i++
	if r.isPrecision(i) {
		i += 3
	}
	if r.at(i).is("with", "without") && r.follows(i+1, "time", "zone") {
		i += 3
	}
	if r.at(i).is("[", "array", ".") {
		return -1
	}
	return i
}
