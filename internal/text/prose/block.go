package prose

import (
	"slices"
	"strings"
	"unicode"
)

// block is an element such as <name key="value">inside</name>.
type block struct {
	name, inside string
	// source is all of it, with the space that follows.
	source string
	// inSentence is set if it neither opens a line of its own nor ends one.
	inSentence bool
}

// leadingBlocks returns the blocks that a text opens with, and the text after them.
func leadingBlocks(text string) (blocks []block, rest string) {
	endsLine := func(s string) bool {
		s = strings.TrimLeft(s, " \t\r")
		return s == "" || s[0] == '\n'
	}
	for {
		name, after, ok := openingTag(text)
		b := block{name: name}
		if ok && !strings.HasSuffix(text[:len(text)-len(after)], "/>") {
			b.inside, after, ok = strings.Cut(after, "</"+name+">")
		}
		if !ok {
			return blocks, text
		}
		b.inSentence = (b.inside == "" || !endsLine(b.inside)) && !endsLine(after)
		after = strings.TrimLeftFunc(after, unicode.IsSpace)
		b.source = text[:len(text)-len(after)]
		blocks, text = append(blocks, b), after
	}
}

func openingTag(text string) (name, rest string, ok bool) {
	if text, ok = strings.CutPrefix(text, "<"); !ok {
		return "", "", false
	}
	end := strings.IndexAny(text, " \r\n/>")
	if end <= 0 {
		return "", "", false
	}
	_, rest, ok = strings.Cut(text[end:], ">")
	return text[:end], rest, ok
}

// The words in a tag's name that say whose block it is.
const (
	// What people paste, or divide a request into.
	pastedWords = "log logs error errors trace output code diff commit example examples snippet paste pasted config variables " +
		"requirements spec criteria story bug issue report behavior behaviour steps test schema response"
	// What people give context and instructions about, as in <project_context>.
	subjectWords = "project task business coding style review design feature background additional extra my"
	// Who speaks, if not a person.
	senderWords = "system developer environment ide editor hook harness host app agent subagent teammate session workspace scheduled attached"
	// What an app tells an agent.
	guidanceWords = "instruction instructions context reminder preamble rules guidelines guidance policy briefing directive directives metadata memory"
	// The same, but as often a part of a web page.
	messageWords = "message notification note notes notice info details prompt attachments"
	// What follows "user" in the name of a block that holds their words.
	typedWords = "query request message input prompt"
)

// appPhrases are how an app tells an agent where it is and whom it serves.
var appPhrases = []string{
	"you are working", "you are running", "you are inside", "you are in ", "you are operating", "you are being", "you're working", "you're running",
	"the user has", "the user is", "the user's", "to the user", "this session", "this workspace", "your workspace",
}

// hostingPhrases are those of an app's that a person has no occasion for.
const hostingPhrases = "you are working inside|you are running inside|you re working inside|you re running inside|the user has attached"

func (b block) speaksAsApp() bool {
	inside := strings.ToLower(b.inside)
	return slices.ContainsFunc(appPhrases, func(phrase string) bool { return strings.Contains(inside, phrase) })
}

// words splits the name at its separators, and where a capital follows a small letter.
func (b block) words() []string {
	var spaced []rune
	previous := ' '
	for _, r := range b.name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced = append(spaced, '_')
		}
		spaced, previous = append(spaced, unicode.ToLower(r)), r
	}
	return strings.FieldsFunc(string(spaced), func(r rune) bool { return strings.ContainsRune("_-:", r) })
}

func anyIn(list string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return IsAmong(" "+list+" ", word) })
}

// holdsTyped reports whether an app has put the user's own words in the block, as in <user_query>.
func (b block) holdsTyped() bool {
	words := b.words()
	return len(words) == 2 && words[0] == "user" && anyIn(typedWords, words[1]) && !b.isComponent() && !b.isMarkup()
}

// isComponent reports whether the name is spelled as in JSX.
func (b block) isComponent() bool {
	return b.name != strings.ToLower(b.name) && b.name != strings.ToUpper(b.name)
}

// isMarkup reports whether the block holds no text of its own, and has a name that HTML or XML would give it.
func (b block) isMarkup() bool {
	inside := strings.TrimSpace(b.inside)
	return !strings.Contains(b.name, "_") && (inside == "" || inside[0] == '<' || inside[0] == '{')
}

// isClients reports whether the name alone says that a program wrote the block.
func (b block) isClients() bool {
	switch words := b.words(); {
	case anyIn("task-notification scheduled-task system-reminder heartbeat codex_delegation codex_internal_context", b.name):
		return true
	case len(words) == 0 || anyIn(pastedWords, words...) || b.isComponent():
		return false
	case len(words) == 1:
		return anyIn("system reminder notification environment channel", words...) && !b.isMarkup()
	case strings.Contains(b.name, "_"):
		return anyIn(senderWords+" reminder notification", words...)
	case words[0] == "app": // as the elements of an Angular page begin
		return anyIn(guidanceWords, words[len(words)-1]) && !b.isMarkup()
	default:
		return anyIn(senderWords, words...) && anyIn(guidanceWords+" "+messageWords, words[len(words)-1])
	}
}

// mayBeClients also goes by what the block says. In doubt it is the person's, since their words would be lost.
func (b block) mayBeClients() bool {
	words := b.words()
	if b.isClients() {
		return true
	}
	if len(words) == 0 || b.inSentence || b.isMarkup() || b.holdsTyped() || anyIn(pastedWords, words...) {
		return false
	}
	inside := strings.ToLower(b.inside)
	if len(words) == 1 { // people use such names for a role or a task, and speak of "the user" in them too
		return HasPhrase(inside, hostingPhrases)
	}
	guides := anyIn(guidanceWords, words[len(words)-1])
	if b.speaksAsApp() {
		return guides || !b.isComponent()
	}
	return guides && !b.isComponent() && !anyIn(subjectWords, words...) && !anyIn("i i'm my we we're our", strings.Fields(inside)...)
}
