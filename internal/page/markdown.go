package page

import (
	"bytes"
	"html/template"
	"io"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	table "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer"
	"github.com/yuin/goldmark/v2/renderer/html"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"

	"github.com/stateport/stateport/internal/text/term"
)

var (
	withTables    = sync.OnceValue(func() parser.Parser { return newParser(extension.NewTableParser()) })
	withoutTables = sync.OnceValue(func() parser.Parser { return newParser() })
	// link is a link whose destination looks like a path or an address.
	link = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^!?\[([^\[\]]|\[[^\]]*\])*\]\((<[^>]*[./#][^>]*>|[^\s()]*[./#]([^\s()]|\([^\s()]*\))*)\)`)
	})
)

// newParser leaves out the parsers of raw HTML, autolinks and link definitions, so those stay as they were written.
func newParser(extensions ...parser.Extension) parser.Parser {
	return parser.New(
		parser.WithDefaultParsers(false),
		parser.WithBlockParsers(
			util.Prioritized(parser.NewThematicBreakParser(), 1),
			util.Prioritized(parser.NewListParser(), 2),
			util.Prioritized(parser.NewListItemParser(), 3),
			util.Prioritized(parser.NewCodeBlockParser(), 4),
			util.Prioritized(parser.NewATXHeadingParser(), 5),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 6),
			util.Prioritized(parser.NewBlockquoteParser(), 7),
			util.Prioritized(parser.NewParagraphParser(), 8),
		),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 1),
			util.Prioritized[parser.InlineParser](onlyLinks{parser.NewLinkParser().(closingParser)}, 2),
			util.Prioritized(parser.NewEmphasisParser(parser.WithParseDelimiterFunc(onlyAsterisks)), 3),
		),
		parser.WithExtensions(extensions...),
	)
}

var toHTML = sync.OnceValue(func() html.Renderer {
	return html.New(
		html.WithNodeRenderer(ast.KindText, html.NodeRendererFunc(renderText)),
		html.WithNodeRenderer(ast.KindLink, html.NodeRendererFunc(renderReference)),
		html.WithNodeRenderer(ast.KindImage, html.NodeRendererFunc(renderReference)),
		html.WithExtensions(extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignNone))),
	)
})

// onlyAsterisks takes for emphasis only asterisks at the edge of a word. It leaves
// alone those in src/*.go, count(*) and 2*n*m, and the underscores in __init__.py.
func onlyAsterisks(block text.Reader, minimum int, processor parser.DelimiterProcessor, pc parser.Context) ast.Node {
	line, _ := block.PeekLine()
	rest, before := bytes.TrimLeft(line, "*"), block.PrecedingCharacter()
	after, _ := utf8.DecodeRune(rest)
	opens := unicode.IsSpace(before) && unicode.IsLetter(after)
	closes := !unicode.IsSpace(before) && (len(rest) == 0 || unicode.IsSpace(after)) || unicode.IsLetter(before) && unicode.IsPunct(after)
	isLone := len(line)-len(rest) == 1
	if line[0] == '_' || isLone && !opens && !closes || isNamePart(before) && isNamePart(after) || before == '/' || after == '/' {
		return nil
	}
	return parser.ParseDelimiter(block, minimum, processor, pc)
}

type closingParser interface {
	parser.InlineParser
	parser.CloseBlocker
}

// onlyLinks leaves alone the code that reads as a link, such as handlers[name](event).
type onlyLinks struct{ closingParser }

func (p onlyLinks) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	line, _ := block.PeekLine()
	if before := block.PrecedingCharacter(); line[0] != ']' && (isNamePart(before) || strings.ContainsRune("]).!", before) || !link().Match(line)) {
		return nil
	}
	return p.closingParser.Parse(parent, block, pc)
}

func isNamePart(r rune) bool {
	return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_')
}

// renderText keeps backslashes and entities as they were written, as in C:\Users\dev\.config.
func renderText(w io.Writer, source []byte, node ast.Node, entering bool, _ renderer.Context) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	n := node.(*ast.Text)
	markup := template.HTMLEscapeString(n.Value.Str(source))
	if n.SoftLineBreak() || n.HardLineBreak() {
		markup += "<br>\n"
	}
	_, err := io.WriteString(w, markup)
	return ast.WalkContinue, err
}

// Markdown sets an agent's words as paragraphs, lists, tables and code. Nothing
// in them becomes a link, an image or markup of the writer's own.
func (redact Redactor) Markdown(s string) template.HTML {
	source := []byte(redact.Whole(s))
	var out strings.Builder
	_ = toHTML().Render(&out, source, parse(source)) // writing to memory cannot fail
	// An entity in a link may have stood for a control character.
	return template.HTML(term.Block(out.String()))
}

// parse keeps the number of each item in a list. It reads no tables if a row
// has more cells than its heading, since the cells at its end would be dropped.
func parse(source []byte) (document ast.Node) {
	for _, p := range []func() parser.Parser{withTables, withoutTables} {
		document = p().Parse(source)
		dropsCells := false
		_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // the visitor never fails
			if kind := node.Kind(); entering && (kind == ast.KindListItem || kind == table.KindTableRow) {
				line, _, _ := bytes.Cut(source[node.Pos():], []byte("\n"))
				written := strings.TrimSpace(string(line))
				if kind == table.KindTableRow {
					dropsCells = dropsCells || strings.Count(strings.Trim(written, "|"), "|")-strings.Count(written, `\|`) >= node.ChildCount()
				} else if number := strings.TrimSuffix(written, strings.TrimLeft(written, "0123456789")); number != "" {
					node.SetAttribute("value", text.NewMultiLineValueFromString(number, text.IdentityDecoder))
				}
			}
			return ast.WalkContinue, nil
		})
		if !dropsCells {
			break
		}
	}
	return document
}

// renderReference shows a link or an image as its text. A web address follows
// it, and any other destination, which is nearly always a file that the text names, is its tooltip.
func renderReference(w io.Writer, source []byte, node ast.Node, entering bool, _ renderer.Context) (ast.WalkStatus, error) {
	var destination string
	switch n := node.(type) {
	case *ast.Link:
		destination = n.Destination.Value(source)
	case *ast.Image:
		destination = n.Destination.Value(source)
	}
	markup := "</u>"
	switch {
	case entering:
		markup = `<u title="` + template.HTMLEscapeString(destination) + `">`
	case strings.Contains(destination, "://"):
		markup += " (" + template.HTMLEscapeString(destination) + ")"
	}
	_, err := io.WriteString(w, markup)
	return ast.WalkContinue, err
}
