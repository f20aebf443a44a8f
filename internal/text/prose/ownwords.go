package prose

import (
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

// The words in a tag's name that say whose block it is.
var (
	pastedWords = []string{"log", "logs", "error", "errors", "trace", "output", "code", "diff", "commit", "example", "snippet", "paste", "pasted"}
	typedWords  = []string{"query", "request", "message", "input", "prompt"}
	// clientWords mark a client's block even as the whole name. People too write <context> or
	// <instructions>, so clientParts do so only within a longer one.
	clientWords = []string{"system", "reminder", "notification", "environment", "heartbeat", "channel"}
	clientParts = []string{
		"context", "instruction", "instructions", "message", "ide", "editor", "hook", "attached", "attachments",
		"workspace", "session", "metadata", "memory", "scheduled", "teammate", "agent", "app",
	}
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
	// A person may also write a whole prompt in tags of their own.
	own := ""
	for _, isAdded := range []func(block) bool{block.mayBeClients, block.isClients} {
		if own = withoutLeading(prompt, isAdded); own != "" {
			break
		}
	}
	own = withoutTrailing(own)
	if b, rest, ok := leadingBlock(own); ok && rest == "" && b.holdsTyped() {
		return strings.TrimSpace(b.inside)
	}
	if hasClientOpening(own) {
		return ""
	}
	return own
}

// OpensAsClient reports whether a text, which may be cut short, begins with what a client wrote.
func OpensAsClient(text string) bool {
	name, _, ok := openingTag(text)
	return ok && (block{name: name}).mayBeClients() || hasClientOpening(text) || strings.HasPrefix(text, goalOpening)
}

func hasClientOpening(text string) bool {
	return slices.ContainsFunc(clientOpenings, func(opening string) bool { return strings.HasPrefix(text, opening) })
}

func withoutLeading(text string, isAdded func(block) bool) string {
	for {
		b, rest, ok := leadingBlock(text)
		if !ok || b.holdsTyped() || !isAdded(b) {
			return text
		}
		text = rest
	}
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
		if b, rest, ok := leadingBlock(text[start+1:]); !ok || rest != "" || b.holdsTyped() || !b.isClients() || introduces(before) {
			break
		}
		text = before
	}
	return text
}

// block is an element such as <name key="value">inside</name>.
type block struct {
	name, inside string
	// inSentence is set if it neither opens a line of its own nor ends one.
	inSentence bool
}

// leadingBlock returns the block that a text opens with, and the text after it.
func leadingBlock(text string) (b block, rest string, ok bool) {
	b.name, rest, ok = openingTag(text)
	if !ok {
		return b, text, false
	}
	if b.inside, rest, ok = strings.Cut(rest, "</"+b.name+">"); !ok {
		return b, text, false
	}
	endsLine := func(s string) bool {
		s = strings.TrimLeft(s, " \t\r")
		return s == "" || s[0] == '\n'
	}
	b.inSentence = !endsLine(b.inside) && !endsLine(rest)
	return b, strings.TrimSpace(rest), true
}

func openingTag(text string) (name, rest string, ok bool) {
	if text, ok = strings.CutPrefix(text, "<"); !ok {
		return "", "", false
	}
	end := strings.IndexAny(text, " \n>")
	if end <= 0 {
		return "", "", false
	}
	_, rest, ok = strings.Cut(text[end:], ">")
	return text[:end], rest, ok
}

func (b block) words() []string {
	return strings.FieldsFunc(strings.ToLower(b.name), func(r rune) bool { return r == '_' || r == '-' || r == ':' })
}

func (b block) named(words []string) bool {
	return slices.ContainsFunc(b.words(), func(word string) bool { return slices.Contains(words, word) })
}

// holdsTyped reports whether an app has put the user's own words in the block, as in <user_query>.
func (b block) holdsTyped() bool {
	words := b.words()
	return len(words) == 2 && words[0] == "user" && slices.Contains(typedWords, words[1])
}

// isClients reports whether the name says that a program wrote the block.
func (b block) isClients() bool {
	return !b.named(pastedWords) && (b.named(clientWords) || len(b.words()) > 1 && b.named(clientParts))
}

// mayBeClients also goes by the shape alone: a name of several words, on lines of
// its own. A name with a hyphen and markup inside is a web page's custom element.
func (b block) mayBeClients() bool {
	isMarkup := !strings.Contains(b.name, "_") && strings.HasPrefix(strings.TrimSpace(b.inside), "<")
	return b.isClients() || len(b.words()) > 1 && !b.named(pastedWords) && !b.inSentence && !isMarkup
}

// afterBlocks returns the text that follows the blocks at its start, or all of it if none does.
func afterBlocks(text string) string {
	if rest := withoutLeading(text, func(b block) bool { return !b.inSentence }); rest != "" {
		return rest
	}
	return text
}
