package prose

import (
	"cmp"
	"slices"
	"strings"
)

// clientOpenings begin the messages that clients write in the user's place without tags around them.
var clientOpenings = []string{
	"Another Claude session sent a message", "A peer session sent a message", "Stop hook feedback:",
	"Full transcript available at: ", "Read the output file to retrieve the result: ",
	"You have not yet marked the task as complete using the task_complete tool",
}

// These stand around the objective that a user gives Copilot CLI.
const (
	goalOpening = "The user set this explicit autopilot objective with /autopilot:"
	goalClosing = "\n\nWork autonomously toward this objective"
)

// OwnWords returns what a person typed of a prompt, which may be nothing. It leaves
// out the tagged blocks that a client, or an app around it, puts before and after
// their words. Markup within their text, and a block that they pasted, stay.
func OwnWords(prompt string) string {
	prompt = strings.TrimSpace(prompt)
	if hasClientOpening(prompt) {
		return ""
	}
	if rest, isGoal := strings.CutPrefix(prompt, goalOpening); isGoal {
		objective, _, _ := strings.Cut(rest, goalClosing)
		return "/goal " + strings.TrimSpace(objective)
	}
	if blocks, rest := leadingBlocks(prompt); rest == "" {
		if at := slices.IndexFunc(blocks, block.holdsTyped); at >= 0 {
			return strings.TrimSpace(blocks[at].inside)
		}
	}
	// A person may also write a whole prompt in tags of their own.
	own := withoutLeading(prompt, block.mayBeClients)
	if own == "" {
		own = withoutLeading(prompt, block.isClients)
	}
	if hasClientOpening(own) {
		return ""
	}
	return withoutTrailing(withoutEmbedded(own))
}

// OpensAsClient reports whether a text, which may be cut short, begins with what a client may have written.
func OpensAsClient(text string) bool {
	name, rest, ok := openingTag(text)
	return ok && (block{name: name, inside: rest}).mayBeClients() || hasClientOpening(text) || strings.HasPrefix(text, goalOpening)
}

func hasClientOpening(text string) bool {
	return slices.ContainsFunc(clientOpenings, func(opening string) bool { return strings.HasPrefix(text, opening) })
}

// withoutLeading leaves out those of the blocks at the start of a text that were added.
func withoutLeading(text string, isAdded func(block) bool) string {
	blocks, rest := leadingBlocks(text)
	var kept strings.Builder
	for _, b := range slices.DeleteFunc(blocks, isAdded) {
		kept.WriteString(b.source)
	}
	return strings.TrimSpace(kept.String() + rest)
}

// withoutEmbedded leaves out the blocks that an app has put on lines of their own amid a person's words, as where it
// joins two messages or attaches a file. Here both the name and the text must be an app's. A code fence keeps a block.
func withoutEmbedded(text string) string {
	const mostTags = 64 // keeps the work on a pasted document linear
	if !strings.Contains(text, "</") {
		return text
	}
	var kept strings.Builder
	for fenced, tags := false, 0; text != ""; {
		line, _, _ := strings.Cut(text, "\n")
		opening := strings.TrimLeft(text, " \t")
		fenced = fenced != (strings.HasPrefix(opening, "```") || strings.HasPrefix(opening, "~~~"))
		if name, _, ok := openingTag(strings.TrimLeft(line, " \t")); ok && !fenced && tags < mostTags && (block{name: name}).isClients() {
			tags++
			if blocks, _ := leadingBlocks(opening); blocks != nil && !blocks[0].inSentence && blocks[0].speaksAsApp() {
				text = opening[len(blocks[0].source):]
				continue
			}
		}
		end := min(len(line)+1, len(text))
		kept.WriteString(text[:end])
		text = text[end:]
	}
	return strings.TrimSpace(kept.String())
}

// withoutTrailing spares a block that the words before it introduce, as in "Follow this:".
func withoutTrailing(text string) string {
	for strings.HasSuffix(text, ">") {
		name := strings.TrimSuffix(text[strings.LastIndex(text, "</")+1:], ">")
		name, closes := strings.CutPrefix(name, "/")
		start := strings.LastIndex(text, "\n<"+name)
		if !closes || start < 0 {
			break
		}
		before := strings.TrimSpace(text[:start])
		if blocks, rest := leadingBlocks(text[start+1:]); len(blocks) != 1 || rest != "" || !blocks[0].mayBeClients() || introduces(before) {
			break
		}
		text = before
	}
	return text
}

// afterBlocks returns the text that follows the blocks at its start, or all of it if none does.
func afterBlocks(text string) string {
	return cmp.Or(withoutLeading(text, func(b block) bool { return !b.inSentence }), text)
}
