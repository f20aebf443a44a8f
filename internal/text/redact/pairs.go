package redact

import (
	"strings"

	"github.com/stateport/stateport/internal/text/prose"
)

// These are the parts of a user's name and a password that are given together, as people write them.
const (
	pairQuote  = "[\"'`*]*"
	pairName   = pairQuote + `[\w.+@\\-]+` + pairQuote
	pairEmail  = pairQuote + `[\w.+-]+@[\w-]+(?:\.[\w-]+)+` + pairQuote
	pairJoin   = `(?: ?/ ?|:| and )`
	pairSecret = pairQuote + "([^\\s/:\"'`*(]*[^\\s/:.,;\"'`*()])" + pairQuote + `[.,;)]*(?:\s|$)`
	// bothLabels is "user / password" and the like.
	bothLabels = `(?:user(?:name)?|login|e-?mail)(?: ?[/:&,] ?| and )(?:pass(?:word)?|pwd?)`
)

func pairRules() []rule {
	return []rule{
		newRule("/pass /pw /+pass /+pw :pass :pw &+pass and+pass ,+pass", `(?i)\b`+bothLabels+`\)?(?: are| is|:| =)`+pairQuote+` +`+pairName+`(?: ?/ ?|:)`+pairSecret, isPairedOrPlain),
		newRule("and+pass &+pass /pass /+pass", `(?i)\b`+bothLabels+`(?: are| is|:) `+pairName+` and `+pairSecret, isPairedPassword),
		newRule("cred login", `(?i)\b(?:creds|credentials|login)(?: are| is|:)`+pairQuote+` `+pairName+` / \x60([^\s\x60]+)\x60`, isPlainPassword),
		newRule("cred login log+in logon signin sign+in account user: user+is auth+is auth:", `(?i)\b(?:creds|credentials|log ?in|logon|sign ?in|account|user|auth)(?: for [\w -]{1,30})?(?: are| is| with| as| using|:| [-=]>| →| =| [-–—])`+pairQuote+` +`+
			pairName+pairJoin+pairSecret, isPairedPassword),
		newRule("+as+", `(?i)\b(?:(?:log|sign)(?:ged|ed)? ?(?:in|on)|connect|ssh in)[^,;]{0,30}? as `+pairName+`,? (?:with|using) `+pairSecret, isStrongPassword),
		newRule("+/+", `\(`+pairName+` / `+pairSecret, func(value string) bool {
			return isPairedPassword(value) && (isStrong(value) || looksRandom(value) && value != lowerASCII(value))
		}),
		newRule("+/+", `(?i)(?:^|[\s(])`+pairQuote+`(?:admin|root|administrator)`+pairQuote+` / `+pairSecret, isPairedPassword),
		newRule("+/+", pairEmail+` / `+pairSecret, isPairedPassword),
		// With no word of logging in, the password has to be one that hardly anything else looks like.
		newRule("+/+", `(?:^|\s)`+pairName+` / `+pairSecret, isStrongPassword),
		// Any row of a table, or of a list of accounts.
		newRule("|", `\| *`+pairName+` *\| *\x60?([^\s|\x60]+)\x60? *\|`, isStrongPassword),
		// A word with an exclamation mark that meets the rules for passwords, unless it is a spreadsheet's cell.
		newRule("!", `(?:^|[\s,:/("'\x60])([A-Z][A-Za-z0-9!@#$%^]{8,39})(?:$|[\s,;)"'\x60])`, func(value string) bool {
			_, rest, found := strings.Cut(value, "!")
			return found && isStrongPassword(value) && (rest == "" || !isUpper(rest[0]) && rest[0] != '$' || rest != strings.ToUpper(rest))
		}),
		newRule("user+", `(?i)\buser `+pairName+` (?:using|with) `+pairSecret, isStrongPassword),
		// After a bare colon may come the path that scp copies to.
		newRule("@", pairEmail+`:`+pairSecret, func(value string) bool { return isPairedPassword(value) && value != lowerASCII(value) }),
		newRule("@", pairEmail+`(?:,? |\r?\n)`+pairSecret, isStrongPassword).below(1),
		// An address without its scheme.
		newRule("@", `(?:^|\s)(?:mailto:\S+|[\w.-]+:([^\s:@/]+)@[a-z][\w-]*\.[a-z])`, isPairedPassword),
		// Each with a label of its own.
		newRule("user: username: login: account: email:", `(?i)\b(?:user(?:name)?|login|account|email): *[\w.@-]+,?\s+(?:pass|pwd?): *`+pairSecret, isPairedPassword).below(1),
		newRule("pass: password: pw: pwd:", `(?i)\b(?:user(?:name)?|login): [\w.@-]+,? +(?:pass(?:word)?|pwd?): ([^\s,;]+)(?:\r?\n|$)`, isPlainPassword),
		newRule(",+pass+ ,+pw+ ,+pwd+", `(?i)\b(?:user(?:name)?|login|e-?mail) `+pairName+`, (?:pass|pwd?) `+pairSecret, isPairedPassword),
		newRule("l/p u/p", `(?i)\b[lu]/p:? `+pairName+pairJoin+pairSecret, isPairedPassword),
		newRule("user+( login+( account+(", `(?i)\b(?:user|login|account) \(`+pairName+`[,:] ?`+pairSecret, isStrongPassword),
		newRule("admin: root: guest:", `\b(?:is|are|with|as|use) `+pairQuote+`(?:admin|root|guest):`+pairSecret, isPairedPassword),
		newRule("+p:", `\bu: ?[\w.@-]+,? +p: ?(\S+)`, isPairedPassword),
	}
}

// isPairedPassword judges what follows a user's name. A file, a version or a port is none.
func isPairedPassword(value string) bool {
	return isChosenPassword(value) && !isExpression(value) && !isIdentifier(value) && !strings.ContainsAny(value, "/:=") && strings.Count(value, ".") < 2 && !endsAsAName(value)
}

func isStrongPassword(value string) bool { return isPairedPassword(value) && isStrong(value) }

// isStrong reports whether a value has both letter cases, a digit and a symbol, as rules for passwords ask.
func isStrong(value string) bool {
	return value != lowerASCII(value) && value != strings.ToUpper(value) && strings.ContainsAny(value, digits) && strings.ContainsAny(value, "!@#$%^&")
}

// endsAsAName reports whether a value ends as a file's or a domain's name does.
func endsAsAName(value string) bool {
	dot := strings.LastIndexByte(value, '.')
	return dot >= 0 && len(value)-dot <= len(".json") && skip(value, dot+1, isLower) == len(value)
}

// isPlainPassword judges a value whose place leaves little doubt, so that a plain word will do unless it reads as code.
func isPlainPassword(value string) bool {
	lower := lowerASCII(value)
	for _, word := range []string{"pass", "pwd", "secret", "hash", "cred", "token", "user", "input"} {
		if strings.Contains(lower, word) {
			return false
		}
	}
	return len(value) >= 6 && isLiteral(value) && !isKeyword(value) && skip(value, 0, isAlphanumeric) == len(value) &&
		value[1:] == lower[1:] && !prose.IsAmong(" missing invalid incorrect correct changed varchar boolean number encrypted ", lower)
}

func isPairedOrPlain(value string) bool { return isPairedPassword(value) || isPlainPassword(value) }
