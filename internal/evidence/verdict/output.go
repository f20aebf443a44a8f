package verdict

import (
	"slices"
	"strings"
)

// Plain returns output as a terminal would have shown it: without the sequences
// that set colours and move the cursor, and without what was written over.
func Plain(output string) string { return strings.Join(plainLines(output), "\n") }

func plainLines(output string) []string {
	parts := strings.Split(output, "\x1b[")
	for i, part := range parts[1:] {
		parts[i+1] = part[strings.IndexFunc(part, func(r rune) bool { return '@' <= r && r <= '~' })+1:]
	}
	var lines []string
	for line := range strings.Lines(strings.Join(parts, "")) {
		line = strings.TrimRight(line, " \t\r\n")
		lines = append(lines, line[strings.LastIndexByte(line, '\r')+1:])
	}
	return lines
}

// taskLabel is what mise, bun, pnpm and turbo put before each line when they run several tasks.
var taskLabel = starts(`\[[a-z][\w:.-]*\](?: |$)`, `[@\w./-]+[ :](?:test|lint|build|check|type)[\w:-]*:(?: |$)`)

func withoutLabels(lines []string) []string {
	lines = slices.Clone(lines)
	for i, line := range lines {
		lines[i] = line[len(taskLabel.regexp().FindString(line)):]
	}
	return lines
}

// neutral matches lines that may follow a closing verdict and take nothing from it.
var neutral = starts(
	`$`, `Shell cwd was reset to `, `\((?:empty|no output|Bash completed with no output)\)$`, `npm (?:notice|warn)`, `go: downloading `,
	makeFolder, `(?:Finished|Done) in [\d.]+\S*$`,
	`Force exiting Jest`, `Coverage report generated`, `(?:Line|Branch) Coverage: `,
	// Coverage tables, and the form that cargo's own lines take when only its tests went through the pipe.
	`\s*% Coverage report from`, `(?:[^|]*\|){4}`, ` +(?:Compiling|Running|Doc-tests) `, " +Finished `test` profile",
)
