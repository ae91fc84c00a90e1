package conf

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

const maxShown = 10

type mistake struct {
	place   Place
	message string
}

// A Checker gathers what is wrong with a file, so that one attempt shows it all.
type Checker struct {
	File
	mistakes []mistake
	// explained holds the paths whose value is missing because of a mistake that is already listed.
	explained []string
}

// Add notes a mistake.
func (c *Checker) Add(place Place, format string, args ...any) {
	c.mistakes = append(c.mistakes, mistake{place, fmt.Sprintf(format, args...)})
}

// Explain says that a listed mistake accounts for whatever is wrong at or below the paths. The empty path is the whole file.
func (c *Checker) Explain(paths ...string) { c.explained = append(c.explained, paths...) }

// Require notes a mistake at path unless ok holds, or an earlier mistake is the reason.
func (c *Checker) Require(ok bool, path, format string, args ...any) {
	if !ok && !slices.ContainsFunc(c.explained, func(known string) bool { return known == "" || Within(path, known) }) {
		c.Add(c.Place(path), format, args...)
	}
}

// RequireOneOf notes a value that is none of the choices.
func (c *Checker) RequireOneOf(path, value string, choices ...string) {
	others, last := strings.Join(choices[:len(choices)-1], ", "), choices[len(choices)-1]
	c.Require(slices.Contains(choices, value), path, "%q is not supported.\nWrite %s or %s", value, others, last)
}

// Expand reads the ${NAME}s of a key that only some commands use.
func (c *Checker) Expand(path, text string) string {
	value, err := Expand(text, os.LookupEnv)
	if err != nil {
		c.Add(c.Place(path), "%v", err)
	} else if value == "" && text != "" {
		// An empty URL would mean whichever database the PG* variables point at.
		c.Add(c.Place(path), "%s is empty.\nGive the variable a value", text)
	}
	return value
}

// Err lists the mistakes in the file's order. It is nil when there are none.
func (c *Checker) Err() error {
	slices.SortStableFunc(c.mistakes, func(a, b mistake) int { return cmp.Compare(a.place.Line, b.place.Line) })
	var errs []error
	for i, m := range c.mistakes {
		if i == maxShown {
			errs = append(errs, fmt.Errorf("… and %d more", len(c.mistakes)-i))
			break
		}
		errs = append(errs, fmt.Errorf("%s: %s", m.place, m.message))
	}
	return errors.Join(errs...)
}

// Within reports whether path is the key at ancestor or lies below it.
func Within(path, ancestor string) bool {
	rest, ok := strings.CutPrefix(path, ancestor)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
