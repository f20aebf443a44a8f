package cli

import (
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/project"
)

// answer opens the engine, asks it something and prints the answer.
func (s *session) answer(ask func(*engine.Engine) (project.Answer, error)) error {
	e, err := s.quickEngine()
	if err != nil {
		return err
	}
	answer, err := ask(e)
	if err != nil {
		return err
	}
	return s.print(answer)
}

func (s *session) print(answer project.Answer) error {
	return s.result(answer, func() { answer.Print(s.out) })
}
