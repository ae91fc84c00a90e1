package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const maxFaultsShown = 10

// A fault is one thing that is wrong with the file.
type fault struct {
	place   Place
	message string
}

// faults gathers what is wrong, so that one attempt shows it all.
type faults struct {
	list []fault
	// explained holds the paths whose value is missing because of a fault that is already listed.
	explained []string
}

func (f *faults) add(place Place, format string, args ...any) {
	f.list = append(f.list, fault{place, fmt.Sprintf(format, args...)})
}

// explains reports whether a listed fault accounts for whatever is wrong at path.
func (f *faults) explains(path string) bool {
	return slices.ContainsFunc(f.explained, func(known string) bool { return known == "" || within(path, known) })
}

// within reports whether path is the key at ancestor or lies below it.
func within(path, ancestor string) bool {
	rest, ok := strings.CutPrefix(path, ancestor)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// err lists the faults in the file's order. It is nil when there are none.
func (f *faults) err() error {
	slices.SortStableFunc(f.list, func(a, b fault) int { return cmp.Compare(a.place.Line, b.place.Line) })
	var errs []error
	for i, fault := range f.list {
		if i == maxFaultsShown {
			errs = append(errs, fmt.Errorf("… and %d more", len(f.list)-i))
			break
		}
		errs = append(errs, fmt.Errorf("%s: %s", fault.place, fault.message))
	}
	return errors.Join(errs...)
}
