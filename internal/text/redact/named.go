package redact

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// This file finds the value that follows a secret's name, in code, settings,
// markup, command lines and prose. value.go judges it.

// A link is what joins a name to its value.
type link int

const (
	// tight is NAME=VALUE with no space, as in a shell, a URL or a connection string.
	tight link = iota
	// assigned is "name = value" or "name: value", which may as well be code or prose.
	assigned
	// data is <name>value</name>, or a pair such as "name: NAME, value: VALUE".
	data
	// flag is "--name value".
	flag
	// stated is "the name is value".
	stated
	// beside is a name and a value with only space or punctuation between them.
	beside
)

// A candidate is a value that has a secret's name.
type candidate struct {
	name   string
	class  nameClass
	link   link
	value  string
	quoted bool
	// inList says that the name follows another setting in a URL or a connection string.
	inList bool
	// after is the text that follows the value.
	after string
}

const (
	// These bound the work for each name, which keeps the whole linear.
	longestName    = 100
	longestJudged  = 128
	longestElement = 512
	// nearby is how many bytes from a secret's name an unmistakable value is taken to belong to it.
	nearby = 60
)

// otherScripts are names that are written without spaces around them, or not in ASCII.
var otherScripts = map[string]nameClass{
	"密码": password, "密碼": password, "口令": password, "パスワード": password, "비밀번호": password, "пароль": password, "Пароль": password,
	"contraseña": password, "Contraseña": password, "hasło": password, "Hasło": password, "lösenord": password, "Lösenord": password,
	"密钥": credential, "令牌": credential, "トークン": credential, "キー": credential, "токен": credential, "ключ": credential, "chlüssel": credential,
}

func namedSecrets(text, lower string) (spans []span) {
	done := 0
	classes := map[string]nameClass{} // code and logs repeat a few names many times
	for _, hint := range findHints(lower) {
		if hint < done {
			continue
		}
		start := hint
		for start > done && isInName(text[start-1]) {
			start--
		}
		done = skip(text, hint, isInName)
		if name := strings.TrimRight(text[start:done], "."); len(name) <= longestName {
			class, known := classes[name]
			if !known {
				class = classOf(name)
				classes[name] = class
			}
			spans = appendNamed(spans, text, span{start, start + len(name)}, inProse(class, text[:start], name))
		}
		if spans != nil {
			done = max(done, spans[len(spans)-1].end)
		}
	}
	if !isASCII(text) {
		spans = append(spans, namedInOtherScripts(text)...)
	}
	return spans
}

// findHints returns where the nameHints stand in a text, in order.
func findHints(lower string) (places []int) {
	for _, hint := range nameHints {
		places = slices.AppendSeq(places, occurrences(lower, hint))
	}
	slices.Sort(places)
	return places
}

func occurrences(text, word string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; ; at += len(word) {
			found := strings.Index(text[at:], word)
			at += found
			if found < 0 || !yield(at) {
				return
			}
		}
	}
}

func namedInOtherScripts(text string) (spans []span) {
	for name, class := range otherScripts {
		for at := range occurrences(text, name) {
			spans = appendNamed(spans, text, span{at, at + len(name)}, class)
		}
	}
	return spans
}

// inProse reads the word "key" together with the word before it: "API key", "cache key".
func inProse(class nameClass, before, name string) nameClass {
	if !strings.EqualFold(name, "key") || !strings.HasSuffix(before, " ") {
		return class
	}
	before = before[max(0, len(before)-longestName) : len(before)-1]
	return classOfLast([]string{lowerASCII(before[strings.LastIndexAny(before, " \t\n*(|\"")+1:]), "key"})
}

func appendNamed(spans []span, text string, name span, class nameClass) []span {
	if class == notSecret {
		return spans
	}
	if how, at := readLink(text, name); at >= 0 {
		value, quoted := readValue(text, at, how, longestJudged)
		c := candidate{
			name: text[name.start:name.end], class: class, link: how, value: text[value.start:value.end], quoted: quoted,
			inList: name.start > 0 && anyOf("?&;")(text[name.start-1]), after: text[value.end:],
		}
		if c.value != "" && c.isSecret() {
			value, _ = readValue(text, at, how, len(text))
			return append(spans, value)
		}
	}
	if class >= credential {
		spans = appendNearby(spans, text, name)
	}
	return spans
}

// readLink returns how a name is joined to a value and where that begins, or -1.
func readLink(text string, name span) (link, int) {
	const markup = "\\\"'`*]"
	isSpace := anyOf(" \t")
	closed := skip(text, name.end, anyOf(markup))
	at := skip(text, closed, isSpace)
	at += remarkLength(text[at:min(len(text), at+nearby)])
	rest := text[at:]
	if value := elementValue(text, name); value >= 0 {
		return data, value
	}
	if value := pairedValue(text, name.end); value >= 0 {
		return data, value
	}
	switch {
	case strings.HasPrefix(rest, "=="), strings.HasPrefix(rest, "::"):
		return beside, -1
	case strings.HasPrefix(rest, ":-") && strings.HasSuffix(text[:name.start], "${"): // a variable's default
		return assigned, at + len(":-")
	case strings.HasPrefix(rest, "<<<"):
		return flag, skip(text, at+len("<<<"), isSpace)
	case strings.HasPrefix(rest, "=") && at == name.end && !strings.HasPrefix(rest, "= ") && !strings.HasPrefix(rest, "=>"):
		return tight, at + 1
	}
	for _, sign := range []string{":=", "?=", "=>", "=", ":** ", ":", "："} {
		if strings.HasPrefix(rest, sign) {
			at = skip(text, at+len(sign), isSpace)
			if below := startBelow(text, at); below > at {
				return beside, below
			}
			return assigned, at
		}
	}
	for _, verb := range []string{"is set to ", "is now ", "is still ", "was changed to ", "changed to ", "will be ", "should be ", "is currently ", "has been set to ", "was set to ", "was reset to ", "set to ", "reset to ", "s ", "is:", "is ", "was ", "to ", "ist ", "lautet ", "est ", "es ", "是", "为", "は", "는 "} {
		if strings.HasPrefix(rest, verb) {
			return stated, startBelow(text, skip(text, at+len(verb), anyOf(" :")))
		}
	}
	if text[name.start] == '-' && at > closed {
		return flag, at
	}
	if at = skip(text, at, anyOf(" \t|,(")); at > closed {
		return beside, at
	}
	return beside, -1
}

// startBelow passes from the end of a line to the next word, over a code fence if there is one.
func startBelow(text string, at int) int {
	if at == len(text) || text[at] != '\n' && text[at] != '\r' {
		return at
	}
	isBlank := anyOf(" \t\r\n")
	if at = skip(text, at, isBlank); strings.HasPrefix(text[at:], "```") {
		return skip(text, skip(text, at+len("```"), isLower), isBlank)
	}
	return at
}

// remarkLength measures what may stand between a name and its link, as in "API key
// (staging): VALUE" and "the password for the test user is VALUE".
func remarkLength(rest string) int {
	rest, _, _ = strings.Cut(rest, "\n")
	if strings.HasPrefix(rest, "(") {
		return strings.Index(rest, "):") + 1
	}
	if strings.HasPrefix(rest, "for ") || strings.HasPrefix(rest, "of ") {
		if remark, _, found := strings.Cut(rest, " is "); found && !strings.ContainsAny(remark, ",;") {
			return len(remark) + 1
		}
		if remark, _, found := strings.Cut(rest, ": "); found && !strings.ContainsAny(remark, ",;") && strings.Count(remark, " ") <= 3 {
			return len(remark)
		}
	}
	return 0
}

// elementValue returns where an element's text begins if a name is its tag or its last attribute, or -1.
func elementValue(text string, name span) int {
	if name.start == 0 || !anyOf(`<:"`)(text[name.start-1]) {
		return -1
	}
	attributes, content, _ := strings.Cut(text[name.end:min(len(text), name.end+longestElement)], ">")
	_, closing, _ := strings.Cut(content, "<")
	if !strings.HasPrefix(closing, "/") || strings.HasSuffix(attributes, "/") || text[name.start-1] == '"' && attributes != `"` {
		return -1
	}
	return name.end + len(attributes) + 1
}

// pairedValue returns where the value begins if a name is itself the first half
// of a pair, as in Kubernetes' variables and .NET's settings, or -1.
func pairedValue(text string, nameEnd int) int {
	at := skip(text, nameEnd, anyOf("\\\"', \t\r\n"))
	if at == nameEnd || !strings.EqualFold(text[at:min(len(text), at+len("value"))], "value") {
		return -1
	}
	at = skip(text, at+len("value"), anyOf("\\\"' "))
	if at == len(text) || text[at] != ':' && text[at] != '=' {
		return -1
	}
	return skip(text, at+1, anyOf(" "))
}

// readValue reads at most limit bytes of a quoted or bare value. Quotes may
// themselves be escaped, as they are in JSON inside a shell command.
func readValue(text string, at int, how link, limit int) (value span, quoted bool) {
	text = text[:min(len(text), at+limit)]
	for _, quote := range []string{`\"`, `"`, "'", "`", "**"} {
		if !strings.HasPrefix(text[at:], quote) {
			continue
		}
		at += len(quote)
		for end := at; end < len(text) && text[end] != '\n'; end++ {
			if strings.HasPrefix(text[end:], quote) {
				return span{at, end}, true
			} else if text[end] == '\\' && quote == `"` {
				end++
			}
		}
		quoted = quote != "**" // the text was cut off
		break
	}
	end := at
	for end < len(text) && !endsBareValue(text[end:]) {
		end++
	}
	bare := text[at:end]
	if how != tight && how != data {
		bare = strings.TrimRight(bare, ".?:")
	}
	if !strings.ContainsAny(bare, "([{") {
		bare = strings.TrimRight(bare, ")]}")
	}
	return span{at, at + len(bare)}, quoted
}

// endsBareValue takes a separator for part of a password unless a space or another setting follows it.
func endsBareValue(rest string) bool {
	switch c := rest[0]; {
	case c <= ' ' || c >= utf8.RuneSelf || strings.IndexByte("\"'`\\", c) >= 0 || strings.HasPrefix(rest, "</"):
		return true
	case c == ',' || c == ';' || c == '&' || c == '|':
		next := skip(rest, 1, isInName)
		return next == 1 || next < len(rest) && (rest[next] == '=' || rest[next] == ':') || strings.HasPrefix(rest[1:], "User ")
	}
	return false
}

// appendNearby adds the unmistakable values that stand near a name on its line,
// as in "use VALUE as the token" or "the token for staging is VALUE".
func appendNearby(spans []span, text string, name span) []span {
	isInValue := func(c byte) bool { return isInName(c) || c == '+' || c == '/' }
	from := max(0, name.start-nearby-longestName)
	from += strings.LastIndexByte(text[from:name.start], '\n') + 1
	for start := from; start < min(len(text), name.end+nearby) && text[start] != '\n'; start++ {
		end := skip(text[:min(len(text), start+longestJudged)], start, isInValue)
		whole := (start == 0 || !isInValue(text[start-1])) && end-start < longestJudged
		if value := strings.TrimRight(text[start:end], "."); whole && end > name.start-nearby && isUnmistakable(value) {
			spans = append(spans, span{start, skip(text, start+len(value), anyOf("="))})
		}
		start = max(start, end-1)
	}
	return spans
}
