package importer

import (
	"cmp"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/timeline"
)

// projitiveStore is the JSON of Projitive 2, which the Markdown of version 1 is
// read into as well.
type projitiveStore struct {
	Schema     scalar               `json:"schema"`
	Tasks      []projitiveTask      `json:"tasks"`
	Milestones []projitiveMilestone `json:"roadmaps"`
}

type projitiveMilestone struct {
	ID, Title, Status, Time scalar
}

type projitiveTask struct {
	ID, Title, Status, Owner, Summary                    scalar
	Links, RoadmapRefs, AcceptanceCriteria, Dependencies list
	SubState                                             struct{ Phase, Confidence, EstimatedCompletion scalar }
	Blocker                                              struct {
		Type, Description, BlockingEntity, UnblockCondition, EscalationPath scalar
	}
}

// readProjitive starts from the marker file or from tasks.md. In version 2 the
// marker is the truth and the Markdown a view of it; in version 1 it is empty.
func readProjitive(s *Store, text string) error {
	tasks := text
	if filepath.Base(s.Path) == ".projitive" {
		tasks = s.beside("tasks.md")
	} else if !isJSON(text) {
		text = s.beside(".projitive")
	}
	read, source := s.projitiveMarkdown, tasks
	if strings.TrimSpace(text) != "" {
		read, source = s.projitiveJSON, text
	}
	store, err := read(source)
	if err != nil {
		return err
	}
	slices.SortStableFunc(store.Milestones, func(a, b projitiveMilestone) int { return cmp.Compare(a.ID, b.ID) })
	slices.SortStableFunc(store.Tasks, func(a, b projitiveTask) int { return cmp.Compare(a.ID, b.ID) })
	for _, m := range store.Milestones {
		f := timeline.Fields{Text: m.Title.String(), Status: s.status(m.Status.String(), m.Title.String()), Tags: idTag(m.ID)}
		f.Due, f.Why = when(m.Time)
		s.add(timeline.Goal, cmp.Or(m.ID, m.Title).String(), f)
	}
	for _, t := range store.Tasks {
		s.add(timeline.Task, cmp.Or(t.ID, t.Title).String(), s.projitiveFields(t))
	}
	for _, folder := range []string{"designs", "reports", "hooks"} {
		if found, _ := filepath.Glob(filepath.Join(filepath.Dir(s.Path), folder, "*")); found != nil {
			s.report("the documents in %s/ were not copied", folder)
		}
	}
	return nil
}

func isJSON(text string) bool { return strings.Contains(text, `"projitive-json-store"`) }

func (s *Store) projitiveJSON(text string) (store projitiveStore, err error) {
	if err := decode(text, &store); err != nil {
		return store, err
	}
	if store.Schema != "projitive-json-store" {
		return store, errors.New(`this is not Projitive's store, whose "schema" is "projitive-json-store"`)
	}
	var lists struct{ Tasks, Roadmaps []object }
	_ = decode(text, &lists) // it has been decoded once already
	s.reportUnknownKeys("of tasks", `id title status owner summary updatedAt links roadmapRefs
		acceptanceCriteria dependencies recordVersion subState blocker`, lists.Tasks...)
	s.reportUnknownKeys("of milestones", "id title status time updatedAt recordVersion", lists.Roadmaps...)
	return store, nil
}

func (s *Store) projitiveFields(t projitiveTask) timeline.Fields {
	f := timeline.Fields{
		Text: cmp.Or(t.Title, t.ID).String(), Owner: t.Owner.String(), Tags: idTag(t.ID),
		Phase: strings.ToLower(t.SubState.Phase.String()),
	}
	f.Status = s.status(t.Status.String(), f.Text)
	for _, id := range t.Dependencies {
		f.After = append(f.After, key(timeline.Task, id))
	}
	if len(t.RoadmapRefs) > 0 { // a task has one goal, so the others become tags
		f.Goal = key(timeline.Goal, t.RoadmapRefs[0])
		for _, id := range t.RoadmapRefs[1:] {
			f.Tags = append(f.Tags, strings.ToLower(id))
		}
	}
	if spelled := t.SubState.Confidence.String(); spelled != "" {
		if n, err := strconv.ParseFloat(strings.Replace(spelled, ",", ".", 1), 64); err == nil && n >= 0 && n <= 1 {
			f.Confidence = &n
		} else {
			s.report("the confidence of %q, %s, is not from 0 to 1 and was left out", f.Text, spelled)
		}
	}
	// Projitive keeps a blocker after it is lifted.
	var escalation, planned string
	b := t.Blocker
	if f.Status == timeline.Blocked {
		f.Reason, f.Blocker = cmp.Or(b.Description, t.Summary).String(), blockerKind(b.Type)
		f.WaitsOn, f.Until = b.BlockingEntity.String(), b.UnblockCondition.String()
		escalation = labelled("Escalation", b.EscalationPath.String())
	}
	var addresses []string
	for _, link := range t.Links {
		if file := path.Clean(strings.ReplaceAll(link, `\`, "/")); filepath.IsLocal(file) && !strings.Contains(file, ":") {
			f.Files = append(f.Files, file)
		} else {
			addresses = append(addresses, link)
		}
	}
	f.Due, planned = when(t.SubState.EstimatedCompletion)
	f.Why = layout.Join("\n\n", t.Summary.String(), labelled("Accepted when", t.AcceptanceCriteria...), planned, escalation, labelled("Links", addresses...))
	return f
}

// blockerKind shortens "external_dependency" to "external".
func blockerKind(spelled scalar) string {
	return strings.TrimSuffix(fold(spelled.String()), "dependency")
}

// when gives a time as a due date or, if it names none, as a remark.
func when(spelled scalar) (due, remark string) {
	if due = date(spelled.String()); due != "" {
		return due, ""
	}
	return "", labelled("Planned for", spelled.String())
}

// idTag keeps an id searchable, since commits and documents name it.
func idTag(id scalar) []string {
	return asTags(strings.ToLower(id.String()))
}
