package importer

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/stateport/stateport/timeline"
)

// driftState is claude-state-drift's state.json.
type driftState struct {
	Objective    scalar             `json:"objective"`
	Version      scalar             `json:"version"`
	Focus        scalar             `json:"current_focus"`
	Deliverables []driftDeliverable `json:"deliverables"`
	Blocked      []driftDeliverable `json:"blocked"`
	Questions    []struct {
		Text       scalar `json:"q"`
		ResolvedAt scalar `json:"resolved_at"`
		Resolution scalar `json:"resolution"`
	} `json:"open_questions"`
}

type driftDeliverable struct {
	ID             scalar `json:"id"`
	Title          scalar `json:"title"`
	Status         scalar `json:"status"`
	Version        scalar `json:"version"`
	DeferredReason scalar `json:"deferred_reason"`
	BlockedOn      scalar `json:"blocked_on"`
}

func (d driftDeliverable) name() string { return cmp.Or(d.ID, d.Title).String() }

func readDrift(s *Store, text string) error {
	var top object
	if err := decode(text, &top); err != nil {
		return err
	}
	var state driftState
	err := decode(text, &state)
	if state.Objective == "" || state.Focus == "" && state.Deliverables == nil {
		return fmt.Errorf(`this is not claude-state-drift's file, which has "objective" and "current_focus"; its keys are: %s`,
			strings.Join(top.keys(), ", "))
	}
	if err != nil {
		return err
	}

	const objective = "objective"
	goal := key(timeline.Goal, objective)
	s.add(timeline.Goal, objective, timeline.Fields{Text: string(state.Objective), Tags: asTags(state.Version.String())})
	for _, d := range s.driftDeliverables(state) {
		s.addDeliverable(d, goal)
	}
	handoff := withoutFrontMatter(s.beside("handoffs/latest.md"))
	if focus := state.Focus.String(); focus != "" || handoff != "" {
		s.add(timeline.Task, "current focus", timeline.Fields{
			Text: cmp.Or(focus, "Continue from the last hand-off"), Why: handoff,
			Status: timeline.InProgress, Goal: goal, Tags: []string{"focus"},
		})
	}
	for _, q := range state.Questions {
		f := timeline.Fields{Text: q.Text.String(), Answer: q.Resolution.String()}
		if q.ResolvedAt.String() != "" {
			f.Status = timeline.Done
		}
		s.add(timeline.Question, f.Text, f)
	}
	s.reportDriftLeftovers(text, top)
	return nil
}

// driftDeliverables gathers deliverables from the three places that hold them: the archive,
// the state, and the state's list of blockers.
func (s *Store) driftDeliverables(state driftState) []driftDeliverable {
	live := map[string]int{}
	all := state.Deliverables
	for i, d := range all {
		live[d.name()] = i
	}
	for _, d := range state.Blocked {
		d.Status = "blocked"
		if i, ok := live[d.name()]; !ok {
			all = append(all, d)
		} else if !strings.EqualFold(string(all[i].Status), "done") {
			all[i].Status, all[i].BlockedOn = d.Status, cmp.Or(all[i].BlockedOn, d.BlockedOn)
		}
	}
	var archived []driftDeliverable
	for i, line := range strings.Split(s.beside("state-archive.jsonl"), "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		var d driftDeliverable
		if decode(line, &d) != nil {
			s.report("line %d of state-archive.jsonl is not a deliverable", i+1)
		} else if _, ok := live[d.name()]; !ok {
			archived = append(archived, d)
		}
	}
	return append(archived, all...)
}

func (s *Store) addDeliverable(d driftDeliverable, goal string) {
	f := timeline.Fields{Text: cmp.Or(d.Title, d.ID).String(), Goal: goal, Tags: asTags(d.Version.String())}
	switch f.Status = s.status(d.Status.String(), f.Text); f.Status {
	case timeline.Blocked:
		f.Reason = d.BlockedOn.String()
	case timeline.Deferred:
		f.Reason = d.DeferredReason.String()
	}
	s.add(timeline.Task, d.name(), f)
}

func (s *Store) reportDriftLeftovers(text string, top object) {
	s.reportUnknownKeys("at the top", `schema_version objective objective_set_at version current_focus
		deliverables blocked open_questions last_updated`, top)
	var lists struct {
		Deliverables, Blocked []object
		Questions             []object `json:"open_questions"`
	}
	_ = decode(text, &lists) // it has been decoded once already
	s.reportUnknownKeys("of deliverables", `id title status version status_changed_at started_at completed_at
		deferred_reason blocked_on since`, append(lists.Deliverables, lists.Blocked...)...)
	s.reportUnknownKeys("of questions", "q asked_at resolved_at resolution", lists.Questions...)
	if s.beside("state-history.jsonl") != "" {
		s.report("the past transitions in state-history.jsonl were left out")
	}
	if s.beside("hooks-config.json") != "" {
		s.report("the settings in hooks-config.json were left out")
	}
}

func withoutFrontMatter(text string) string {
	if rest, ok := strings.CutPrefix(text, "---\n"); ok {
		if _, body, ok := strings.Cut(rest, "\n---"); ok {
			text = body
		}
	}
	return strings.TrimSpace(text)
}
