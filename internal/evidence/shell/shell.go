// Package shell reads a shell line, without running it, to tell which tests,
// builds and linters it runs, what its exit status proves about each, and how
// much of their output it lets through.
// Start with [Recognise]. Whatever it cannot follow, it reports as unproven.
package shell

import "mvdan.cc/sh/v3/syntax"

const (
	// maxLine is the size of the longest line that is read.
	maxLine = 64 << 10
	// maxChecks is how many checks of one line are reported.
	maxChecks = 32
)

// A Line is what a shell line was found to do.
type Line struct {
	Text    string  // the line itself
	Checks  []Check // in the order they are written
	Echoes  []Echo  // what it prints by itself
	Writes  []Write // the files that it plainly writes
	Commits bool    // it runs git commit
	// MayEdit is set unless all its commands are checks or are known to change no file.
	MayEdit bool
	// EndsWithSearch is set if its last command is one like grep, which exits 1 when it finds nothing.
	EndsWithSearch bool
}

// A Check is one test, build or lint command of a line.
type Check struct {
	// Command is its canonical text, without redirections or pipes. Unless it is
	// Inexact, giving it to sh -c in its folder runs the same check and nothing else.
	Command string
	// Tool is the program and its arguments, without what launches it, such as npx, timeout or sh.
	Tool []string
	// Env holds the variables that the line sets for it, as NAME=value.
	// PWD is among them if a launcher starts it in another folder.
	Env []string
	// Dir is where the line's cd commands lead: "" for where the line started,
	// else a relative or absolute path, or one that starts with "~". See [Check.Folder].
	Dir string
	// Inexact is set if its folder, arguments or environment come from a part of
	// the line that cannot be followed, such as source or cd "$DIR".
	Inexact bool

	// ProvesPass is set if the line exits 0 only when the check passed.
	ProvesPass bool
	// ProvesFailure is set if any other status means that the check failed.
	// It takes for granted that the check's folder exists.
	ProvesFailure bool
	// ProvesRun is set if the line exits 0 only when the check was run.
	ProvesRun bool
	// Status is the echo that prints the check's own exit status, if there is one.
	Status *Echo

	// Tail is how many of the last lines of its output reach the line's output:
	// [AllLines], a number, or 0 if the end may be lost, as it is to head or grep.
	Tail int
	// PrintsLast is set if nothing but the line's Echoes follows its output.
	PrintsLast bool
	// TimeLimited is set if it may be killed half way without a word.
	TimeLimited bool

	// EditsBefore and EditsAfter are set if a command before or after it may edit
	// files, so that a snapshot taken before the line need not be what was checked.
	EditsBefore, EditsAfter bool

	// ViaRun is set if the command is given to stateport run, which makes a
	// check of anything. Command is then the text that run itself records.
	ViaRun bool
	// Files are the --file arguments of stateport run.
	Files []string

	// launch is what comes before Tool in the command.
	launch []string
}

// Program returns the name of the check's program, wherever it is installed.
func (c Check) Program() string { return program(c.Tool[0]) }

// Recognise reads a line of bash or sh, or the everyday part of PowerShell.
//
// Besides the common tools it knows the user's patterns. Each is the first
// words of a command, in which * stands for any part of one word: "bin/ci-*".
//
// A command that rewrites files is not a check. A line that does not parse has none.
func Recognise(line string, patterns []string) Line {
	if len(line) > maxLine {
		return Line{Text: line, MayEdit: true}
	}
	w := walker{
		patterns: patterns, line: Line{Text: line}, assigned: map[string]bool{}, cannotFailCache: map[*syntax.Stmt]bool{},
		checkOf: map[*syntax.Stmt]int{}, logs: map[string]int{},
	}
	w.script(fromPowerShell(line), &scope{}, proof{pass: true, failure: true, run: true, tail: AllLines})
	return w.line
}
