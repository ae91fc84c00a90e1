package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// A reason says why things are not in the copy.
type reason string

const (
	reachesOut       reason = "left out, so that the copy cannot reach outside itself"
	changesServer    reason = "left out, as it concerns the server and not the database"
	notInstalled     reason = "left out, as the throwaway server lacks it"
	skipped          reason = "left out by source.skip_extensions"
	madeText         reason = "made text, as its extension was left out"
	needsOmitted     reason = "left out, for want of something else that was"
	madeOrdinary     reason = "made an empty, ordinary table"
	pointsAtExcluded reason = "left out, as it points at a table in source.exclude"
)

// omissions are what the copy lacks on purpose.
type omissions struct {
	things map[reason][]string
	// names match, in the server's errors, the objects that went with them.
	names []*regexp.Regexp
	// extensions are those that were left out, for whatever reason.
	extensions []string
}

func (o *omissions) add(why reason, thing string) {
	if o.things == nil {
		o.things = map[reason][]string{}
	}
	if !slices.Contains(o.things[why], thing) {
		o.things[why] = append(o.things[why], thing)
	}
}

func (o *omissions) addName(pattern string) {
	o.names = append(o.names, regexp.MustCompile(`[ ".](`+pattern+`)([ ".(]|$)`))
}

// extensionSchemas are the schemas that extensions make for themselves, where that is not their name.
var extensionSchemas = map[string]string{"pg_cron": "cron", "pg_net": "net"}

func (o *omissions) addExtension(name string) {
	schema := cmp.Or(extensionSchemas[name], name)
	o.extensions = append(o.extensions, name)
	o.addName(regexp.QuoteMeta(name) + `(_\w+)?|` + regexp.QuoteMeta(schema))
}

func isUndefined(err error) bool {
	return slices.Contains([]string{undefinedSchema, undefinedObject, undefinedFunction, undefinedTable}, serverError(err).Code)
}

// explains tells whether a statement failed for want of something that was left out.
func (o *omissions) explains(err error) bool {
	message := serverError(err).Message
	return isUndefined(err) && slices.ContainsFunc(o.names, func(name *regexp.Regexp) bool { return name.MatchString(message) })
}

func (o *omissions) warnings() (warnings []string) {
	for _, why := range []reason{reachesOut, notInstalled, skipped, madeOrdinary, madeText, needsOmitted, changesServer, pointsAtExcluded} {
		if things := o.things[why]; len(things) > 0 {
			warnings = append(warnings, fmt.Sprintf("%s: %s", why, list(things)))
		}
	}
	return warnings
}

// omit notes that something is not in the copy.
func (t *target) omit(why reason, thing string) error {
	if t.strict {
		return fmt.Errorf("%s is not allowed: from a source it would be %s", thing, why)
	}
	t.omitted.add(why, thing)
	return nil
}

// dropOutbound removes, by the catalogs, what the statements' text did not give away:
// a wrapper in an extension that we do not know, or one made in a DO block.
func (t *target) dropOutbound(ctx context.Context) error {
	return t.dropAll(ctx, reachesOut, query("outbound"), reachingExtension.String())
}

// dropAll runs a query for things and the statements that drop them, and then those.
func (t *target) dropAll(ctx context.Context, why reason, sql string, args ...any) error {
	found, err := collect(ctx, t.admin, pgx.RowToStructByPos[struct{ Thing, Drop string }], sql, args...)
	if err != nil {
		return err
	}
	for _, f := range found {
		if _, err := t.admin.Exec(ctx, f.Drop); err != nil {
			return fmt.Errorf("remove %s: %w", f.Thing, err)
		}
	}
	for _, f := range found {
		if err := t.omit(why, f.Thing); err != nil {
			return err
		}
		if name, ok := strings.CutPrefix(f.Thing, "extension "); ok {
			t.omitted.addExtension(name)
		}
	}
	return nil
}

// dispensable are the kinds of object that may be left out for want of another. Tables
// and policies are not among them: the copy would quietly hold, or show, other rows.
var dispensable = []string{"FUNCTION", "PROCEDURE", "AGGREGATE", "VIEW", "TRIGGER", "INDEX", "RULE", "TRANSFORM", "LANGUAGE"}

// addCreated remembers the object that a CREATE statement would have made, and
// describes it. It returns nothing for one that is not dispensable.
func (o *omissions) addCreated(s statement) string {
	for _, word := range s.words[:min(3, len(s.words))] {
		if slices.Contains(dispensable, word) {
			name := s.nameAfter(word)
			o.addName(regexp.QuoteMeta(name[strings.LastIndex(name, ".")+1:]))
			return strings.ToLower(word) + " " + name
		}
	}
	return ""
}

// tolerates tells whether a statement may fail as it did, because of what was left out.
func (o *omissions) tolerates(s statement, err error) bool {
	switch {
	case len(o.things) == 0 || !isUndefined(err):
		return false
	case s.is("GRANT", "REVOKE", "COMMENT"):
		return true
	case !o.explains(err):
		return false
	case s.is("CREATE"):
		thing := o.addCreated(s)
		if thing != "" {
			o.add(needsOmitted, thing)
		}
		return thing != ""
	case s.is("ALTER"):
		// The object itself is gone, and not just one that its new default or check would use.
		return s.has("OWNER TO") || s.is("ALTER DEFAULT PRIVILEGES") || !s.has("(")
	default:
		return s.is("COPY", "INSERT", "SELECT") // an extension's own rows and sequences
	}
}
