package verdict

import (
	"slices"
	"strings"
)

// gitFailed matches what git says when it cannot commit or push.
var gitFailed = starts(`fatal: `, `error: failed to push `, `nothing (?:added )?to commit`, `no changes added to commit`)

// onlyGitFailed reports whether a line such as "go test && git push" failed after its
// checks: the last of them gave its verdict of a pass, and git complained below that.
func (j *judgement) onlyGitFailed() bool {
	last := *j.parts[len(j.parts)-1]
	complaint := slices.IndexFunc(j.lines, gitFailed.matches)
	if complaint < 0 || !last.ProvesPass || last.PrintsLast || !strings.Contains(j.Line.Text, "&& git ") {
		return false
	}
	// Silence proves nothing here, since git may have failed before the check was reached.
	last.PrintsLast, last.ProvesRun = true, false
	above := *j
	above.Exit = new(0)
	for end := complaint; end > max(0, complaint-closingLines); end-- {
		if above.lines = j.lines[:end]; above.showsPass(&last) {
			return true
		}
	}
	return false
}
