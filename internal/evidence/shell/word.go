package shell

import (
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

// Quote returns the canonical text of a command: what [Recognise] gives for the
// same arguments, however they were quoted there. sh -c reads it back as args.
func Quote(args []string) string {
	words := make([]word, len(args))
	for i, arg := range args {
		words[i] = word{value: arg, isLiteral: true}
	}
	return join(words)
}

// A word is one argument of a command.
type word struct {
	// value is what the command receives if isLiteral, and otherwise the source
	// text, with its globs and variables.
	value     string
	isLiteral bool
}

func (w word) String() string {
	if !w.isLiteral || w.value != "" && !strings.ContainsFunc(w.value, needsQuotes) {
		return w.value
	}
	return singleQuote(w.value)
}

func needsQuotes(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./:=@%+,", r)
}

func singleQuote(s string) string {
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

func join(words []word) string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.String()
		// Bare, these would be an assignment or the shell's own syntax.
		if i == 0 && w.isLiteral && (strings.Contains(w.value, "=") || syntax.IsKeyword(w.value)) {
			texts[i] = singleQuote(w.value)
		}
	}
	return strings.Join(texts, " ")
}

func allLiteral(words []word) bool {
	return !slices.ContainsFunc(words, func(w word) bool { return !w.isLiteral })
}

func values(words []word) []string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.value
	}
	return texts
}

func readWords(nodes []*syntax.Word) []word {
	words := make([]word, len(nodes))
	for i, node := range nodes {
		words[i] = readWord(node)
	}
	return words
}

func readWord(node *syntax.Word) word {
	if node == nil {
		return word{isLiteral: true}
	}
	if path, ok := windowsPath(node); ok {
		return word{value: path, isLiteral: true}
	}
	var text strings.Builder
	if !startsWithTilde(node) && writeLiteral(&text, node.Parts, false) {
		return word{value: text.String(), isLiteral: true}
	}
	text.Reset()
	_ = syntax.NewPrinter().Print(&text, node) // a strings.Builder does not fail
	return word{value: text.String()}
}

func startsWithTilde(node *syntax.Word) bool {
	if len(node.Parts) == 0 {
		return false
	}
	first, ok := node.Parts[0].(*syntax.Lit)
	return ok && strings.HasPrefix(first.Value, "~")
}

// writeLiteral writes parts without their quoting, and reports whether the
// shell would expand none of them.
func writeLiteral(text *strings.Builder, parts []syntax.WordPart, inQuotes bool) bool {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			if !writeUnescaped(text, part.Value, inQuotes) {
				return false
			}
		case *syntax.SglQuoted:
			if part.Dollar {
				return false
			}
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			if !writeLiteral(text, part.Parts, true) {
				return false
			}
		default:
			return false
		}
	}
	return true
}

func writeUnescaped(text *strings.Builder, s string, inQuotes bool) bool {
	for i := 0; i < len(s); i++ {
		switch {
		case s[i] == '\\' && i+1 < len(s) && (!inQuotes || strings.IndexByte("$`\"\\", s[i+1]) >= 0):
			i++
		case !inQuotes && strings.IndexByte("*?[{", s[i]) >= 0 && s != "[":
			return false
		}
		text.WriteByte(s[i])
	}
	return true
}

// isRepeatable reports whether a word would mean the same to sh on its own as
// it does in this line.
func (w *walker) isRepeatable(node *syntax.Word) bool {
	if node == nil {
		return true
	}
	repeatable := !syntax.SplitBraces(&syntax.Word{Parts: slices.Clone(node.Parts)}) || !strings.Contains(readWord(node).value, ",")
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.ParamExp:
			repeatable = repeatable && node.Param != nil && isEnvironmentName(node.Param.Value) && !w.assigned[node.Param.Value]
		case *syntax.SglQuoted:
			repeatable = repeatable && !node.Dollar
		case *syntax.CallExpr: // inside $(...)
			repeatable = repeatable && onlyReads(values(readWords(node.Args)))
		case *syntax.Redirect:
			repeatable = repeatable && !writesFile(node)
		case *syntax.ProcSubst, *syntax.ExtGlob, *syntax.ArithmExp:
			repeatable = false
		}
		return repeatable
	})
	return repeatable
}

func isEnvironmentName(name string) bool {
	return syntax.ValidName(name) && name == strings.ToUpper(name) && name != "_"
}

// program returns the name that a command is known by, wherever it is installed.
func program(command string) string {
	name := command[strings.LastIndexAny(command, `/\`)+1:]
	for _, ext := range []string{".exe", ".cmd", ".bat"} {
		name = strings.TrimSuffix(name, ext)
	}
	if i := strings.Index(name, "@"); i > 0 { // npx jest@29
		name = name[:i]
	}
	if strings.HasPrefix(name, "python") {
		return strings.TrimRight(name, "0123456789.")
	}
	return name
}

// IsOneOf reports whether name is in a list of words parted by white space.
func IsOneOf(name, list string) bool {
	if !strings.Contains(list, name) { // as for most names, and quickly found
		return false
	}
	for item := range strings.FieldsSeq(list) {
		if item == name {
			return true
		}
	}
	return false
}

// hasFlag reports whether args hold one of the flags, with or without a value.
func hasFlag(args []string, flags string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		name, value, _ := strings.Cut(arg, "=")
		return value != "false" && IsOneOf(name, flags)
	})
}

// skipFlags returns args from the first operand on. Each of the valued flags
// takes the next argument with it.
func skipFlags(args []string, valued string) []string {
	for len(args) > 0 && (strings.HasPrefix(args[0], "-") || strings.HasPrefix(args[0], "+")) {
		if IsOneOf(args[0], valued) && len(args) > 1 {
			args = args[1:]
		}
		args = args[1:]
	}
	return args
}
