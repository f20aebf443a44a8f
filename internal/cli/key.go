package cli

import (
	"bufio"
	"errors"
	"fmt"
	"strings"

	"github.com/stateport/stateport/internal/carry"
	"github.com/stateport/stateport/internal/text/term"
)

const howToCopyKey = "run `stateport key` on the machine that pushed, and give what it prints to `stateport key --set` here, or put it in " + carry.KeyVariable

type keyCommand struct {
	Set bool `help:"Store the key that is on standard input."`
}

func (c *keyCommand) Run(s *session) error {
	if c.Set {
		return c.store(s)
	}
	key, err := s.ensureKey()
	if err != nil {
		return err
	}
	result := struct {
		Key string `json:"key"`
	}{key.Secret()}
	return s.result(result, func() { s.printf("%s", result.Key) })
}

func (c *keyCommand) store(s *session) error {
	input := s.Stdin
	if term.IsTerminal(input) {
		s.sayf("Paste the key, and press Enter:")
		line, _ := bufio.NewReader(input).ReadString('\n') // what was typed is judged below
		input = strings.NewReader(line)
	}
	key, err := carry.ReadKey(input)
	if err != nil {
		return fmt.Errorf("no key was stored from standard input: %w", err)
	}
	former, err := carry.StoreKey(key)
	if err != nil {
		return err
	}
	if former != "" {
		s.sayf("The key that was here is now in %s. What was pushed with it needs it.", term.Line(former))
	}
	if inUse, err := carry.LoadKey(s.Getenv); err != nil || inUse.Secret() != key.Secret() {
		s.sayf("%s is set, and is used in place of the stored key.", carry.KeyVariable)
	}
	path, err := carry.KeyPath()
	result := struct {
		Path string `json:"path"`
	}{path}
	return errors.Join(err, s.result(result, func() { s.printf("Stored the key in %s", term.Line(path)) }))
}

// ensureKey returns the key, and tells the user if it had to make one.
func (s *session) ensureKey() (carry.Key, error) {
	key, made, err := carry.EnsureKey(s.Getenv)
	if err == nil && made {
		path, _ := carry.KeyPath() // a key has just been written there
		s.sayf("Made a key in %s. Keep a copy: without it, nothing that you push can be read.", term.Line(path))
	}
	return key, err
}
