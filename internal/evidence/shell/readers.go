package shell

import (
	"path"
	"slices"
	"strings"
)

// readers change no file, whatever their arguments.
const readers = `echo printf true false : test [ pwd ls cat head tail wc grep egrep fgrep rg cut tr nl column diff cmp jq
	date sleep wait which type nproc uname whoami printenv basename dirname realpath stat file du df clear mkdir
	Select-String Out-String Out-Host findstr`

// readingSubcommands lists the subcommands of other programs that leave the
// working copy as it is.
var readingSubcommands = map[string]string{
	"git": "status diff log show rev-parse ls-files grep blame describe branch add",
	"go":  "list version env doc",
}

// onlyReads reports whether a command is known to leave the code alone.
func onlyReads(args []string) bool {
	if len(args) == 0 {
		return true
	}
	switch name, rest := program(args[0]), args[1:]; name {
	case "git", "go":
		return IsOneOf(gitCommand(args), readingSubcommands[name])
	case "tee":
		return !slices.ContainsFunc(skipFlags(rest, ""), func(file string) bool { return !isScratch(file) })
	case "sed", "sort", "gofmt":
		return !slices.ContainsFunc(rest, func(arg string) bool {
			return strings.HasPrefix(arg, "-") && strings.ContainsAny(arg, "iow") // in place, output, write
		})
	case "uniq":
		return len(skipFlags(rest, "")) < 2
	case "find":
		return !hasFlag(rest, "-delete -exec -execdir -ok -okdir -fprint -fprintf")
	default:
		return IsOneOf(name, readers) && (name == args[0] || isAbs(args[0])) || slices.Equal(rest, []string{"--version"})
	}
}

// gitCommand returns the subcommand of git, or of a program with flags like it.
func gitCommand(args []string) string {
	if rest := skipFlags(args[1:], "-C -c --git-dir --work-tree"); len(rest) > 0 {
		return rest[0]
	}
	return ""
}

// isScratch reports whether a file is plainly no part of the code.
func isScratch(file string) bool {
	return strings.HasPrefix(file, "/dev/") || path.Dir(file) == "/tmp" || path.Ext(file) == ".log"
}
