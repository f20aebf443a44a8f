package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/stateport/stateport/internal/text/term"
)

const (
	description = "Records work done with coding agents, and hands the next agent a capsule to continue from."
	// widestHelp keeps lines readable on a wide terminal, and is the width in a pipe.
	widestHelp = 100
)

// helpEntry is a name, what it is for, and perhaps an example.
type helpEntry struct{ name, help, example string }

// firstCommands are all that most people need, so the first screen of the help describes only them.
var firstCommands = []string{"setup", "status", "continue", "search", "undo"}

// overview prints the help for the whole program.
func (s *session) overview(line *commandLine) {
	s.paragraph(description)
	s.printf("\n%s stateport COMMAND [flags]", s.out.Paint(term.Bold, "Usage:"))
	var groups []string
	entries, widest := map[string][]helpEntry{}, 0
	for _, c := range commands() {
		if entries[c.group] == nil {
			groups = append(groups, c.group)
		}
		entries[c.group], widest = append(entries[c.group], helpEntry{c.name, c.help, c.example}), max(widest, len(c.name))
	}
	if line.everyCommand {
		for _, group := range groups {
			s.helpSection(group, entries[group], widest)
		}
	} else {
		s.firstScreen(groups, entries)
	}
	s.helpSection("Global flags", flagEntries(line.globalFlags()), 0)
	s.printf("")
	if !line.everyCommand {
		s.paragraph("For every command, with an example: stateport help all")
	}
	s.paragraph("For a command's own flags: stateport COMMAND --help")
}

// firstScreen describes the first commands, and only names the others, in their groups.
func (s *session) firstScreen(groups []string, entries map[string][]helpEntry) {
	var first, others []helpEntry
	for _, group := range groups {
		var names []string
		for _, entry := range entries[group] {
			if slices.Contains(firstCommands, entry.name) {
				first = append(first, entry)
			} else {
				names = append(names, entry.name)
			}
		}
		others = append(others, helpEntry{name: group, help: strings.Join(names, ", ")})
	}
	slices.SortFunc(first, func(a, b helpEntry) int {
		return slices.Index(firstCommands, a.name) - slices.Index(firstCommands, b.name)
	})
	s.helpSection("Start here", first, 0)
	s.helpSection("Other commands", others, 0)
}

// commandHelp prints the help for the line's command.
func (s *session) commandHelp(line *commandLine) {
	c := line.command
	usage := []string{"stateport", c.name}
	if c.node.Flags != nil {
		usage = append(usage, "[flags]")
	}
	var arguments []helpEntry
	for _, argument := range c.node.Positional {
		usage, arguments = append(usage, synopsis(argument)), append(arguments, helpEntry{name: placeholder(argument), help: valueHelp(argument)})
	}
	s.paragraph(c.help)
	s.printf("\n%s %s", s.out.Paint(term.Bold, "Usage:"), strings.Join(usage, " "))
	s.helpSection("Arguments", arguments, 0)
	s.helpSection("Flags", flagEntries(c.node.Flags), 0)
	s.helpSection("Global flags", flagEntries(line.globalFlags()), 0)
	s.printf("\n%s\n  %s", s.out.Paint(term.Bold, "Example"), c.example)
}

func (s *session) helpWidth() int { return min(cmp.Or(s.out.Width(), widestHelp), widestHelp) }

func (s *session) paragraph(text string) {
	s.printf("%s", strings.Join(term.Wrap(text, s.helpWidth()), "\n"))
}

// helpSection prints entries in two columns, the first at least that wide.
func (s *session) helpSection(heading string, entries []helpEntry, nameWidth int) {
	if len(entries) == 0 {
		return
	}
	for _, entry := range entries {
		nameWidth = max(nameWidth, len(entry.name))
	}
	const narrowestText = 24
	indent := strings.Repeat(" ", nameWidth+4)
	s.printf("\n%s", s.out.Paint(term.Bold, heading))
	for _, entry := range entries {
		help := term.Wrap(entry.help, max(s.helpWidth()-len(indent), narrowestText))
		s.printf("  %s%s%s", s.out.Paint(term.Cyan, entry.name), indent[len(entry.name)+2:], strings.Join(help, "\n"+indent))
		if entry.example != "" {
			s.printf("%s%s", indent, s.out.Paint(term.Dim, "$ "+entry.example))
		}
	}
}

func flagEntries(flags []*kong.Flag) []helpEntry {
	var entries []helpEntry
	for _, flag := range flags {
		name := "    --" + flag.Name
		if flag.Short != 0 {
			name = "-" + string(flag.Short) + ", --" + flag.Name
		}
		if !flag.IsBool() {
			name += " " + placeholder(flag.Value)
		}
		if !flag.Hidden {
			entries = append(entries, helpEntry{name: name, help: valueHelp(flag.Value)})
		}
	}
	return entries
}

// valueHelp returns the help for a flag or an argument, with what its tags add.
func valueHelp(value *kong.Value) string {
	help := value.Help
	if value.Enum != "" {
		help = strings.ReplaceAll(help, value.Enum, strings.Join(choices(value), ", "))
	}
	if value.Default != "" {
		help += " The default is " + value.Default + "."
	}
	if value.Flag != nil && value.IsSlice() {
		help += " Can be repeated."
	}
	return help
}

// placeholder returns the word that stands for a value, in the help and to completion.
func placeholder(value *kong.Value) string {
	return cmp.Or(value.Tag.PlaceHolder, strings.ToUpper(value.Name))
}

func synopsis(argument *kong.Value) string {
	word := placeholder(argument)
	switch {
	case argument.Passthrough:
		word = "-- " + word
	case !argument.Required:
		word = "[" + word + "]"
	}
	if argument.IsSlice() && !isText(argument) {
		word += "..."
	}
	return word
}
