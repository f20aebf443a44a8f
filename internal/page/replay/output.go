package replay

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// mostFailingLines is about what the panel shows without scrolling.
const mostFailingLines = 11

var (
	// failureLine takes no word inside a name, such as quick-error or src/errors.
	failureLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(^|[^\w/-])(fail(ed|ing|ures?)?|errors?|panic(ked)?|fatal|traceback|not ok|no such file|not found|denied|cannot|can't|unable to|invalid|unknown|unrecognized)($|[^\w/.-]|\.\B)|(?-i:\w(Error|Exception)\b)|^\s*[✗✕✖×●]|^E\s|^\s*\S+:\d+:(\d+:)? `)
	})
	// harmlessLine is a success or a warning.
	harmlessLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\s*(ok\b|PASS\b|--- PASS|=== |\(pass\)|[✓✔])|(\.\.\. ok|\bPASSED\b.*)\s*$|^\D*\b0 (fail|error)|(?i:^\s*(\S+ )?warn(ing)?\b)`)
	})
)

// firstError returns the first line of a failed command's output that tells of a failure, or else its last line.
func firstError(output string) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	at := slices.IndexFunc(lines, func(line string) bool { return failureLine().MatchString(line) && !harmlessLine().MatchString(line) })
	if at < 0 {
		at = len(lines) - 1
	} else if strings.HasPrefix(lines[at], "Traceback") { // Python names the error after the frames
		at += 1 + slices.IndexFunc(lines[at+1:], func(line string) bool { return !strings.HasPrefix(line, " ") })
	}
	return strings.TrimSpace(lines[at])
}

// failingLines picks, from the output of a command that failed, the lines that
// tell of a failure and those indented under them. With none it gives the first
// and the last lines. It returns "" for an output that is short enough to read whole.
func failingLines(output string) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	if len(lines) <= mostFailingLines {
		return ""
	}
	var picked []string
	under := false
	for _, line := range lines {
		isIndented := strings.HasPrefix(line, " ") || strings.HasPrefix(line, "\t")
		under = !harmlessLine().MatchString(line) && (failureLine().MatchString(line) || under && (isIndented || line == ""))
		if under && strings.TrimSpace(line) != "" {
			picked = append(picked, line)
		}
	}
	if picked == nil {
		picked = slices.Concat(lines[:mostFailingLines/2], []string{"…"}, lines[len(lines)-mostFailingLines/2:])
	}
	return strings.Join(picked, "\n")
}
