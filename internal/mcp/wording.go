package mcp

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/stateport/stateport/internal/fault"
)

const otherEvidence = "give `evidence` (a check, a commit or a file), or say in `no_evidence` why there is none"

// wording speaks of tools and their arguments, since an agent's shell may be unable to run
// the program. It sends the agent to the shell only for what no tool does.
func wording() fault.Wording {
	return fault.Wording{
		SpellArg:     func(key string) string { return "`" + key + "`" },
		SpellCommand: asToolCall,
		Hints: map[fault.Kind]string{
			fault.NoActivePort:   `open one with the start tool, and give it parent "latest" to go on from the last`,
			fault.NoNextStep:     "call end again with next, or with done if nothing remains",
			fault.PortActive:     "add to it with the mark tool, or finish it with the end tool",
			fault.PortPaused:     `go on from it with the start tool and parent "{id}"`,
			fault.PortFull:       `call the end tool, then the start tool with parent "latest"`,
			fault.PortDamaged:    "the start tool opens a new port",
			fault.PortSkipped:    "the doctor tool says why",
			fault.StoreForeign:   "if it is the user's own work, the doctor tool says how they can trust it",
			fault.StoreRestored:  "if the hooks' settings went too, `stateport setup` in a shell writes them again",
			fault.TextTooLong:    "put it in a file and name that in `files`",
			fault.BudgetTooSmall: "try `budget` {value}",

			fault.UnknownPort:  `the list tool with type "ports" shows them`,
			fault.UnknownEvent: `the timeline tool with port "{id}" shows the events`,
			fault.UnknownName:  "to look for words, use the search tool",
			fault.WrongRecord:  `the list tool with type "{value}s" shows them`,
			fault.RewoundPast:  "add it again",

			fault.NothingToSet:   "give the fields to change, such as `status`",
			fault.NotSettable:    "only `stateport forget {id}` in a shell erases its text",
			fault.OnlyRetirable:  `to reword a mark, use the mark tool with supersedes "{id}"`,
			fault.NotAMark:       `to retire a check or a record, use the set tool with status "dropped"`,
			fault.EvidenceNeeded: otherEvidence,
			fault.CheckNotFresh:  "run in your shell: stateport run -- {value}" + "\nOr " + otherEvidence,
			fault.CheckNeedsPort: "open a port with the start tool, and run in your shell: stateport run -- {value}" + "\nOr " + otherEvidence,
		},
	}
}

// explain words an error for an agent. An empty project is no mistake, and a resource gives this as its content.
func explain(err error) string {
	if isEmptyProject(err) {
		return "Nothing has been recorded here yet. Open a port with the start tool."
	}
	return wording().Explain(err)
}

// unnamedArgs gives, for each tool that answers suggest, the arguments that its command takes without a flag.
var unnamedArgs = map[string][]string{
	"start": {"title"}, "mark": {"text"}, "end": nil, "add": {"type", "text"}, "set": {"id"}, "list": {"type"},
}

var commandWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[^"]*"|\S+`) })

// asToolCall words a suggested command line as a call of the tool with the same name.
func asToolCall(line string) string {
	if line == "continue --start" {
		line = "start --parent latest" // no tool is named continue
	}
	words := commandWord().FindAllString(line, -1)
	unnamed, isTool := unnamedArgs[words[0]]
	if !isTool {
		return "`stateport " + line + "` in a shell"
	}
	var args []string
	for i := 1; i < len(words); i++ {
		key, isFlag := strings.CutPrefix(words[i], "-")
		if !isFlag {
			if len(unnamed) > 0 {
				args, unnamed = append(args, fmt.Sprintf("%s %q", unnamed[0], strings.Trim(words[i], `"`))), unnamed[1:]
			}
			continue
		}
		key = strings.ReplaceAll(strings.TrimPrefix(key, "-"), "-", "_")
		key = cmp.Or(map[string]string{"t": "type", "file": "files", "tag": "tags"}[key], key)
		if i+1 == len(words) || strings.HasPrefix(words[i+1], "--") {
			args = append(args, key+" true")
			continue
		}
		i++
		args = append(args, fmt.Sprintf("%s %q", key, strings.Trim(words[i], `"`)))
	}
	if args == nil {
		return "the " + words[0] + " tool"
	}
	return "the " + words[0] + " tool with " + strings.Join(args, ", ")
}
