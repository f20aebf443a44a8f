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

var errOwnStores = usagef("each project has its own store and ports; leave out --store and --port")

// everywhere returns all of the user's projects.
func (s *session) everywhere() (project.Everywhere, error) {
	if s.Store != "" || s.Port != "" {
		return project.Everywhere{}, errOwnStores
	}
	return project.Everywhere{Options: s.options(), User: s.user()}, nil
}

// answerEverywhere is answer for a question about all of the user's projects.
func (s *session) answerEverywhere(ask func(project.Everywhere) (project.Answer, error)) error {
	everywhere, err := s.everywhere()
	if err != nil {
		return err
	}
	answer, err := ask(everywhere)
	if err != nil {
		return err
	}
	return s.print(answer)
}

func (s *session) print(answer project.Answer) error {
	return s.result(answer, func() { answer.Print(s.out) })
}
