package redact

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/stateport/stateport/internal/text/prose"
)

// This file tells a secret from the code and prose that also follow words like
// "token" and "password".

const digits = "0123456789"

// isSecret judges a value by its look, the class of its name, and the way the two are joined.
func (c candidate) isSecret() bool {
	value := c.value
	isFirm := c.link == tight || c.link == data
	if !isLiteral(value) || isKeyword(value) || isPath(value) || !c.quoted && (value[0] == '-' && !isFirm && len(value) < 20 || isExpression(value)) {
		return false
	}
	switch random := looksRandom(value); {
	case c.class == anyKey:
		// A bare "key" is as often that of a map or a cache.
		return random && len(value) >= 16 && (!isIdentifier(value) || len(c.name) > len("keys") && c.link != beside)
	case random && c.link == beside:
		// A commit may follow a word of prose, but hardly a name like add-authtoken.
		return (!isIdentifier(value) || len(c.name) > len("password")) && (c.class == password || len(value) >= 16)
	case random:
		return c.link != stated || c.class == password || len(value) >= 16
	case c.class == password, prose.IsAmong(" pass pwd pw ", lowerASCII(c.name)) && (isFirm || c.link == assigned && c.quoted), strings.EqualFold(c.name, "pw"):
		return c.isPassword()
	case c.link == flag:
		return c.quoted || looksChosen(value)
	case c.class == chosenSecret && (isFirm && c.isVariable() || c.link == data):
		return len(value) >= 6
	case c.class == chosenSecret && c.link == assigned && (c.quoted || c.isVariable()):
		return looksChosen(value) || c.isVariable() && len(value) >= 6 && !strings.Contains(value, " ") && !isConstant(value)
	}
	return (isFirm || c.link == assigned && strings.Contains(c.name, "_")) && c.isVariable() && len(value) >= 8 && looksChosen(value)
}

// isPassword judges a value that does not look random.
func (c candidate) isPassword() bool {
	value := c.value
	endsLine := strings.TrimLeft(c.after[:min(len(c.after), 1)], "\r\n") == ""
	isPhrase := strings.Contains(lowerASCII(c.name), "phrase") || c.name == "psk"
	switch {
	case c.link == stated:
		return looksChosen(value) || c.quoted && !strings.ContainsAny(value, " _") && !isDescription(value) || isNumber(value) && len(value) >= 6
	case c.link == beside:
		isDefined := c.quoted && c.isVariable() && strings.HasPrefix(c.after[min(len(c.after), 1):], ")") && !isConstant(value) && !strings.Contains(value, " ")
		return isDefined || looksChosen(value) && !strings.ContainsAny(value, "_/:=") || c.quoted && c.name == "PASSWORD" && c.after != "" && c.after[0] == '\''
	case c.link == flag:
		// A plain word is more often prose about the flag, and capitals are its help text.
		return c.quoted || looksChosen(value) || (endsLine || strings.HasPrefix(c.after, " -")) && value != strings.ToUpper(value)
	case c.link == data, c.link == tight && c.isVariable():
		return len(value) >= 4
	case c.quoted:
		isLabel := strings.HasSuffix(value, " ") || strings.Count(value, " ") >= 2 || strings.Contains(lowerASCII(value), "password") && !looksChosen(value)
		return isPhrase || len(value) >= 4 && !isLabel
	case c.link == tight && (c.inList || strings.HasPrefix(c.after, ";") || strings.HasPrefix(c.after, "&")):
		return true // in a connection string or a URL
	case c.link == tight && endsLine && strings.Count(c.name, ".") >= 2:
		return len(value) >= 4 // in a properties file
	case c.link == tight && (endsLine || len(c.after) > 1 && c.after[0] == ',' && isLower(c.after[1])) && isPlainPassword(value):
		return true // in a settings file, a command or a mount's options
	}
	return looksChosen(value) || endsLine && (c.isVariable() && !isConstant(value) && len(value) >= 4 || isNumber(value) && len(value) >= 6)
}

// isVariable reports whether the name is that of an environment variable or a flag.
func (c candidate) isVariable() bool {
	return isASCII(c.name) && (c.name == strings.ToUpper(c.name) || c.name[0] == '-')
}

// isLiteral reports whether a value is spelled out, rather than a variable, a placeholder or a mask.
func isLiteral(value string) bool {
	if strings.HasPrefix(value, Mask[:len(Mask)-1]) || strings.Trim(value, "*xX.…-") == "" || strings.HasSuffix(value, "...") {
		return false
	}
	if name, ok := strings.CutPrefix(value, "$"); ok {
		return strings.Contains(name, "$") && isDigit(name[0]) // a password hash
	}
	if strings.ContainsAny(value[:1], "<{%[(=") {
		return false
	}
	const placeholders = " your here example placeholder dummy fake redacted todo changeme replace xxx xxxx xxxxxxxx "
	lower := lowerASCII(value)
	isPlaceholder := slices.ContainsFunc(pieces(value), func(piece string) bool { return prose.IsAmong(placeholders, lowerASCII(piece)) })
	return !prose.IsAmong(" password pass passwd pwd token ", lower) && (!isPlaceholder || looksRandom(value) || hasDigitForLetter(value))
}

// hasDigitForLetter reports whether a value is one word that is spelt as "Wint3r" is, which no placeholder is.
func hasDigitForLetter(value string) bool {
	for i := 2; i+1 < len(value); i++ {
		if isLower(value[i-1]) && anyOf("01345")(value[i]) && isLower(value[i+1]) {
			return !strings.ContainsAny(value, "-_ .")
		}
	}
	return false
}

func isKeyword(value string) bool {
	const keywords = " true false yes no on off nil null none undefined string str required optional flag option " +
		"enabled disabled auto default always never unset empty hidden prompt "
	return prose.IsAmong(keywords, lowerASCII(value))
}

// isPath also takes in URLs and references to a vault, whose own secrets other rules find.
func isPath(value string) bool {
	return strings.HasPrefix(value, "./") || strings.HasPrefix(value, "../") || strings.HasPrefix(value, "~/") ||
		strings.Contains(value, "://") || strings.HasPrefix(value, "arn:") ||
		strings.Contains(value, "/") && (value == lowerASCII(value) || !looksRandom(value)) && (value[0] == '/' || strings.Contains(value, "."))
}

// isExpression reports whether a bare value reads as code: a call, an index, a
// type or a short chain of fields.
func isExpression(value string) bool {
	value = strings.TrimLeft(value, "&*!")
	isName := func(s string) bool {
		return s != "" && !isDigit(s[0]) && skip(s, 0, func(c byte) bool { return isAlphanumeric(c) || anyOf("_.:?!")(c) }) == len(s)
	}
	if i := strings.IndexAny(value, "([<{"); i > 0 && isName(value[:i]) && !looksRandom(value) {
		return true
	}
	fields := strings.Split(strings.ReplaceAll(value, "::", "."), ".")
	return len(fields) > 1 && !slices.ContainsFunc(fields, func(field string) bool { return !isName(field) || looksRandom(field) })
}

// isConstant reports whether a value reads as the name of another variable.
func isConstant(value string) bool {
	return strings.Contains(value, "_") && value == strings.ToUpper(value)
}

func isNumber(value string) bool { return skip(value, 0, isDigit) == len(value) }

// looksChosen reports whether a value looks like a password that someone made up:
// one word with digits or symbols in it, as a name in code or a word of prose seldom has.
func looksChosen(value string) bool {
	value = strings.TrimLeft(strings.TrimRight(value, ".!?)"), "*&")
	hasLetters := lowerASCII(value) != strings.ToUpper(value)
	return len(value) >= 6 && hasLetters && strings.ContainsAny(value, digits+"!@#$^&*") && !strings.Contains(value, " ") && isASCII(value) && !isDescription(value)
}

// isDescription reports whether a value is made of plain words and technical
// terms, as "base64-encoded", "sha256Hash" and "12-character" are.
func isDescription(value string) bool {
	const terms = " base sha md utf aes argon pbkdf oauth rot x int uint float rsa hs rs es v ipv http ed s ec k cl o p "
	all, described := pieces(value), false
	for i, piece := range all {
		if !isDigit(piece[0]) {
			described = described || prose.IsAmong(" bcrypt scrypt hashed ", lowerASCII(piece))
			continue
		}
		isTerm := i > 0 && prose.IsAmong(terms, lowerASCII(all[i-1])) && (len(all[i-1]) > 1 || strings.ContainsAny(value, "-_"))
		isCount := i == 0 && len(piece) <= 3 && len(all) > 1 && (anyOf("-+")(value[len(piece)]) || prose.IsAmong(" fa bit chars ", lowerASCII(all[1])))
		if !isTerm && !isCount {
			return false
		}
		described = true
	}
	return described && !strings.ContainsAny(value, "!@#$^&*")
}

// looksRandom reports whether a machine made a value up: little of it can be read as words.
func looksRandom(value string) bool {
	longest := 0
	for part := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune("-_.:/", r) }) {
		if !isNumber(part) || len(part) >= 12 {
			longest = max(longest, len(part))
		}
	}
	if longest < 8 && !isUUID(value) || strings.Contains(value, " ") || !isASCII(value) {
		return false
	}
	all := pieces(value)
	total, readable, numbers := 0, 0, 0
	for _, piece := range all {
		total += len(piece)
		if isDigit(piece[0]) {
			numbers++
		} else if isWord(piece) {
			readable += len(piece)
		}
	}
	isOneRun := total == len(value) && value == lowerASCII(value)
	if total >= 20 && (isOneRun && numbers >= 2 || len(all) == 1 && readable == 0 || numbers >= 3 && 4*readable < 3*total && longest >= 16) {
		return true
	}
	return len(all) >= 4 && 2*readable < total && (numbers > 0 || total >= 16) || total >= 16 && len(all) > total/3 && 3*readable < 2*total
}

// isWord reports whether letters could be pronounced.
func isWord(letters string) bool {
	const longWord, mostConsonants = 18, 4
	vowels, consonants := 0, 0
	for _, c := range []byte(lowerASCII(letters)) {
		consonants++
		if anyOf("aeiouy")(c) {
			vowels, consonants = vowels+1, 0
		}
		if consonants > mostConsonants {
			return false
		}
	}
	return len(letters) >= 3 && vowels > 0 && (len(letters) <= longWord || 3*vowels >= len(letters))
}

// isIdentifier reports whether a value has the shape of a commit, a digest, a UUID or a ULID.
func isIdentifier(value string) bool {
	isHex := skip(value, 0, anyOf(digits+"abcdef")) == len(value)
	isULID := len(value) == 26 && value[0] == '0' && value == strings.ToUpper(value)
	return isHex && (len(value) <= 12 || len(value) == 40 || len(value) == 64) || isULID || isUUID(value) ||
		strings.HasPrefix(lowerASCII(value), "sha256:")
}

func isUUID(value string) bool {
	return len(value) == 36 && strings.Count(value, "-") == 4 && skip(value, 0, anyOf(digits+"abcdefABCDEF-")) == len(value)
}

// isUnmistakable reports whether a value is long and random, in both letter cases,
// and neither a path nor an id with its kind in front, such as req_4fJ9.
func isUnmistakable(value string) bool {
	kind := skip(value, 0, isLower)
	return len(value) >= 20 && value != lowerASCII(value) && value != strings.ToUpper(value) && strings.ContainsAny(value, digits) &&
		(kind < 2 || value[kind] != '_') && !strings.Contains(value, ".") && value[0] != '/' && strings.Count(value, "/") <= 2 &&
		strings.Count(value, "-")+strings.Count(value, "_") <= 3 && looksRandom(value)
}

func isASCII(value string) bool { return utf8.RuneCountInString(value) == len(value) }
