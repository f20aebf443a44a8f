package search

import (
	"path"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// longestInstruction is in bytes. A longer message is a task, a plan or something pasted.
const longestInstruction = 400

// IsInstruction reports whether an event is a short message in which the user
// objects to something or says how things are to be done, as far as its words show.
func IsInstruction(e *timeline.Event) bool {
	if e.Type != timeline.Prompt || e.Shared || len(e.Text) > longestInstruction {
		return false
	}
	return Objects(e) || SoundsLasting(e.Text) || prose.HasPhrase(e.Text, `don t|dont|do not|didn t|didnt|never|always|should|shouldn t|must|need to|`+
		`make sure|only|instead|no need|we want|first|before|leave|nicht|kein|keine|statt|immer|pas|toujours|siempre|sempre|не|всегда`)
}

// Objects reports whether the user refused something, or began a message by saying no.
func Objects(e *timeline.Event) bool {
	opening := " " + strings.Join(prose.Words(prose.Clip(e.Text, 40)), " ") + " "
	opening = strings.TrimPrefix(opening, " please")
	begins := func(starts ...string) bool {
		return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(opening, " "+start+" ") })
	}
	return e.Type == timeline.Prompt && (e.Via == timeline.ViaRefusal || begins(
		"no", "nope", "never", "wrong", "stop", "don t", "dont", "do not", "revert", "undo", "that s wrong", "that is wrong", "that s not", "that is not",
		"this is wrong", "that didn t", "that did not", "nein", "non", "nao", "нет",
	) && !begins("never mind", "no problem", "no worries", "no thanks"))
}

// SoundsLasting reports whether a text lays something down for good. In English,
// "always" and "never" must be said as an order: "it is never called" only describes.
func SoundsLasting(text string) bool {
	for clause := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(".,;:!\n", r) }) {
		words := prose.Words(clause)
		for i, word := range words {
			if (word == "always" || word == "never") && i+1 < len(words) && words[i+1] != "mind" &&
				(i == 0 || slices.Contains([]string{"we", "you", "please", "must", "should", "so", "also"}, words[i-1])) {
				return true
			}
		}
	}
	return prose.HasPhrase(text, `from now on|going forward|in future|for the future|keep in mind|remember to|remember that|as a rule|don t ever|do not ever|`+
		`niemals|nie wieder|ab jetzt|ab sofort|in zukunft|jamais|desormais|nunca|a partir de ahora|a partir de agora|никогда`) ||
		slices.ContainsFunc([]string{"今後", "絶対に", "以后", "永远", "앞으로", "절대"}, func(word string) bool { return strings.Contains(text, word) })
}

// pathsIn returns the words of a text that could be the path of a file or, if folders is set, of a folder, in lower case.
// certain says that one of them is more like a path than "1.15", "fmt.Errorf" or "and/or" is.
func pathsIn(text string, folders bool) (paths []string, certain bool) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !prose.IsWordRune(r) && !strings.ContainsRune("._-/", r) }) {
		word = strings.TrimPrefix(strings.TrimRight(word, "."), "./")
		name := SubjectOf(word)
		extension, bare := strings.TrimPrefix(path.Ext(word), "."), strings.HasSuffix(name, "file") && name != "file" && name != "profile"
		if word != "" && word != "/" && name != "e.g" && name != "i.e" && (extension != "" || bare || folders && strings.Contains(word, "/")) {
			paths = append(paths, strings.ToLower(strings.TrimRight(word, "/")))
			certain = certain || bare || strings.HasSuffix(word, "/") || extension != "" && 'a' <= extension[0] && extension[0] <= 'z'
		}
	}
	return paths, certain
}

// Subjects returns, in lower case, the paths that the event at an index lays something down for. An
// instruction is about those that it names, or else, if it objects, about the one or two that had just been
// edited. A conversation's first request only counts if it sounds lasting: otherwise it is the task itself.
func Subjects(events []*timeline.Event, at int) []string {
	const mostEdited = 2
	e, isPrompt := events[at], func(e *timeline.Event) bool { return e.Type == timeline.Prompt }
	if !IsInstruction(e) || !slices.ContainsFunc(events[:at], isPrompt) && !SoundsLasting(e.Text) {
		return nil
	}
	paths, certain := pathsIn(e.Text+" "+e.Answers, Objects(e) || SoundsLasting(e.Text))
	if certain || !Objects(e) {
		return paths
	}
	var edited []string
	for _, earlier := range slices.Backward(events[:at]) {
		if isPrompt(earlier) {
			break
		} else if earlier.Type == timeline.Edit {
			for _, file := range earlier.Files {
				edited = append(edited, strings.ToLower(file))
			}
		}
	}
	if edited = distinct(edited); len(edited) > mostEdited {
		return paths
	}
	return append(paths, edited...)
}

// SubjectOf returns the word under which [Port.Subjects] lists a path.
func SubjectOf(file string) string {
	return strings.Join(strings.Fields(strings.ToLower(path.Base(file))), "")
}
