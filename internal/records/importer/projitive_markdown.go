package importer

import (
	"errors"
	"fmt"
	"strings"
)

// projitiveMarkdown reads version 1: the text of tasks.md, and roadmap.md beside it.
func (s *Store) projitiveMarkdown(text string) (store projitiveStore, err error) {
	lines, err := parseMarkdown(text)
	if err != nil {
		return store, err
	}
	store.Tasks = s.projitiveTasks(lines)
	if lines, err = parseMarkdown(s.beside("roadmap.md")); err != nil {
		return store, fmt.Errorf("roadmap.md: %w", err)
	}
	store.Milestones = projitiveMilestones(lines)
	if store.Tasks == nil && store.Milestones == nil && !strings.Contains(fold(text), "projitivetasksstart") {
		return store, errors.New(`no Projitive tasks were found; in tasks.md each starts with a line like "## TASK-0001 | TODO | Title"`)
	}
	return store, nil
}

// projitiveTasks reads headings such as "TASK-0001 | TODO | Title", each with
// its fields as bullets.
func (s *Store) projitiveTasks(lines []line) []projitiveTask {
	var tasks []projitiveTask
	var task *projitiveTask
	var open *list // the list that deeper bullets add to
	openIndent := 0
	for _, l := range lines {
		name, value := l.field()
		switch {
		case l.heading > 0 || strings.HasPrefix(l.text, "<!--"):
			task, open = nil, nil
			parts := strings.SplitN(l.text, "|", 3)
			if !strings.HasPrefix(fold(l.text), "task") || !strings.ContainsAny(parts[0], "0123456789") {
				continue
			}
			if len(parts) < 3 {
				s.report("the heading %q is not ID | STATUS | Title, so that task was left out", l.text)
				continue
			}
			tasks = append(tasks, projitiveTask{ID: scalar(strings.TrimSpace(parts[0])), Status: scalar(parts[1]), Title: scalar(parts[2])})
			task = &tasks[len(tasks)-1]
		case task == nil && !l.isBullet && strings.Contains(fold(l.text), "task") && strings.Count(l.text, "|") == 2:
			s.report("the line %q is not a heading, so that task was left out", l.text)
		case task == nil:
		case open != nil && l.isBullet && l.indent > openIndent:
			open.add(l.text)
		case !l.isBullet || name == "":
			task.Summary = scalar(strings.TrimSpace(string(task.Summary) + "\n" + l.text))
		default:
			open, openIndent = task.list(name), l.indent
			if open != nil {
				open.add(strings.Split(value, ",")...)
			} else if !task.set(name, value) {
				s.report("the field %q of %s was left out", name, task.ID)
			}
		}
	}
	return tasks
}

func (t *projitiveTask) list(name string) *list {
	return map[string]*list{
		"links": &t.Links, "roadmaprefs": &t.RoadmapRefs, "acceptancecriteria": &t.AcceptanceCriteria, "dependencies": &t.Dependencies,
	}[name]
}

// set gives a field its value, and reports whether the name is known. The fields
// under subState and blocker have names of their own, so nesting does not matter.
func (t *projitiveTask) set(name, value string) bool {
	field, known := map[string]*scalar{
		"owner": &t.Owner, "summary": &t.Summary, "updatedat": nil, "substate": nil, "blocker": &t.Blocker.Description,
		"phase": &t.SubState.Phase, "confidence": &t.SubState.Confidence, "estimatedcompletion": &t.SubState.EstimatedCompletion,
		"type": &t.Blocker.Type, "description": &t.Blocker.Description, "blockingentity": &t.Blocker.BlockingEntity,
		"unblockcondition": &t.Blocker.UnblockCondition, "escalationpath": &t.Blocker.EscalationPath,
	}[name]
	if field != nil {
		*field = scalar(value)
	}
	return known
}

// projitiveMilestones reads bullets such as "[ ] ROADMAP-0001: Title (time: 2026-Q1)".
func projitiveMilestones(lines []line) []projitiveMilestone {
	var milestones []projitiveMilestone
	for _, l := range lines {
		id, title, found := strings.Cut(l.text, ":")
		if !found || !strings.HasPrefix(fold(id), "roadmap") || !strings.ContainsAny(id, "0123456789") {
			continue
		}
		m := projitiveMilestone{ID: scalar(strings.Trim(id, "* ")), Title: scalar(title)}
		if open := strings.LastIndex(title, "("); open >= 0 {
			if name, value := (line{text: strings.TrimSuffix(title[open+1:], ")")}).field(); name == "time" {
				m.Title, m.Time = scalar(title[:open]), scalar(value)
			}
		}
		if l.ticked {
			m.Status = "done"
		}
		milestones = append(milestones, m)
	}
	return milestones
}
