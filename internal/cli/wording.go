package cli

import (
	"strings"

	"github.com/stateport/stateport/internal/fault"
)

const (
	howToBegin    = `begin with: stateport start "what you are working on"`
	otherEvidence = "name a check, a commit or a file with --evidence, or say why there is none with --no-evidence \"reason\""
)

// wording gives the command that mends each kind of error.
func wording() fault.Wording {
	return fault.Wording{SpellArg: flagFor, Hints: map[fault.Kind]string{
		fault.NoStore:          howToBegin,
		fault.NoPort:           howToBegin,
		fault.NoActivePort:     `open one with: stateport start "title", or go on from the last with: stateport continue --start`,
		fault.NoNextStep:       `run: stateport end --next "what to do next", or if nothing remains: stateport end --done`,
		fault.PortActive:       `add to it with: stateport mark "text", or finish it with: stateport end`,
		fault.PortPaused:       "go on from it with: stateport continue {id} --start",
		fault.PortFull:         "run `stateport end`, then `stateport continue --start`",
		fault.PortDamaged:      `stateport start "title" opens a new port`,
		fault.PortSkipped:      "`stateport doctor` says why",
		fault.StoreRestored:    "if the hooks' settings went too, `stateport setup` writes them again",
		fault.StoreForeign:     "if it is your own work, run `stateport doctor --trust` in its project",
		fault.StoreMisplaced:   "or choose another folder with --store",
		fault.ReadOnlyForAgent: "if a sandbox keeps you from writing, use the stateport MCP server's tool of the same name, such as mcp__stateport__mark",
		fault.TextTooLong:      "put it in a file and name that with --file",
		fault.BudgetTooSmall:   "try --budget {value}",

		fault.UnknownPort:  "`stateport list ports` shows them",
		fault.UnknownEvent: "`stateport timeline {id}` shows the events",
		fault.UnknownName:  "to look for words: stateport search",
		fault.WrongRecord:  "`stateport list {value}s` shows them",
		fault.RewoundPast:  "add it again, or go back to it with: stateport continue {id} --start",

		fault.NothingToSet:      "say what to change, as in: stateport set {id} --status in_progress",
		fault.NotSettable:       "to erase its text: stateport forget {id}",
		fault.OnlyRetirable:     `to reword a mark: stateport mark "new text" --supersedes {id}`,
		fault.NotAMark:          "to retire a check or a record: stateport set {id} --status dropped",
		fault.EvidenceNeeded:    otherEvidence,
		fault.CheckNotFresh:     "run: stateport run -- {value}" + "\nOr " + otherEvidence,
		fault.CheckNeedsPort:    `open a port with stateport start "title", and run: stateport run -- {value}` + "\nOr " + otherEvidence,
		fault.CommittedButUnset: "finish with: stateport set {id} --status done --evidence {value}",

		fault.CodeDiffers:       "to get that code: stateport continue {id} --from {value} --worktree DIR",
		fault.CodeGone:          "continue with --start in this working copy",
		fault.SharingActivePort: "run stateport end first, or share the paused ones with --all",
		fault.AncestorsPrivate:  "to share that too: stateport share --all",
		fault.SharedUntitled:    `to name it: stateport set {id} --text "TITLE", and share again`,
	}}
}

// flagFor returns the flag for an argument's JSON key. The flag for a list names one item.
func flagFor(key string) string {
	if key == "files" || key == "tags" {
		key = strings.TrimSuffix(key, "s")
	}
	return "--" + strings.ReplaceAll(key, "_", "-")
}
