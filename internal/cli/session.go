package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/stateport/stateport/internal/agent/hosts"
	"github.com/stateport/stateport/internal/cache"
	"github.com/stateport/stateport/internal/capture"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/text/term"
)

// session is one run of the program. Every command's Run method receives it.
type session struct {
	System
	globals
	ctx context.Context
	out *term.Screen
}

func (s *session) options() engine.Options {
	return capture.InShell(engine.Options{
		Dir: cmp.Or(s.Dir, "."), Store: s.Store, Port: cmp.Or(s.Port, s.Getenv("STATEPORT_PORT")),
		Now: s.Now, Cache: cache.Mode(s.Getenv("STATEPORT_CACHE")), Wording: wording(), Warn: s.warn,
	}, s.Getenv)
}

func (s *session) engine() (*engine.Engine, error) { return capture.Open(s.options()) }

// quickEngine is for a command that is over in a moment, and so need look at the store only once between writes.
func (s *session) quickEngine() (*engine.Engine, error) {
	opts := s.options()
	opts.KeepReading = true
	return capture.Open(opts)
}

// sayf tells the user something that is not the result.
func (s *session) sayf(format string, args ...any) {
	fmt.Fprintln(s.Stderr, term.Block(fmt.Sprintf(format, args...)))
}

func (s *session) warn(message string) { s.sayf("stateport: warning: %s", term.Line(message)) }

// result prints value with --json, and otherwise calls show.
func (s *session) result(value any, show func()) error {
	if !s.JSON {
		show()
		return nil
	}
	encoder := json.NewEncoder(s.Stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// printf prints one line of a result. Recorded text must pass through term.Line first.
func (s *session) printf(format string, args ...any) { fmt.Fprintf(s.out, format+"\n", args...) }

// text joins the words of a TEXT argument, or for "-" reads standard input.
func (s *session) text(words []string) (string, error) {
	text := strings.Join(words, " ")
	if text == "-" {
		// Reading stops well past the limit, which the engine then reports.
		input, err := io.ReadAll(transform.NewReader(io.LimitReader(s.Stdin, 4*engine.MaxText), unicode.BOMOverride(transform.Nop)))
		if err != nil {
			return "", fmt.Errorf("cannot read standard input: %w", err)
		}
		if text = string(input); len(text) > engine.MaxText+len("\r\n") {
			return "", errors.New("standard input is over the limit of 64 KiB for a text, and nothing was recorded; put it in a file and name that with --file")
		}
	}
	if strings.TrimSpace(text) == "" {
		return "", usagef("the text is empty")
	}
	return text, nil
}

// interactive reports whether someone is there to answer a question.
func (s *session) interactive() bool {
	return term.IsTerminal(s.Stdin) && term.IsTerminal(s.Stderr) && hosts.Running(s.Getenv) == ""
}

// shown returns a path as it is best typed from the user's folder.
func shown(path string) string {
	if here, err := os.Getwd(); err == nil {
		if below, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(below) {
			path = below
		}
	}
	return term.Line(path)
}

// orEmpty makes a nil list print as [] in JSON.
func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
