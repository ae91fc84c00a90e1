// Package usererr is the error that a user can mend. It names a place, a cause and a remedy:
//
//	usererr.New("the query returns no column %q", name).At(query.Place).Fix("Name one with: select … as %q", name)
package usererr

import (
	"errors"
	"fmt"
)

// An Error reads "place: cause.", with the remedy on the next line.
type Error struct {
	// Place is a file, a line or a key. It may be empty.
	Place  string
	Cause  error
	Remedy string
}

// New states the cause, as [fmt.Errorf] would.
func New(format string, args ...any) Error { return Error{Cause: fmt.Errorf(format, args...)} }

// At adds the place, which is a string or prints as one.
func (e Error) At(place any) Error {
	e.Place = fmt.Sprint(place)
	return e
}

// Fix adds the remedy.
func (e Error) Fix(format string, args ...any) Error {
	e.Remedy = fmt.Sprintf(format, args...)
	return e
}

func (e Error) Error() string {
	text := e.Cause.Error()
	if e.Place != "" {
		text = e.Place + ": " + text
	}
	if e.Remedy != "" {
		text += ".\n" + e.Remedy
	}
	return text
}

// Unwrap returns the cause.
func (e Error) Unwrap() error { return e.Cause }

// Remedy returns the remedy of the first [Error] within err, or nothing.
func Remedy(err error) string {
	e, _ := errors.AsType[Error](err)
	return e.Remedy
}
