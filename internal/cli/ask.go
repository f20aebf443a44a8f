package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/stateport/stateport/internal/text/term"
)

// interviewer asks questions on the terminal, a line at a time.
type interviewer struct {
	screen *term.Screen
	input  *term.Editor
}

func (s *session) interviewer() interviewer {
	screen := term.NewScreen(s.Stderr, s.Getenv)
	return interviewer{screen: screen, input: screen.Editor(s.Stdin)}
}

// answer returns what the user types, or for an empty line what was offered.
func (i interviewer) answer(question string, offered []string, needed bool) ([]string, error) {
	hint := "Enter skips"
	switch {
	case offered != nil:
		hint = "Enter keeps this"
	case needed:
		hint = "the next agent starts here"
	}
	if needed {
		hint += `; "done" if nothing remains`
	}
	fmt.Fprintf(i.screen, "%s %s\n", i.screen.Paint(term.Bold, question), i.screen.Paint(term.Dim, "("+hint+")"))
	for _, text := range offered {
		fmt.Fprintf(i.screen, "  %s\n", i.screen.Paint(term.Cyan, term.Line(text)))
	}
	for {
		line, err := i.line("> ")
		switch {
		case err != nil:
			return nil, err
		case line != "":
			return []string{line}, nil
		case offered != nil || !needed:
			return offered, nil
		}
		fmt.Fprintln(i.screen, "The next agent needs a next step. Type one or \"done\", or press Ctrl-C to leave the port active.")
	}
}

// confirm asks a question whose answer is no unless the user says yes.
func (i interviewer) confirm(question string) (bool, error) {
	line, err := i.line(question + " [y/N] ")
	return strings.EqualFold(line, "y") || strings.EqualFold(line, "yes"), err
}

func (i interviewer) line(prompt string) (string, error) {
	line, err := i.input.ReadLine(prompt)
	if err != nil {
		fmt.Fprintln(i.screen)
		return "", errors.New("no answer was given, and nothing has changed")
	}
	return strings.TrimSpace(line), nil
}
