package cli

import "github.com/stateport/stateport/internal/text/term"

type shareCommand struct {
	Ports []string `arg:"" optional:"" name:"port" help:"The ports to share; by default the latest."`
	All   bool     `help:"Share every paused port."`
}

func (c *shareCommand) Run(s *session) error {
	e, err := s.engine()
	if err != nil {
		return err
	}
	shared, err := e.Share(s.ctx, c.Ports, c.All)
	if err != nil {
		return err
	}
	result := struct {
		Files    []string `json:"files"`
		Commands []string `json:"commands"`
	}{orEmpty(shared.Files), orEmpty(shared.Commands)}
	return s.result(result, func() {
		for _, file := range shared.Files {
			s.printf("%s", shown(file))
		}
		if shared.Commands != nil {
			s.sayf("They hold these command lines; `stateport forget ID` erases one that should not travel:")
		}
		for _, line := range shared.Commands {
			s.sayf("  %s", term.Line(line))
		}
		if shared.Files == nil {
			s.sayf("There is nothing new to share.")
		} else {
			s.sayf("Commit these to share them. They hold marks and records, and no prompt, reply or command output.")
		}
	})
}
