package page

import (
	"regexp"
	"strings"
	"testing"
)

func TestMarkdown(t *testing.T) {
	redact := Redactor(func(s string) string { return strings.ReplaceAll(s, "hunter2", "[redacted]") })
	for source, want := range map[string]string{
		"**Done**, in `a<b`\nand hunter2":        "<p><strong>Done</strong>, in <code>a&lt;b</code><br>and [redacted]</p>",
		"- pkg/__main__.py":                      "<ul><li>pkg/__main__.py</li></ul>",
		"<script>alert(1)</script> <http://a.b>": "<p>&lt;script&gt;alert(1)&lt;/script&gt; &lt;http://a.b&gt;</p>",
		`[pay.go](<pay/"a".go>)`:                 `<p><u title="pay/&#34;a&#34;.go">pay.go</u></p>`,
		"![logo](http://a.b/c.png)":              `<p><u title="http://a.b/c.png">logo</u> (http://a.b/c.png)</p>`,
		"[a]: http://a.b":                        "<p>[a]: http://a.b</p>",
		"&#x202e;":                               `<p>&amp;#x202e;</p>`,
		"*So*: **a.go**, 这是**重点**了":              "<p><em>So</em>: <strong>a.go</strong>, 这是<strong>重点</strong>了</p>",
		"| a |\n| -: |\n| 1 |":                   "<table><thead><tr><th>a</th></tr></thead><tbody><tr><td>1</td></tr></tbody></table>",
	} {
		if got := strings.ReplaceAll(string(redact.Markdown(source)), "\n", ""); got != want {
			t.Errorf("%q gives\n%s\nand not\n%s", source, got, want)
		}
	}
}

func TestMarkdownKeepsCodeThatWasNotSetAsCode(t *testing.T) {
	for _, source := range []string{
		"src/*.go and test/*.go", "**/*.ts or **/dist/**", "*.go, not a*.c", "2*n*m and a**b**c", "*args and **kwargs",
		`C:\Users\dev\.config`, `\\server\share\_x and \d+\.\d+\*`, "handlers[name](event)", "rows[i][j](a.b) or [x](y)", "fns[0]()",
		"count(*) and count(*)", "SELECT t.*, u.* FROM t", "a.*b or (.*)", "[a-z]*[0-9]*", "(a)*(b)*(c)", "*.* and $*, then $*",
		"obj?.[key](a.b)", "if (![a](b))", `f[a](b\_c) and g[x](a, b,)`,
	} {
		if got := Redactor(strings.Clone).Markdown(source); strings.TrimSpace(string(got)) != "<p>"+source+"</p>" {
			t.Errorf("%s gives %s", source, got)
		}
	}
}

func TestMarkdownKeepsNumbersAndCells(t *testing.T) {
	for source, want := range map[string]string{
		"2. two\n5. five\n   1. one":                    `(?s)<li value="2">two.*<li value="5">five.*<li value="1">one`,
		"| a | b |\n|-|-|\n| `int | null` | the size |": `<code>int \| null</code> \| the size`,
		"| a |\n|-|\n| `int \\| null` |":                `<td><code>int \| null</code></td>`,
		"**[`page.tsx`](app/(shop)/page.tsx:3)**":       `<strong><u title="app/\(shop\)/page.tsx:3"><code>page.tsx</code></u></strong>`,
	} {
		if got := Redactor(strings.Clone).Markdown(source); !regexp.MustCompile(want).MatchString(string(got)) {
			t.Errorf("%q gives %s", source, got)
		}
	}
}
