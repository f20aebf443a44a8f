package fault

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Wording is how a front end tells its user what to do. The zero value gives no
// hints, spells an argument as its JSON key and a command as it is typed in a shell.
type Wording struct {
	// Hints follow an error's message, after a semicolon. In them {id} and {value} stand for its ID and Value.
	Hints map[Kind]string
	// SpellArg, if set, turns an argument's JSON key into what the user writes.
	SpellArg func(key string) string
	// SpellCommand, if set, words a suggestion that is given as a command line without the program's name.
	SpellCommand func(line string) string
}

// Arg returns the name by which the user knows an argument.
func (w Wording) Arg(key string) string {
	if w.SpellArg == nil {
		return key
	}
	return w.SpellArg(key)
}

// Command words something that the user could do next. The formatted line lacks
// the program's name, and must hold no recorded text other than ids.
func (w Wording) Command(format string, args ...any) string {
	line := fmt.Sprintf(format, args...)
	if w.SpellCommand == nil {
		return "stateport " + line
	}
	return w.SpellCommand(line)
}

// Explain returns an error's message with its arguments spelled, and with the hint
// of the outermost [Error] in it that has one.
func (w Wording) Explain(err error) string {
	message, hint := err.Error(), ""
	for {
		e, found := errors.AsType[*Error](err)
		if !found {
			return message + hint
		}
		message = strings.Replace(message, e.Error(), w.spell(e), 1)
		if template := w.Hints[e.Kind]; template != "" && hint == "" {
			hint = "; " + strings.NewReplacer("{id}", e.ID, "{value}", e.Value).Replace(template)
		}
		err = e.Unwrap()
	}
}

func (w Wording) spell(e *Error) string {
	spelled := Error{format: e.format, args: slices.Clone(e.args)}
	for i, arg := range spelled.args {
		if key, ok := arg.(Arg); ok {
			spelled.args[i] = w.Arg(string(key))
		}
	}
	return spelled.Error()
}
