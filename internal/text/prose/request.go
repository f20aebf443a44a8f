package prose

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// GoingOn is how plainly a request says to go on with earlier work.
type GoingOn int

// From the least to the most.
const (
	No GoingOn = iota
	// Perhaps has a word for it, but may be about other work: "resume the upload", "continue with the refunds".
	Perhaps
	// Only says so in a clause of its own: "keep going", or "go on, and then run the tests".
	Only
)

// Request is what the opening of a user's message shows of its bearing on earlier work.
type Request struct {
	// Text is that opening, folded, and Words are its words.
	Text  string
	Words []string
	// Stems are those of the words that name its subject, each once.
	Stems  []string
	GoesOn GoingOn
	// Leans says that it cannot stand alone: it is very short, or short and refers to something unnamed.
	Leans    bool
	Question bool
	// Orders holds the stems of what it orders to be made or changed, if it opens with such a verb and refers to nothing: "add a sitemap".
	Orders []string
	// RefersBack says that it is short, and speaks of work as known without saying which: "review this branch".
	RefersBack   bool
	PullRequests []int
}

// The lists are folded, and have a space at each end.
const (
	greetings = " hi hello hey there good morning afternoon evening thanks thank you hallo hola bonjour ciao привет 你好 こんにちは "
	// fillers name no subject.
	fillers = ` a an the this that it its s t we i you me my our your us to of in on at up off with from for and or then so now just again ` +
		`please pls ok okay yes y yep sure let lets can could would do get is was were are be has had have where what did leave left stopped go ahead ` +
		`work working task job last previous earlier other session conversation agent rest done finished implement plan ` +
		`claude code codex gemini copilot opencode pi qwen bitte mach machen por favor plait vous te il пожалуиста 请 吧 `
	// goOnWords say to go on wherever they stand in a short clause, and goOnPhrases only where they open one.
	goOnWords = " weiter weitermachen fortfahren fortsetzen continuez reprends reprenez continua continuar sigamos sigue siga prosegui " +
		"verder fortsatt fortsett pokracuj folytasd συνεχισε המשך استمر تابع  kontynuuj devam jatka продолжаи продолжи продолжить продолжаем продовжуи lanjut lanjutkan "
	goOnPhrases  = "continue|carry on|go on|keep going|keep working|keep at it|proceed|resume|pick up|pick it up|pick this up|take over|finish|complete|back to|where were we|left off"
	goOnUnspaced = "继续|繼續|接着|続き|続け|계속|이어서|ต่อ"
	knownWork    = "this branch|in the branch|local branch|current branch|my branch|this workspace|this worktree|this pr|the pr|my pr|the pull request|" +
		"this pull request|the changes|these changes|those changes|this change|my changes|last change|last commit|the comments|open comments|review comments|so far|ci"
	// taskVerbs open a new task, and routines name the steps that follow any work.
	taskVerbs = " add create write build make implement upgrade update bump install rename remove delete refactor rewrite translate document migrate " +
		"port convert optimize optimise redesign enable disable support fix debug investigate explain "
	routines = " test tests docs documentation comments changelog changeset lint linter ci pr commit error errors failure failures bug build " +
		"both all everything one two first second more some "
	// referringWords stand for something that was said before.
	referringWords = " it this that these those them too also again same rest remaining instead still above "
)

// IsAmong reports whether a list, which has a space on both sides of each word, holds the word.
func IsAmong(list, word string) bool { return strings.Contains(list, " "+word+" ") }

// HasPhrase reports whether a text holds any of the phrases as whole words. They
// are divided by bars, and spelled as [Words] leaves them.
func HasPhrase(text, phrases string) bool {
	words := " " + strings.Join(Words(text), " ") + " "
	for phrase := range strings.SplitSeq(phrases, "|") {
		if IsAmong(words, phrase) {
			return true
		}
	}
	return false
}

// IsGreeting reports whether a message does no more than greet or thank.
func IsGreeting(text string) bool {
	const longest = 60
	return len(text) < longest && !slices.ContainsFunc(Words(text), func(word string) bool { return !IsAmong(greetings, word) })
}

// opening is how many bytes of a message show what it asks for.
const opening = 400

// ReadRequest looks at the opening of a message. One that only greets asks for nothing.
func ReadRequest(text string) Request {
	const fewWords, someWords, shortRequest = 3, 12, 300
	if IsGreeting(text) {
		return Request{}
	}
	r := Request{Text: Fold(Clip(text, opening)), Question: strings.ContainsAny(Clip(text, opening), "?？")}
	r.Words, r.Stems, r.PullRequests = Words(r.Text), SubjectStems(r.Text), PullRequests(r.Text)
	clauses := strings.FieldsFunc(r.Text, func(c rune) bool { return strings.ContainsRune(",.;:!?\n，。；！？", c) })
	for _, clause := range clauses[:min(len(clauses), 3)] {
		r.GoesOn = max(r.GoesOn, goingOn(Words(clause)))
	}
	length := len(r.Words)
	if strings.ContainsFunc(r.Text, isUnspaced) {
		length = (utf8.RuneCountInString(r.Text) + 1) / 2
	}
	refers := slices.ContainsFunc(r.Words, func(word string) bool { return IsAmong(referringWords, word) })
	namesCommand := strings.HasPrefix(text, "/") || strings.Contains(r.Text, "`")
	r.Leans = length <= fewWords && !namesCommand || len(r.Stems) == 0 || length <= someWords && len(r.Stems) <= fewWords && refers
	if words := slices.DeleteFunc(slices.Clone(r.Words), func(word string) bool { return word == "please" || IsAmong(routines, word) }); !refers &&
		len(words) > 1 && IsAmong(taskVerbs, words[0]) {
		r.Orders = SubjectStems(strings.Join(words[1:], " "))
	}
	r.RefersBack = len(text) < shortRequest && HasPhrase(text, knownWork)
	return r
}

// goingOn judges one clause.
func goingOn(words []string) GoingOn {
	const shortClause, longClause = 4, 12
	clause, length := strings.Join(words, " "), len(words)
	foreign := slices.ContainsFunc(words, func(word string) bool { return IsAmong(goOnWords, word) })
	for phrase := range strings.SplitSeq(goOnUnspaced, "|") {
		if strings.Contains(clause, phrase) {
			foreign, length = true, utf8.RuneCountInString(clause)/2
		}
	}
	switch {
	case foreign && length <= shortClause:
		return Only
	case foreign && length <= longClause:
		return Perhaps
	}
	isSubject := func(word string) bool { return !IsAmong(fillers, word) && !IsAmong(greetings, word) }
	found := No
	for phrase := range strings.SplitSeq(goOnPhrases, "|") {
		before, after, has := strings.Cut(" "+clause+" ", " "+phrase+" ")
		if !has || slices.ContainsFunc(strings.Fields(before), isSubject) || strings.HasSuffix(before, " a") || strings.HasSuffix(before, " the") {
			continue
		}
		after, _, _ = strings.Cut(" "+after, " and ")
		switch rest := strings.Fields(after); {
		case !slices.ContainsFunc(rest, isSubject):
			return Only
		case !isSubject(rest[0]) || len(rest) == 1 || strings.HasSuffix(rest[0], "ing"):
			found = Perhaps
		}
	}
	return found
}

// namesNoSubject is a set, since every word of every open thread's title and request is looked up in it.
var namesNoSubject = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(greetings + fillers + goOnWords + strings.ReplaceAll(goOnPhrases, "|", " ")) {
		set[word] = true
	}
	return set
})

// SubjectStems returns the stem of each word that may name a subject, once. A script
// that is written without spaces gives each pair of neighbouring characters.
func SubjectStems(text string) (stems []string) {
	const shortest, longest = 3, 6
	add := func(stem string) {
		if !slices.Contains(stems, stem) {
			stems = append(stems, stem)
		}
	}
	for _, word := range Words(text) {
		if strings.ContainsFunc(word, isUnspaced) {
			for phrase := range strings.SplitSeq(goOnUnspaced, "|") {
				word = strings.ReplaceAll(word, phrase, "")
			}
			letters := []rune(word)
			for i := 1; i < len(letters); i++ {
				add(string(letters[i-1 : i+1]))
			}
			continue
		}
		if letters := []rune(Stem(word)); len(letters) >= shortest && !namesNoSubject()[word] {
			add(string(letters[:min(len(letters), longest)]))
		}
	}
	return stems
}

// WithoutChores returns those of the stems that are not of words which any task has, such as "fix" and "tests".
func WithoutChores(stems []string) (subject []string) {
	chores := SubjectStems(taskVerbs + routines)
	for _, stem := range stems {
		if !slices.Contains(chores, stem) {
			subject = append(subject, stem)
		}
	}
	return subject
}

func isUnspaced(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// NamesBranch reports whether the request has a branch's name. One that is a plain word must come with the word "branch".
func (r Request) NamesBranch(branch string) bool {
	branch = Fold(branch)
	if !strings.Contains(r.Text, branch) || !strings.ContainsAny(branch, "/-_0123456789") && !slices.Contains(r.Words, "branch") {
		return false
	}
	return slices.ContainsFunc(strings.Fields(r.Text), func(field string) bool {
		return strings.TrimPrefix(strings.Trim(field, "`'\".,:;!?()"), "origin/") == branch
	})
}

var pullRequest = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:/pull/|/merge_requests/|/pull-requests/|\b(?:pr|mr|pull request|merge request) ?[#!]?)(\d{1,7})\b`)
})

// PullRequests returns the numbers of the pull requests that a text names or links to.
func PullRequests(text string) (numbers []int) {
	if !strings.ContainsAny(text, "0123456789") {
		return nil
	}
	for _, match := range pullRequest().FindAllStringSubmatch(text, -1) {
		number, _ := strconv.Atoi(match[1]) // it is a few digits
		numbers = append(numbers, number)
	}
	return numbers
}

// ClosingQuestion returns the question that a message ends on, which a list of choices may follow, or "".
func ClosingQuestion(text string) string {
	for _, line := range slices.Backward(strings.Split(text[max(0, len(text)-2000):], "\n")) {
		line = strings.Trim(line, " \t\r*_")
		if end := strings.LastIndexAny(line, "?？"); end >= 0 && (len(line)-end <= len("？") || strings.HasPrefix(line[end:], "? ")) {
			start := max(strings.LastIndex(line[:end], ". "), strings.LastIndex(line[:end], "! "))
			return strings.ToValidUTF8(strings.TrimLeft(line[start+1:], " *_-"), "")
		}
		if isChoice := line == "" || strings.ContainsAny(line[:1], "-0123456789") || len(line) > 2 && strings.ContainsAny(line[1:2], ".)"); !isChoice {
			break
		}
	}
	return ""
}
