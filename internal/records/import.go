package records

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/records/importer"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// maxImportedRecords keeps an import within one port.
const maxImportedRecords = 50_000

// Import records another tool's store in a notes port of its own. What an
// earlier import brought is kept up to date with its source, until it is changed here.
func Import(ctx context.Context, e *engine.Engine, from *importer.Store) (engine.Imported, error) {
	if len(from.Items) > maxImportedRecords {
		return engine.Imported{}, fmt.Errorf("%s holds %d records, which is over the limit of %d; import a copy without the finished ones", from.Path, len(from.Items), maxImportedRecords)
	}
	job := &recordImport{Store: from, result: engine.Imported{Unmapped: from.Unmapped}, recordFor: map[string]*timeline.Event{}}
	folder, scope := placeOf(e, from.Root)
	for _, item := range from.Items {
		job.events = append(job.events, job.event(item, folder, scope))
	}
	job.intent = &timeline.Event{Type: timeline.Intent, Text: "Imported from " + from.Tool, Claim: timeline.Confirmed}
	job.closing = &timeline.Event{Type: timeline.Closed, Text: "Import finished.", Claim: timeline.Confirmed}
	err := e.Write(ctx, append([]*timeline.Event{job.intent, job.closing}, job.events...), func(w *port.Writer) error {
		// Reading under the lock keeps two imports at once from both adding everything.
		history, err := e.Read(engine.Everything)
		if err != nil {
			return err
		}
		return job.write(w, history)
	})
	for i, note := range job.result.Unmapped {
		job.result.Unmapped[i] = e.Redact(note)
	}
	return job.result, err
}

// placeOf returns a tool's root as a folder of the project, or "" if it lies elsewhere,
// and a short hash that tells that root from others.
func placeOf(e *engine.Engine, root string) (folder, scope string) {
	if abs, err := filepath.Abs(root); err == nil {
		root = abs
	}
	if resolved, err := filepath.EvalSymlinks(root); err == nil {
		root = resolved
	}
	if inside, err := filepath.Rel(e.Store.Root(), root); err == nil && filepath.IsLocal(inside) {
		folder = filepath.ToSlash(inside)
		root = folder
	}
	sum := sha256.Sum256([]byte(root))
	return folder, fmt.Sprintf("%x", sum[:4])
}

// recordImport is one import of records, under way.
type recordImport struct {
	*importer.Store
	result engine.Imported
	// events has one for each item, as it would be recorded anew.
	events          []*timeline.Event
	intent, closing *timeline.Event
	// recordFor maps an item's key to the event that opens its record here.
	recordFor map[string]*timeline.Event
}

// event returns the event for an item, with the source TOOL:KEY@SCOPE. Nobody knows who wrote it, so its claim is unknown.
func (job *recordImport) event(item importer.Item, folder, scope string) *timeline.Event {
	fields := item.Fields
	fields.Text, fields.Why, fields.Files = "", "", nil
	event := &timeline.Event{
		Type: item.Type, Text: item.Text, Why: item.Why, Fields: &fields, Claim: timeline.UnknownClaim,
		Source: fmt.Sprintf("%s:%s@%s", strings.ToLower(job.Tool), item.Key, scope),
	}
	for _, file := range item.Files {
		event.Files = append(event.Files, path.Join(folder, file))
	}
	for _, text := range event.Texts() {
		if len(*text) > engine.MaxText {
			job.report("a text of %q was cut to 64 KiB", prose.Clip(item.Text, 60))
			*text = prose.Clip(*text, engine.MaxText)
		}
	}
	return event
}

func (job *recordImport) report(format string, args ...any) {
	job.result.Unmapped = append(job.result.Unmapped, fmt.Sprintf(format, args...))
}

// write makes no port unless there is something to put in it.
func (job *recordImport) write(w *port.Writer, history *timeline.History) error {
	fresh, state := job.match(history), history.Fold(timeline.View{})
	if len(fresh) == 0 {
		if updates, kept := job.updates(state); len(updates) == 0 {
			job.reportKept(kept)
			return nil
		}
	}
	p := &timeline.Port{
		Title: job.intent.Text, Status: timeline.Active, Notes: true,
		CreatedAt: job.intent.CreatedAt, Events: []*timeline.Event{job.intent},
	}
	if err := w.Create(p); err != nil {
		return err
	}
	if err := w.Append(p.ID, port.Addition{Events: fresh, Link: func(i int) { *fresh[i].Fields = job.linked(*fresh[i].Fields) }}); err != nil {
		return err
	}
	updates, kept := job.updates(state)
	job.reportKept(kept)
	job.result.PortIDs, job.result.Added, job.result.Updated = []string{p.ID}, len(fresh), len(updates)
	return w.Append(p.ID, port.Addition{Events: append(updates, job.closing), End: true})
}

// match finds the record of each item, and returns the events of those that have
// none. A record imported from another folder, as before a move, matches only if its text is the same too.
func (job *recordImport) match(history *timeline.History) (fresh []*timeline.Event) {
	anywhere := func(e *timeline.Event) string {
		key, _, _ := strings.Cut(e.Source, "@")
		return key + "\n" + e.Text
	}
	known := map[string]*timeline.Event{}
	for _, e := range slices.Backward(history.Events()) {
		if e.Source != "" && e.Type.IsRecord() {
			known[e.Source], known[anywhere(e)] = e, e
		}
	}
	for i, event := range job.events {
		record := cmp.Or(known[event.Source], known[anywhere(event)], event)
		job.recordFor[job.Items[i].Key] = record
		if record == event {
			fresh = append(fresh, event)
		}
	}
	return fresh
}

// linked replaces the keys that fields refer to with the UIDs of their records.
func (job *recordImport) linked(fields timeline.Fields) timeline.Fields {
	if fields.Goal != "" {
		fields.Goal = job.recordFor[fields.Goal].UID
	}
	fields.After = slices.Clone(fields.After)
	for i, key := range fields.After {
		fields.After[i] = job.recordFor[key].UID
	}
	return fields
}

// updates returns what brings earlier imports up to date, and counts the records
// that differ from their source and have been changed here.
func (job *recordImport) updates(state *timeline.State) (updates []*timeline.Event, kept int) {
	for i, event := range job.events {
		record := state.Record(job.recordFor[job.Items[i].Key].UID)
		if record == nil || record.Event.Source != event.Source {
			continue
		}
		wanted := job.linked(*event.Fields)
		wanted.Text, wanted.Why, wanted.Files = event.Text, event.Why, event.Files
		revision, values := record.Revise(wanted)
		switch {
		case revision == nil:
		case slices.ContainsFunc(record.Updates, func(e *timeline.Event) bool { return e.Source != event.Source }):
			kept++
		default:
			updates = append(updates, &timeline.Event{
				Type: timeline.Update, Update: revision, Fields: values, UID: record.Last().UID,
				Text:  fmt.Sprintf("%s %s: %s changed in %s", record.Event.Type, record.Event.ID, strings.Join(revision.Changed, ", "), job.Tool),
				Claim: event.Claim, Source: event.Source, Author: event.Author, CreatedAt: event.CreatedAt,
			})
		}
	}
	return updates, kept
}

func (job *recordImport) reportKept(records int) {
	if records > 0 {
		job.report("%s changed here since the last import, and not overwritten", prose.Count(records, "record"))
	}
}
