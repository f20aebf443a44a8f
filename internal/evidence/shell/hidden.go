package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// HidesStatus reports whether a command succeeds whatever happens in it: make
// told to ignore errors or to run nothing, or a shell whose script ends in
// "|| true" or in a pipe to something like tail.
func HidesStatus(args []string) bool {
	env, tool := splitLaunch(args)
	i := scriptIndex(tool)
	if i == 0 {
		return isDryRun(tool, env) || ignoresErrors(tool, env)
	}
	script, err := syntax.NewParser().Parse(strings.NewReader(tool[i]), "")
	if err != nil || len(script.Stmts) == 0 {
		return false
	}
	last, _ := script.Stmts[len(script.Stmts)-1].Cmd.(*syntax.BinaryCmd)
	for last != nil && last.Op == syntax.AndStmt {
		last, _ = last.Y.Cmd.(*syntax.BinaryCmd)
	}
	if last == nil {
		return false
	}
	call, _ := last.Y.Cmd.(*syntax.CallExpr)
	if call == nil || len(call.Args) == 0 {
		return false
	}
	if last.Op == syntax.OrStmt {
		return IsOneOf(call.Args[0].Lit(), "true : echo")
	}
	pipefail := strings.Contains(strings.Join(tool, " "), "pipefail")
	return IsOneOf(call.Args[0].Lit(), "tail head tee cat") && !pipefail
}

func isDryRun(tool, env []string) bool {
	return hasMakeOption(tool, env, "nqt", "--just-print --dry-run --recon --question --touch")
}

func ignoresErrors(tool, env []string) bool {
	return hasMakeOption(tool, env, "i", "--ignore-errors") || IsOneOf(program(tool[0]), "mvn mvnw") && hasFlag(tool, "-fn --fail-never")
}

// hasMakeOption reports whether tool is make with one of the one-letter or long
// options, on its command line or in MAKEFLAGS. Long options may be abbreviated.
func hasMakeOption(tool, env []string, letters, long string) bool {
	if !IsOneOf(program(tool[0]), "make gmake") {
		return false
	}
	options := slices.Clone(tool[1:])
	for _, variable := range slices.Concat(env, tool[1:]) {
		if name, value, _ := strings.Cut(variable, "="); IsOneOf(name, "MAKEFLAGS GNUMAKEFLAGS") {
			value = strings.Trim(value, "'")
			if !strings.HasPrefix(value, "-") {
				value = "-" + value
			}
			options = append(options, strings.Fields(value)...)
		}
	}
	return slices.ContainsFunc(options, func(option string) bool {
		if strings.HasPrefix(option, "--") {
			return len(option) > 2 && strings.Contains(" "+long, " "+option)
		}
		if value := strings.IndexAny(option, "CfIjloOW"); value >= 0 { // the rest of the word is that letter's value
			option = option[:value]
		}
		return strings.HasPrefix(option, "-") && strings.ContainsAny(option, letters)
	})
}
