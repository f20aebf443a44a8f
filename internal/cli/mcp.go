package cli

import "github.com/stateport/stateport/internal/text/term"

type mcpCommand struct{}

func (c *mcpCommand) Run(s *session) error {
	if term.IsTerminal(s.Stdin) {
		s.sayf("Waiting for an MCP client on standard input; press Ctrl-C to leave. To register this server with your agents: stateport setup")
	}
	return s.ServeMCP(s.ctx, s.options(), s.machine(), thisBuild().Version, s.Stdin, s.Stdout)
}
