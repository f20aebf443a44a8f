package cli

type startCommand struct {
	Title  []string `arg:"" help:"What the work is, or - to read it from standard input."`
	Parent string   `placeholder:"PORT[:EVENT]" help:"Inherit from this port, up to this event."`
}

func (c *startCommand) Run(s *session) error {
	title, err := s.text(c.Title)
	if err != nil {
		return err
	}
	e, err := s.engine()
	if err != nil {
		return err
	}
	p, err := e.Start(s.ctx, title, c.Parent)
	if err != nil {
		return err
	}
	return s.result(p, func() { s.printf("Started %s", p.ID) })
}
