package shell

import (
	"regexp"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// A rewrite replaces a piece of PowerShell by the sh that does the same.
type rewrite struct {
	pattern     *regexp.Regexp
	replacement string
}

// powerShellSigns are words that a line of sh has no use for, in lower case.
const powerShellSigns = "$env: $null $lastexitcode -location -object write-host write-output"

var powerShellRewrites = sync.OnceValue(func() (rewrites []rewrite) {
	const start = `(?im)(^\s*|[;&|{]\s*)`
	for _, pair := range [][2]string{
		{start + `\$env:(\w+)\s*=\s*`, "${1}export $2="},
		{start + `(?:Set|Push)-Location(?:\s+-(?:Literal)?Path)?`, "${1}cd"},
		{start + `Pop-Location`, "${1}popd"},
		{start + `Write-(?:Host|Output)`, "${1}echo"},
		{start + `Select-Object\s+-Last`, "${1}tail -n"},
		{start + `Select-Object\s+-First`, "${1}head -n"},
		{start + `Tee-Object(?:\s+-FilePath)?`, "${1}tee"},
		{`(?i)>\s*\$null\b`, ">/dev/null"},
		// PowerShell's own commands leave it as the last program set it, even in a pipeline.
		{`(?i)\$LASTEXITCODE\b`, "$${PIPESTATUS[0]}"},
	} {
		rewrites = append(rewrites, rewrite{regexp.MustCompile(pair[0]), pair[1]})
	}
	return rewrites
})

// fromPowerShell spells as sh the PowerShell that agents put around a check.
// Hosts do not say which shell they use, but a line of sh has none of these forms.
func fromPowerShell(line string) string {
	line = strings.TrimPrefix(line, "& ")
	lower := strings.ToLower(line)
	for sign := range strings.FieldsSeq(powerShellSigns) {
		if strings.Contains(lower, sign) {
			for _, r := range powerShellRewrites() {
				line = r.pattern.ReplaceAllString(line, r.replacement)
			}
			break
		}
	}
	return line
}

// windowsPath returns an unquoted word such as .\pay\..., C:\dev or tests\unit
// with forward slashes. In sh, those backslashes would escape nothing.
func windowsPath(node *syntax.Word) (string, bool) {
	text := node.Lit()
	first, rest, found := strings.Cut(text, `\`)
	if !found || first == "" || rest == "" && first != "." || strings.ContainsFunc(strings.ReplaceAll(text, `\`, ""), needsQuotes) {
		return "", false
	}
	if !IsOneOf(first, ". ..") && !hasDrive(text) && strings.ContainsAny(rest[:1], `./\`) { // a pattern such as a\.b
		return "", false
	}
	return strings.ReplaceAll(text, `\`, "/"), true
}
