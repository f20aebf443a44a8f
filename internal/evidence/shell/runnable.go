package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Runnable returns a line as it must follow "stateport run --", which is also the
// text that run records: its words in canonical quoting, or if it needs a shell,
// the whole line given to sh -c.
func Runnable(line string) string {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err == nil && len(file.Stmts) == 1 {
		stmt := file.Stmts[0]
		if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && call.Assigns == nil && stmt.Redirs == nil && !stmt.Negated && !stmt.Background {
			if words := readWords(call.Args); allLiteral(words) {
				return join(words)
			}
		}
	}
	return Quote([]string{"sh", "-c", line})
}
