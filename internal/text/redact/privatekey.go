package redact

import (
	"regexp"
	"strings"
	"sync"
)

// privateKeyPattern matches an armoured private key. Output is often trimmed,
// so either marker will do, with the lines of base64 beside it. Line breaks
// may be escaped, as in JSON, and lines may have a diff's sign or a number.
var privateKeyPattern = sync.OnceValue(func() *regexp.Regexp {
	const (
		label  = `[A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----`
		gap    = `(?:\s|\\+[nr]|["',])+(?:\d+(?:\t|→|: ?))?[-+>]? *`
		header = `(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*`
		full   = `[A-Za-z0-9+/]{40,}={0,2}`
		part   = `[A-Za-z0-9+/=]+`
		begin  = `-----BEGIN ` + label + `(?:` + gap + header + `)*`
		end    = `-----END ` + label
	)
	return regexp.MustCompile(
		begin + `(?:` + gap + part + `)+` + gap + end + // whole
			`|` + begin + `(?:(?:` + gap + full + `)+(?:(?:\r?\n|\\n)` + part + `(?m:\r?$))?|` + gap + part + `\s*$)` + // end cut off
			`|(?:(?m:^)` + part + gap + `)?(?:` + full + gap + `)+(?:` + part + gap + `){0,2}` + end + // start cut off
			`|^` + part + gap + end)
})

func privateKeys(text string) []span {
	if !strings.Contains(text, "PRIVATE KEY") {
		return nil
	}
	var spans []span
	for _, match := range privateKeyPattern().FindAllStringIndex(text, -1) {
		spans = append(spans, span{match[0], match[1]})
	}
	return spans
}
