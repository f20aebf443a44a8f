package cli

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/stateport/stateport/capsule"
	"github.com/stateport/stateport/internal/relay"
)

// run parses the command line and runs its command.
func (s *session) run(args []string) error {
	if len(args) > 0 && args[0] == completeCommand {
		return s.complete(args[1:])
	}
	if len(args) == 2 && args[0] == abandonCommand {
		return relay.Abandon(args[1])
	}
	line, err := readLine(args)
	s.globals = line.globals
	switch {
	case line.help && line.command != nil:
		s.commandHelp(line)
		return nil
	case err != nil:
		return err
	case line.help:
		s.overview(line)
		return nil
	case line.checkComplete() != nil:
		return line.checkComplete()
	case line.command == nil:
		return s.runBare(line)
	}
	return line.command.runner.Run(s)
}

// runBare gives the status in a project. Anywhere else it gives a person the open work of
// all their projects, and the help if there are none or an agent is asking.
func (s *session) runBare(line *commandLine) error {
	e, err := s.quickEngine()
	switch {
	case err != nil:
		return err
	case !e.Store.Exists() && e.Author == "" && s.Store == "" && s.user().List() != nil:
		return s.statusEverywhere()
	case e.Store.Exists() || s.JSON:
		return s.status(e)
	}
	s.overview(line)
	return nil
}

// command is one entry of the grammar.
type command struct {
	name, group, help, example string
	flags                      reflect.Type
	// node describes the flags, and runner holds their values. Both are set once the command has been named.
	node   *kong.Node
	runner runner
}

// runner is a pointer to a command's struct.
type runner interface{ Run(*session) error }

// commands reads the grammar's tags, which costs far less than building it.
func commands() []*command {
	var all []*command
	for field := range reflect.TypeFor[grammar]().Fields() {
		tag := field.Tag
		all = append(all, &command{
			name: strings.ToLower(field.Name), flags: field.Type,
			group: tag.Get("group"), help: tag.Get("help"), example: tag.Get("example"),
		})
	}
	return all
}

func findCommand(name string) (*command, error) {
	var names []string
	for _, c := range commands() {
		if strings.EqualFold(c.name, name) {
			return c, nil
		}
		names = append(names, c.name)
	}
	return nil, usagef("there is no command named %q%s\nThe commands are listed by: stateport --help", name, suggestCommand(name, names))
}

// newParser builds the global flags and one command, if any. Building them all
// would cost every run milliseconds.
func newParser(g *globals, c *command) *kong.Kong {
	options := []kong.Option{
		kong.Name("stateport"), kong.NoDefaultHelp(),
		kong.Vars{"targets": strings.Join(capsule.Targets(), ","), "hosts": hostList()},
		kong.KindMapper(reflect.String, kong.MapperFunc(verbatim)),
	}
	if c != nil {
		c.runner = reflect.New(c.flags).Interface().(runner)
		options = append(options, kong.DynamicCommand(c.name, c.help, "", c.runner))
	}
	parser := kong.Must(g, options...) // only a wrong tag can fail, and a test builds them all
	if c != nil {
		c.node = parser.Model.Children[0]
		for _, flag := range c.node.Flags {
			_ = flag.ApplyDefault() // every default is a string, so none can fail
		}
	}
	return parser
}

// verbatim stands in for kong's reader of strings, which mends bytes that are
// not UTF-8 and so would change a file's name.
func verbatim(ctx *kong.DecodeContext, target reflect.Value) error {
	target.SetString(fmt.Sprint(ctx.Scan.Pop().Value))
	return nil
}
