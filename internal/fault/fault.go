// Package fault has the errors that a user can do something about.
//
// An [Error] says what is wrong and names no command or flag, because the way to
// mend it depends on the front end: a command line, an MCP tool or a hook. Each
// front end has a [Wording], which adds its own hint for the error's [Kind].
package fault

import (
	"errors"
	"fmt"
)

// Error is a failure or a warning of a known kind.
type Error struct {
	Kind Kind
	// ID and Value are what a hint needs to name. Each Kind says what they hold.
	ID, Value string
	// BadValue says that the request itself was wrong, whatever the store holds.
	BadValue bool

	format string
	args   []any
}

// Arg names an argument of a request in a message, by its JSON key. A [Wording] spells it its own way.
type Arg string

// New returns an error whose message is formatted as by [fmt.Errorf].
func New(kind Kind, format string, args ...any) *Error {
	return &Error{Kind: kind, format: format, args: args}
}

// Invalid is [New] for a value that cannot be read, or does not go with the others.
func Invalid(kind Kind, format string, args ...any) *Error {
	return &Error{Kind: kind, BadValue: true, format: format, args: args}
}

// About sets the error's ID and Value, and returns it.
func (e *Error) About(id, value string) *Error {
	e.ID, e.Value = id, value
	return e
}

func (e *Error) Error() string { return fmt.Errorf(e.format, e.args...).Error() }

// Unwrap returns the first error that the message holds, or nil.
func (e *Error) Unwrap() error {
	for _, arg := range e.args {
		if err, ok := arg.(error); ok {
			return err
		}
	}
	return nil
}

// IsBadValue reports whether an error was made by [Invalid].
func IsBadValue(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.BadValue
}
