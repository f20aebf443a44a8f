package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A rule finds one kind of secret within a line, by its shape or its place. Its
// pattern is compiled the first time a line holds one of its keywords, which most runs never see.
type rule struct {
	keywords []string              // in lower case
	pattern  func() *regexp.Regexp // the secret is the last group that matched
	isSecret func(value string) bool
	// lines is how many more lines the pattern sees, after the one with the keyword.
	lines int
}

// value matches a quoted or bare value. Quotes may themselves be escaped, as
// they are in JSON inside a shell command.
const value = `(?:\\"([^"\\\n]+)\\"|"((?:[^"\\\n]|\\.)+)"|'([^'\n]+)'|["']?([^\s"'\x60,;&\\=][^\s"'\x60,;&\\]*))`

// rules are made on first use, which a hook that records nothing never makes.
var rules = sync.OnceValue(func() []rule { return slices.Concat(shapeRules(), programRules(), fileRules(), pairRules()) })

func shapeRules() []rule {
	return []rule{
		token("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", `gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}`),
		token("glpat- glrt- gldt- glptt-", `gl(?:pat|rt|dt|ptt)-[\w.-]{19,}\w`),
		token("akia asia", `A[KS]IA[A-Z0-9]{16}\b`),
		token("aiza ya29. gocspx-", `AIza[\w-]{35}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}`),
		token("xox xapp-", `(?:xox[abeprs]|xapp)-[A-Za-z0-9-]{10,}`),
		token("sk-", `sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{20,}|[A-Za-z0-9]{20,})`),
		token("k_live_ k_test_ whsec_", `[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9+/=]{24,}`),
		token("npm_ pypi- rubygems_ dckr_pat_", `npm_[A-Za-z0-9]{30,}|pypi-Ag[\w-]{40,}|rubygems_[0-9a-f]{48}|dckr_pat_[\w-]{20,}`),
		token("hf_ gsk_ xai- pplx- r8_", `(?:hf_|gsk_|xai-|pplx-|r8_)[A-Za-z0-9]{30,}`),
		token("_v1_ shpat_ shpss_ sbp_ lin_api_ dapi", `(?:do[opr]_v1_|shp(?:at|ss)_|sbp_|lin_api_)[A-Za-z0-9]{32,}|dapi[0-9a-f]{32}`),
		token("hvs. tskey- glsa_ sntry atatt", `(?:hvs\.|tskey-|glsa_|sntry[su]_|ATATT3)[\w=-]{24,}`),
		token("sg.", `SG\.[\w-]{20,}\.[\w-]{40,}`),
		token("age-secret-key-", `(?i:AGE-SECRET-KEY-(?:PQ-)?1[A-Z0-9]{50,})`),
		token("eyj", `eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*`),
		token(":aa", `(?:bot)?\d{8,10}:AA[\w-]{33}`),
		token("nvapi- ntn_ pat- dp.st. dp.pt. pmak- figd_ sb_secret_ tvly- lsv2_ pcsk_ ops_ey sq0", `(?:nvapi-|ntn_|pat-(?:na|eu)1-|dp\.[sp]t\.|PMAK-|figd_|sb_secret_|tvly-|lsv2_|pcsk_|ops_ey|sq0(?:atp|csp)-)[\w.-]{24,}\w`),

		// Addresses.
		newRule("@", `://[^\s/:@"'\[]*:(?:([^\s/"']+)|([^\s"'@]+))@[\w\[]`, isAddressPassword),
		newRule("@", `://([\w.~%+=-]{16,})(?::[\w-]*)?@[\w\[]`, looksRandom),
		newRule("jdbc:oracle:", `jdbc:oracle:\w+:\w+/([^\s@"']+)@`, isLiteral),
		newRule("@tcp(", `\w:([^\s:"']+)@tcp\(`, isLiteral),
		newRule("hooks.slack.com /api/webhooks/", `(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})`, isLiteral),
		newRule("sig= signature= key= code= appid=", `(?i)[?&](?:sig|(?:x-amz-|x-goog-)?signature|key|code|appid)=([\w%+/=.-]{20,})`, looksRandom),

		// Headers.
		newRule("authorization", `(?i)authorization\\?["']?\]?\s*[:=,]\s*\\?["']?(?:(?:bearer|token|bot|apikey|key) +)?([\w.~+/=:-]{8,})`, isCredential),
		newRule("basic", `(?i:authorization)\W{1,6}(?i:basic) +([A-Za-z0-9+/]{8,}=*)`, isBase64),
		newRule("bearer", `(?i)\bbearer +([\w.~+/=-]{16,})`, isCredential),
		newRule("cookie curl", `(?i)(?:\bcookie: *|(?:\bcurl`+gap+`-b|--cookie)[ =]+["'])([\w.-]+=[^\r\n"']{8,})|(?:\bcurl`+gap+`-b|--cookie)[ =]+([\w.-]+=[^\s"']{8,})`, isLiteral),

		// Calls that take a user's name and then the password.
		newRule("auth=( basicauth( .login( credential( credentials( getconnection( pdo(",
			`(?i)(?:auth=|basicauth|\.login|(?:network|password)credentials?|getconnection|pdo)\((?:[^(),\n]+, *)?["'][^"'\n]*["'], *(?:"([^"\n]+)"|'([^'\n]+)')`, isLiteral),
		newRule("mysqli mysql_connect( db.connect(", `(?:mysqli|mysqli?_connect|MySQLdb\.connect)\([^(),\n]+,[^(),\n]+, *(?:"([^"\n]+)"|'([^'\n]+)')`, isLiteral),
		// Any call whose last argument, after a name, meets the rules for passwords.
		newRule(`"," ",+" ",' ",+' ",++ ',' ',+' '," ',+" ',++`, `["'], *["']([^\s"']+)["']\)`, isStrongPassword),
		newRule("btoa( b64encode(", `(?:btoa|b64encode)\(b?["'][\w.@-]+:([^\s"']+)["']`, isChosenPassword),
		newRule(".fill( .type(", `(?i)password["'/\]]*\)\.(?:fill|type)\(["']([^"'\n]+)["']`, isChosenPassword),
		newRule("identified", `(?i)\bidentified (?:with \w+ )?by '([^'\n]+)'`, isLiteral),
	}
}

// newRule takes keywords that are parted by spaces, and in which + stands for a space.
func newRule(keywords, pattern string, isSecret func(value string) bool) rule {
	compile := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	words := strings.Fields(keywords)
	for i := range words {
		words[i] = strings.ReplaceAll(words[i], "+", " ")
	}
	return rule{keywords: words, pattern: compile, isSecret: isSecret}
}

// below makes a rule see so many lines after one that holds a keyword.
func (r rule) below(lines int) rule {
	r.lines = lines
	return r
}

// token is the rule for a format that its issuer made recognisable. It starts
// a word, or follows an escape such as \n or %3D.
func token(keywords, pattern string) rule {
	return newRule(keywords, `(?:^|[^A-Za-z0-9]|\\[nrt]|%[0-9A-F]{2}|\[[\d;]*m)(`+pattern+`)`, isLiteral)
}

func (r rule) mayMatch(lower string) bool {
	return slices.ContainsFunc(r.keywords, func(word string) bool { return strings.Contains(lower, word) })
}

// appendSecrets adds the secrets of a line that starts at offset.
func (r rule) appendSecrets(spans []span, line string, offset int) []span {
	for _, match := range r.pattern().FindAllStringSubmatchIndex(line, -1) {
		for match[len(match)-1] < 0 {
			match = match[:len(match)-2]
		}
		start, end := match[len(match)-2], match[len(match)-1]
		if r.isSecret(line[start:end]) {
			spans = append(spans, span{offset + start, offset + end})
		}
	}
	return spans
}

// isAddressPassword tells a password from the port and path in example.com:8080/a@b.
func isAddressPassword(value string) bool {
	port, _, hasPath := strings.Cut(value, "/")
	return isLiteral(value) && value != "x-oauth-basic" && (!hasPath || !isNumber(port) && isLiteral(port))
}

// isCredential judges what follows an HTTP authentication scheme.
func isCredential(value string) bool {
	return isLiteral(value) && !isExpression(value) && (looksRandom(value) || looksChosen(value))
}

// isBase64 tells an encoded name and password from a word such as "Authentication".
func isBase64(value string) bool {
	return value[1:] != lowerASCII(value[1:]) && value != strings.ToUpper(value)
}

func isChosenPassword(value string) bool { return isLiteral(value) && looksChosen(value) }

func isArgument(value string) bool { return isLiteral(value) && value[0] != '-' }
