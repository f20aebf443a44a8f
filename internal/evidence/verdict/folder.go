package verdict

import (
	"path"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/evidence/shell"
)

// cdFailed matches what bash, zsh, dash and PowerShell say when cd fails. Its group is the folder.
var cdFailed = starts(
	`(?:\S+: )?(?:(?:eval: )?line \d+: )*(?:cd|pushd): (.+): (?:No such file or directory|Not a directory|Permission denied)$`,
	`\S*(?:cd|pushd):(?:\d+:)? (?:no such file or directory|not a directory|permission denied): (.+)`,
	`\S+: \d+: cd: can't cd to (.+)`,
	`(?:cd|Set-Location|Push-Location) ?: Cannot find path '(.+)' because`,
)

// cdFailedBefore reports whether the output says that a cd before the check failed.
// The check then ran where the line started, or not at all.
func (j *judgement) cdFailedBefore(check shell.Check) bool {
	return check.Dir != "" && slices.ContainsFunc(j.printed, func(line string) bool {
		folder, _ := cdFailed.groups(line)
		return len(folder) > 0 && path.Base(strings.ReplaceAll(folder[0], `\`, "/")) == path.Base(check.Dir)
	})
}
