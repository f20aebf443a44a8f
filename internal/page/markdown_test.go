package page

import (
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
		"&#x202e;":                               `<p>\u202e</p>`,
		"| a |\n| -: |\n| 1 |":                   "<table><thead><tr><th>a</th></tr></thead><tbody><tr><td>1</td></tr></tbody></table>",
	} {
		if got := strings.ReplaceAll(string(redact.Markdown(source)), "\n", ""); got != want {
			t.Errorf("%q gives\n%s\nand not\n%s", source, got, want)
		}
	}
}
