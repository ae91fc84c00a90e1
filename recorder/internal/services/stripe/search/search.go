// Package search reads Stripe's search language: amount>500 AND metadata["order"]:"88".
package search

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

const maxClauses = 10

// A Query holds if all its clauses do, or with Any, if one does.
type Query struct {
	Clauses []Clause
	Any     bool
}

// A Clause tests one field.
type Clause struct {
	// Field is a dotted path, or "metadata" with a Key.
	Field, Key string
	// Operator is one of : ~ < <= > >=.
	Operator string
	Value    string
	// Null means that the value was the bare word null.
	Null    bool
	Negated bool
}

const quoted = `"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`

var (
	clausePattern = regexp.MustCompile(`^(-?)([a-z_0-9.]+)(?:\[(` + quoted + `)\])?\s*(:|~|<=|>=|<|>|=)\s*(` + quoted + `|[\w-]+)`)
	jointPattern  = regexp.MustCompile(`^\s+(?:((?i)AND|OR)\s+)?`)
	escape        = regexp.MustCompile(`\\(.)`)
)

// Parse reads a query. Its errors are worded for the agent.
func Parse(text string) (Query, error) {
	var (
		q           Query
		conjunctive bool
	)
	for rest := strings.TrimSpace(text); len(q.Clauses) < maxClauses; {
		parts := clausePattern.FindStringSubmatch(rest)
		if parts == nil {
			return q, unreadable(rest)
		}
		clause, err := newClause(parts)
		if err != nil {
			return q, err
		}
		q.Clauses = append(q.Clauses, clause)
		if rest = rest[len(parts[0]):]; rest == "" {
			return q, nil
		}
		joint := jointPattern.FindStringSubmatch(rest)
		if joint == nil {
			return q, unreadable(rest)
		}
		or := strings.EqualFold(joint[1], "or")
		if q.Any, conjunctive = q.Any || or, conjunctive || !or; q.Any && conjunctive {
			return q, errors.New("A query cannot mix AND and OR.")
		}
		rest = rest[len(joint[0]):]
	}
	return q, fmt.Errorf("A query can have up to %d clauses.", maxClauses)
}

func unreadable(rest string) error {
	return fmt.Errorf(`We were unable to parse your search query at %.40q. Use the form field:"value".`, rest)
}

func newClause(parts []string) (Clause, error) {
	c := Clause{Negated: parts[1] != "", Field: parts[2], Key: unquote(parts[3]), Operator: parts[4], Value: unquote(parts[5])}
	c.Null = strings.EqualFold(parts[5], "null")
	if c.Operator == "=" {
		c.Operator = ":"
	}
	_, notNumber := strconv.ParseInt(c.Value, 10, 64)
	switch {
	case (c.Field == "metadata") != (c.Key != ""):
		return c, unreadable(parts[0])
	case c.Operator == "~" && utf8.RuneCountInString(c.Value) < 3:
		return c, errors.New("A substring must have at least 3 characters.")
	case c.Operator != ":" && c.Operator != "~" && notNumber != nil:
		return c, fmt.Errorf("The operator %s needs a whole number.", c.Operator)
	}
	return c, nil
}

func unquote(text string) string {
	if !strings.HasPrefix(text, `"`) && !strings.HasPrefix(text, "'") {
		return text
	}
	return escape.ReplaceAllString(text[1:len(text)-1], "$1")
}

// Matches tests an object, given the text of each clause's field, which is empty if it is not set.
func (q Query) Matches(field func(Clause) string) bool {
	for _, c := range q.Clauses {
		if holds := c.accepts(field(c)) != c.Negated; holds == q.Any {
			return holds
		}
	}
	return !q.Any
}

func (c Clause) accepts(actual string) bool {
	switch {
	case c.Null:
		return actual == ""
	case c.Operator == ":":
		return strings.EqualFold(actual, c.Value)
	case c.Operator == "~":
		return strings.Contains(strings.ToLower(actual), strings.ToLower(c.Value))
	}
	have, err := strconv.ParseInt(actual, 10, 64)
	limit, _ := strconv.ParseInt(c.Value, 10, 64)
	// An operator is spelt with the relations that satisfy it.
	relation := []string{"<", "=", ">"}[cmp.Compare(have, limit)+1]
	return err == nil && strings.Contains(c.Operator, relation)
}
