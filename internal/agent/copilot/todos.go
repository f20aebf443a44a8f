package copilot

import (
	"errors"
	"path/filepath"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// parseTodos reads the agent's to-do list after a record that has changed it. The agent keeps the list
// by writing SQL to a database beside the transcript, which holds only the list as it is now.
func parseTodos(record lazyjson.Object, transcript string, b *agent.Builder) {
	if record.Text("type") != "tool.execution_complete" {
		return
	}
	statement, _, _ := strings.Cut(strings.ToLower(record.Object("data").Object("result").Text("detailedContent")), "\n\n")
	if !strings.HasPrefix(statement, "sql: ") || strings.HasPrefix(statement, "sql: select") || !strings.Contains(statement, "todos") {
		return
	}
	if steps, err := readTodos(filepath.Join(filepath.Dir(transcript), "session.db")); err == nil { // a copied transcript has none
		b.Plan(steps)
	}
}

func readTodos(path string) (steps []agent.Step, err error) {
	db, err := sqlite3.OpenFlags(path, sqlite3.OPEN_READONLY)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if err := db.BusyTimeout(time.Second); err != nil {
		return nil, err
	}
	rows, _, err := db.Prepare("SELECT title, iif(status = 'done', 'completed', status) FROM todos ORDER BY rowid")
	if err != nil {
		return nil, err
	}
	for rows.Step() {
		steps = append(steps, agent.Step{Text: agent.Abridged(rows.ColumnText(0)), Status: rows.ColumnText(1)})
	}
	return steps, rows.Close()
}

// checklist reads a plan that is a task list in Markdown.
func checklist(markdown string) []agent.Step {
	var steps []agent.Step
	for line := range strings.Lines(markdown) {
		box, text, _ := strings.Cut(strings.TrimLeft(line, " \t-*"), "] ")
		step := agent.Step{Text: agent.Abridged(strings.TrimSpace(text)), Status: "pending"}
		if strings.EqualFold(box, "[x") {
			step.Status = "completed"
		} else if box != "[ " {
			continue
		}
		steps = append(steps, step)
	}
	return steps
}
