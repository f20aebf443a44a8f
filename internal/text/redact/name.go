package redact

import (
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/text/prose"
)

// A nameClass is the kind of secret that a name stands for. The higher the class,
// the less the value has to look like a secret to be taken for one.
type nameClass int

const (
	notSecret nameClass = iota
	// anyKey is a key of no stated kind, or a name with a secret's word in its middle.
	anyKey
	// credential is a token, or a key of a kind that is kept secret.
	credential
	// chosenSecret and password are made up by people, and may be plain words.
	chosenSecret
	password
)

// nameHints are in every name that has a class.
var nameHints = strings.Fields("pass pw secret token key auth cred pat salt psk kennwort senha wachtwoord")

// classOf judges a name that holds one of the nameHints, such as DB_PASSWORD, apiKey or --client-secret.
func classOf(name string) nameClass {
	var words []string
	for _, piece := range pieces(name) {
		if !isDigit(piece[0]) {
			words = append(words, lowerASCII(piece))
		}
	}
	last := len(words) - 1
	if class := classOfLast(words); class != notSecret {
		return class
	}
	if prose.IsAmong(aboutSecrets, words[last]) {
		return notSecret
	}
	for end := last; end > 0; end-- {
		if classOfLast(words[max(0, end-2):end]) != notSecret {
			return anyKey
		}
	}
	return notSecret
}

// Lists of words, for prose.IsAmong.
const (
	// aboutSecrets end the name of something that only describes a secret.
	aboutSecrets = " id ids hash sha digest fingerprint name file path dir url uri arn ref type length version commit rev etag checksum "
	secretKeys   = " api access secret private signing encryption master account license licence app auth subscription admin service client "
	openKeys     = " public pub publishable cache idempotency primary foreign sort partition object row routing lock dedupe dedup issue host site gpg recv "
	otherPasses  = " first second third last final single multi one two render compiler must should will test tests all forward backward "
	otherTokens  = " page next continuation cursor sync "
)

func classOfLast(words []string) nameClass {
	word, previous := words[len(words)-1], ""
	if len(words) > 1 {
		previous = words[len(words)-2]
	}
	endsIn := func(endings ...string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(word, ending) })
	}
	switch {
	case endsIn("password", "passwd", "passphrase", "passcode", "passwort", "kennwort", "requirepass", "storepass", "keypass", "sshpass", "rootpw", "bindpw", "masterauth"),
		prose.IsAmong(" senha wachtwoord passe psk ", word),
		prose.IsAmong(" pass pwd pw ", word) && previous != "" && !prose.IsAmong(otherPasses, previous):
		return password
	case endsIn("secret"):
		return chosenSecret
	case endsIn("token") && !prose.IsAmong(otherTokens, previous), prose.IsAmong(" auth credential credentials creds pat pass pwd pw ", word):
		return credential
	case endsIn("key") && prose.IsAmong(secretKeys, strings.TrimSuffix(word, "key")), word == "key" && prose.IsAmong(secretKeys, previous):
		return credential
	case prose.IsAmong(" key keys ", word) && !prose.IsAmong(openKeys, previous), prose.IsAmong(" salt secrets tokens ", word):
		return anyKey
	}
	return notSecret
}

// pieces cuts a name or a value into its words and numbers: "myAPIKey_2" into my, API, Key and 2.
func pieces(text string) (all []string) {
	for start := 0; start < len(text); {
		end := start + 1
		switch c := text[start]; {
		case isDigit(c):
			end = skip(text, end, isDigit)
		case isUpper(c) && end < len(text) && isUpper(text[end]):
			if end = skip(text, end, isUpper); end < len(text) && isLower(text[end]) {
				end-- // the last capital begins the next word
			}
		case isUpper(c) || isLower(c):
			end = skip(text, end, isLower)
		default:
			start++
			continue
		}
		all = append(all, text[start:end])
		start = end
	}
	return all
}

// skip returns the place of the first byte, from at on, that is not of a class.
func skip(text string, at int, class func(byte) bool) int {
	for at < len(text) && class(text[at]) {
		at++
	}
	return at
}

func anyOf(set string) func(byte) bool {
	return func(c byte) bool { return strings.IndexByte(set, c) >= 0 }
}

func isDigit(c byte) bool        { return '0' <= c && c <= '9' }
func isUpper(c byte) bool        { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool        { return 'a' <= c && c <= 'z' }
func isAlphanumeric(c byte) bool { return isDigit(c) || isUpper(c) || isLower(c) }
func isInName(c byte) bool       { return isAlphanumeric(c) || c == '_' || c == '-' || c == '.' }
