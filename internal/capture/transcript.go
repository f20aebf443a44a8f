package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/sys/parallel"
	"github.com/stateport/stateport/timeline"
)

const (
	// One reading of a transcript keeps its first facts and its newest, up to these bounds.
	firstFacts   = 100
	maxFacts     = 10_000
	maxFactBytes = 8 << 20
	maxOutputs   = 100
	// batchSize is how much of a transcript is read before those bounds are applied.
	batchSize = 4 << 20
)

// transcriptReader reads what conversations have gained.
type transcriptReader struct {
	*recorder
	// recorded returns those sources of the events that the store holds already.
	recorded func([]*timeline.Event) map[string]bool
	// progress, if set, is told how far into a file the reading is.
	progress func(done, size int64)
	// ahead, if set, gives the conversation's own transcript, read from its start.
	ahead func() fileReading
}

func (r *recorder) transcriptReader() transcriptReader {
	return transcriptReader{recorder: r, recorded: r.sourcesAmong}
}

// sourcesAmong returns a set that has those sources of the events which the store holds.
func (r *recorder) sourcesAmong(events []*timeline.Event) map[string]bool {
	var scope engine.Scope
	for _, event := range events {
		scope.Events = append(scope.Events, event.Source)
	}
	history, err := r.Read(scope)
	if err != nil {
		return nil // without a store nothing is recorded
	}
	held := map[string]bool{}
	for _, event := range history.Events() {
		held[event.Source] = event.Source != ""
	}
	return held
}

// read fills in a reading from its session's transcript and those of its subagents.
func (r transcriptReader) read(ctx context.Context, host agent.Host, read *reading, how extent) error {
	file, err := r.readFile(ctx, host, read, read.from.Transcript, read.from.Offset)
	if err != nil {
		return err
	}
	if isAnother(read, file) {
		return fmt.Errorf("%s now holds another conversation: %w", read.from.Transcript, fs.ErrNotExist)
	}
	if _, erases := host.(agent.Eraser); erases && read.lostCursor {
		if file, err = r.withErasures(ctx, host, read, file); err != nil {
			return err
		}
	}
	read.about, read.offset, read.subagents = file.Cursor.Session, file.Cursor.Offset, maps.Clone(read.from.Subagents)
	read.about.Compactions += read.about.Restarts // either way the model has lost what it was told
	read.from.Branch = r.Redact(read.about.Branch)
	read.rereads = file.Restarted && read.offset == 0
	converter := r.converter(host, read.about.Dir)
	read.settled, _ = r.unrecorded(read, converter, append(read.passed, file.Facts...), file.Restarted)
	if at := slices.IndexFunc(file.Tail, isCutOff); at >= 0 {
		end := file.Tail[at]
		read.lastWords = converter.events(agent.Fact{Kind: agent.Progress, Key: end.Key, At: end.At, Text: end.Text})
		end.Text = ""
		read.cutOff = converter.events(end)[0]
	}
	read.tail, read.recordedTail = r.unrecorded(read, converter, how.take(file.Tail), file.Restarted)

	own := len(read.settled)
	for _, path := range agent.Subagents(host, read.from.Transcript, read.about) {
		name := filepath.Base(path)
		if info, err := os.Stat(path); err == nil && info.Size() == read.subagents[name] {
			continue
		}
		file, err := r.readFile(ctx, host, read, path, read.subagents[name])
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		if read.subagents == nil {
			read.subagents = map[string]int64{}
		}
		read.subagents[name] = file.Cursor.Offset
		events, _ := r.unrecorded(read, converter, file.Facts, file.Restarted)
		read.settled = append(read.settled, events...)
	}
	if len(read.settled) > own {
		slices.SortStableFunc(read.settled, func(a, b *timeline.Event) int { return a.CreatedAt.Compare(b.CreatedAt) })
	}
	return nil
}

// isAnother reports whether a file that had to be read anew is no longer the session's. A
// host may give a copied conversation a new id in its hooks and its file's name, and not in the records.
func isAnother(read *reading, file agent.Reading) bool {
	_, rebuilt := read.rebuilt[read.from.Transcript]
	id := file.Cursor.Session.ID
	return (file.Restarted || rebuilt) && read.from.Offset > 0 &&
		id != "" && id != read.from.ID && !strings.Contains(filepath.Base(read.from.Transcript), read.from.ID)
}

// unrecorded returns the facts' events. Of a file that was read from its start, it sets aside those that the store holds.
func (r transcriptReader) unrecorded(read *reading, c converter, facts []agent.Fact, fromStart bool) (events, held []*timeline.Event) {
	converted := make([][]*timeline.Event, len(facts))
	parallel.Each(len(facts), func(i int) { converted[i] = c.events(facts[i]) }) // redacting and judging are half of an import's work
	for i, fact := range facts {
		if fact.Kind == agent.Notice {
			fact.Text = c.trim(userWords(fact.Text), promptSize)
			read.notices = append(read.notices, fact.Text)
			if fact.Withdrawn == nil && len(read.from.Ahead) == 0 {
				continue // no hook's prompt is in doubt
			}
		}
		if fact.Kind == agent.Withdrawal || fact.Kind == agent.Return || fact.Kind == agent.Notice {
			r.noteWithdrawal(read, converted[i][0], fact)
		}
		events = append(events, converted[i]...)
	}
	if !fromStart || events == nil {
		return events, nil
	}
	recorded, witnessed := r.recorded(events), r.witnessed(read.from)
	events = slices.DeleteFunc(events, func(event *timeline.Event) bool {
		isHeld := recorded[event.Source]
		if key := contentKey(event); !isHeld {
			witnessed[key]--
			isHeld = witnessed[key] >= 0
		}
		if isHeld {
			held = append(held, event)
		}
		return isHeld
	})
	return events, held
}

// witnessed counts, by content key, the events of a session that only hooks
// recorded, and that its transcript has since repeated. They have no Source to
// be known by when it is read again, as the rollout before a Codex revert is.
func (r transcriptReader) witnessed(session timeline.Session) map[string]int {
	counts := map[string]int{}
	if session.Offset == 0 {
		return counts
	}
	history, err := r.eventsOf(session.ID)
	if err != nil {
		return counts // the write is about to say so
	}
	for _, event := range history.Events() {
		if event.Source == "" && event.Author == session.Host && event.Conversation == session.ID {
			counts[contentKey(event)]++
		}
	}
	for _, key := range session.Ahead {
		counts[key]--
	}
	return counts
}

// readFile reads on from an offset.
func (r transcriptReader) readFile(ctx context.Context, host agent.Host, read *reading, path string, offset int64) (agent.Reading, error) {
	var file fileReading
	if r.ahead != nil && offset == 0 && path == read.from.Transcript {
		file = r.ahead()
	} else if file.Cursor, file.err = r.cursorAt(ctx, host, read, path, offset); file.err == nil {
		file = readInBatches(ctx, host, path, file.Cursor, r.progress)
	}
	all := file.Reading
	read.leftOut += file.leftOut
	r.dropLeftOut(read.from, &all)
	if _, rebuilt := read.rebuilt[path]; all.Restarted {
		all.Cursor = r.forgotten(host).from(all.Cursor)
	} else if rebuilt {
		// A hook can record a reply before the transcript has it.
		all.Cursor.Turn = r.forgotten(host).fromTurn(all.Cursor.Turn)
	}
	read.cursors[path], read.facts = all.Cursor, read.facts+len(all.Facts)+len(all.Tail)
	return all, file.err
}

// fileReading is what was read of one file, and how many facts were past the bounds.
type fileReading struct {
	agent.Reading
	leftOut int
	err     error
}

// readInBatches keeps memory from growing with the file. progress may be nil.
func readInBatches(ctx context.Context, host agent.Host, path string, from agent.Cursor, progress func(done, size int64)) (all fileReading) {
	all.Cursor = from
	compressed := strings.HasSuffix(agent.FileOf(host, path), agent.CompressedSuffix)
	for more := true; more; {
		start := all.Cursor.Offset
		more = false
		part, err := agent.Read(host, path, all.Cursor, func(done, size int64) bool {
			if progress != nil {
				progress(done, size)
			}
			start = min(start, done) // the file may have been written afresh
			more = done-start > batchSize
			if compressed { // each batch unpacks all that came before it
				more = more && done > 2*start
			}
			return !more
		})
		if all.err = cmp.Or(err, ctx.Err()); all.err != nil {
			break
		}
		count := len(all.Facts) + len(part.Facts)
		all.Facts = withinBounds(append(all.Facts, part.Facts...))
		all.Tail, all.Cursor, all.Restarted = part.Tail, part.Cursor, all.Restarted || part.Restarted
		all.leftOut += count - len(all.Facts)
	}
	return all
}

// withinBounds drops outputs, and then facts, from the middle. Redacting them all would take longer than the reading.
func withinBounds(facts []agent.Fact) []agent.Fact {
	bytes, outputs := 0, 0
	for i := len(facts) - 1; i >= firstFacts; i-- {
		fact := &facts[i]
		if fact.Command.Output != "" {
			outputs++
			if outputs > maxOutputs {
				fact.Command.Output = agent.Omitted
			}
		}
		bytes += len(fact.Text) + len(fact.Command.Line) + len(fact.Command.Output)
		for _, step := range fact.Steps {
			bytes += len(step.Text)
		}
		if bytes > maxFactBytes || len(facts)-i > maxFacts-firstFacts {
			return slices.Delete(facts, firstFacts, i+1)
		}
	}
	return facts
}

func userHome() string {
	home, _ := os.UserHomeDir() // without one, no path below it is in the project
	return home
}
