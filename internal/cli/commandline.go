package cli

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/alecthomas/kong"

	"github.com/stateport/stateport/internal/text/prose"
)

// commandLine reads what was typed into a command's struct, a word at a time. Kong only
// describes the flags and converts their values. Its own parser would take
// "-timeout was wrong" for -t, and a flag for the value of the flag before it.
type commandLine struct {
	globals globals
	// parser is nil until a command is named or a flag is looked up.
	parser *kong.Kong
	// command is nil until one is named.
	command   *command
	arguments []string
	// help asks for the help, and everyCommand for the form of it that describes them all.
	help, everyCommand bool
	// awaiting is the last flag, while it lacks its value.
	awaiting *kong.Flag
	// literal means that no later word is a flag.
	literal bool
}

// readLine reads as far as the first mistake. The line is never nil, and may be unfinished.
func readLine(args []string) (*commandLine, error) {
	line := &commandLine{}
	for i, word := range args {
		if err := line.take(word); err != nil {
			// Someone who asks for help gets it, whatever else is wrong.
			for _, later := range args[i:] {
				if line.literal || later == "--" {
					break
				}
				line.help = line.help || later == "--help" || later == "-h"
			}
			return line, err
		}
	}
	return line, nil
}

func (l *commandLine) take(word string) (err error) {
	switch {
	case l.awaiting != nil && l.looksLikeFlag(word):
		return l.mistakef("--%s needs a value, and %s is a flag; if that is the value, write --%[1]s=%[2]s", l.awaiting.Name, word)
	case l.awaiting != nil:
		return l.setFlag(l.awaiting, word)
	case !l.literal && word == "--":
		l.literal = true
	case !l.literal && (word == "--help" || word == "-h"), l.command == nil && word == "help":
		l.help = true
	case l.command == nil && l.help && (word == "all" || word == "--all"):
		l.everyCommand = true
	case l.command == nil && (word == "--version" || word == "-v" || word == "-V"):
		return l.take("version")
	case !l.literal && len(word) > 1 && word[0] == '-':
		return l.takeFlag(word)
	case l.command == nil:
		if l.command, err = findCommand(word); err == nil {
			l.parser = newParser(&l.globals, l.command)
		}
	default:
		return l.takeArgument(word)
	}
	return err
}

// looksLikeFlag tells a flag from a value that begins with a dash, such as "-1" or "--force is broken".
func (l *commandLine) looksLikeFlag(word string) bool {
	name, _, _ := strings.Cut(word, "=")
	return strings.HasPrefix(name, "--") && !strings.ContainsFunc(name, unicode.IsSpace) || name == "-h" || l.flag(name) != nil
}

func (l *commandLine) takeFlag(word string) error {
	name, value, hasValue := strings.Cut(word, "=")
	flag := l.flag(name)
	if short := l.flag(word[:2]); flag == nil && short != nil && l.canBeJoined(short, word[2:]) {
		flag, value, hasValue = short, word[2:], true
	}
	switch {
	case flag == nil:
		return l.unknownFlag(name)
	case hasValue:
		return l.setFlag(flag, value)
	case flag.IsBool():
		return l.setFlag(flag, "true")
	}
	l.awaiting = flag
	return nil
}

// canBeJoined reports whether the rest of a word is a short flag's value, as in
// -tdecision, and not the rest of a text.
func (l *commandLine) canBeJoined(flag *kong.Flag, rest string) bool {
	if flag.Enum != "" {
		return slices.ContainsFunc(flag.EnumSlice(), prose.SameWord(rest))
	}
	return !flag.IsBool() && (l.command == nil || !strings.ContainsFunc(rest, unicode.IsSpace))
}

func (l *commandLine) setFlag(flag *kong.Flag, text string) error {
	l.awaiting = nil
	return l.set(flag.Value, "--"+flag.Name, text)
}

func (l *commandLine) takeArgument(word string) error {
	argument := l.nextArgument()
	if argument == nil {
		return l.mistakef("%s does not expect %q; a value of several words needs quotes", l.command.name, prose.Clip(word, 80))
	}
	l.arguments, l.literal = append(l.arguments, word), l.literal || argument.Passthrough
	return l.set(argument, placeholder(argument), word)
}

// set stores text in the field of a flag or an argument, or adds it if the field is a list.
func (l *commandLine) set(field *kong.Value, name, text string) error {
	if field.Enum != "" {
		i := slices.IndexFunc(field.EnumSlice(), prose.SameWord(text))
		if i < 0 {
			return usagef("%s cannot be %q%s\nIt is one of: %s", name, prose.Clip(text, 80), prose.Suggest(text, choices(field)), strings.Join(choices(field), ", "))
		}
		text = field.EnumSlice()[i]
	}
	if field.IsSlice() {
		field.Target.Set(reflect.Append(field.Target, reflect.ValueOf(text)))
		return nil
	}
	if err := field.Parse(kong.ScanAsType(kong.FlagValueToken, text), field.Target); err != nil {
		return l.mistakef("%s", strings.ReplaceAll(err.Error(), "a valid 64 bit int", "a whole number"))
	}
	return nil
}

func choices(of *kong.Value) []string {
	return slices.DeleteFunc(of.EnumSlice(), func(choice string) bool { return choice == "" })
}

// knownFlags returns the command's flags, and then the global ones.
func (l *commandLine) knownFlags() []*kong.Flag {
	if l.command == nil {
		return l.globalFlags()
	}
	return slices.Concat(l.command.node.Flags, l.globalFlags())
}

func (l *commandLine) globalFlags() []*kong.Flag {
	if l.parser == nil {
		l.parser = newParser(&l.globals, nil)
	}
	return l.parser.Model.Flags
}

// flag returns the flag that is spelled so, dashes included, or nil.
func (l *commandLine) flag(spelling string) *kong.Flag {
	for _, flag := range l.knownFlags() {
		if spelling == "--"+flag.Name || flag.Short != 0 && spelling == "-"+string(flag.Short) {
			return flag
		}
	}
	return nil
}

// nextArgument returns what another word would be, or nil if none is expected.
func (l *commandLine) nextArgument() *kong.Value {
	expected := l.command.node.Positional
	if len(l.arguments) < len(expected) {
		return expected[len(l.arguments)]
	}
	if n := len(expected); n > 0 && expected[n-1].IsSlice() {
		return expected[n-1]
	}
	return nil
}

func (l *commandLine) unknownFlag(name string) error {
	var names []string
	for _, flag := range l.knownFlags() {
		names = append(names, "--"+flag.Name)
	}
	problem := fmt.Sprintf("there is no flag %q%s", prose.Clip(name, 80), prose.Suggest(name, append(names, "--help")))
	if l.command == nil {
		return l.mistakef("%s\nA command's own flags go after its name.", problem)
	}
	if slices.ContainsFunc(l.command.node.Positional, isText) {
		problem += fmt.Sprintf("\nIf it is part of the text, put -- before the text and after any flags: stateport %s -- TEXT",
			strings.Join(slices.Concat([]string{l.command.name}, l.arguments[:min(len(l.arguments), len(l.command.node.Positional)-1)]), " "))
	}
	return l.mistakef("%s", problem)
}

func isText(argument *kong.Value) bool {
	return slices.Contains([]string{"TEXT", "TITLE", "QUERY"}, placeholder(argument))
}

// checkComplete returns an error if the line stops before a value or an argument that it needs.
func (l *commandLine) checkComplete() error {
	switch {
	case l.awaiting != nil:
		return l.mistakef("--%s needs a value: --%[1]s %s", l.awaiting.Name, placeholder(l.awaiting.Value))
	case l.command != nil && len(l.arguments) < len(l.command.node.Positional) && l.nextArgument().Required:
		return l.mistakef("%s needs %s; for example: %s", l.command.name, placeholder(l.nextArgument()), l.command.example)
	}
	return nil
}

// mistakef returns a usage error that ends with the way to the help.
func (l *commandLine) mistakef(format string, args ...any) error {
	help := "stateport --help"
	if l.command != nil {
		help = "stateport " + l.command.name + " --help"
	}
	return usagef("%s\nSee: %s", fmt.Sprintf(format, args...), help)
}
