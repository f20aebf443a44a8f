package replay

import (
	"iter"

	"github.com/stateport/stateport/internal/page"
	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/timeline"
)

const (
	// blocksInChunk is how many blocks the browser lays out at a time.
	blocksInChunk = 100
	// mostFolded bounds the steps in one fold, all of which are laid out when it opens.
	mostFolded = 200
)

// conversation arranges a port's events for reading.
type conversation struct {
	Input
	code    []codeState
	turns   []turn
	work    []*work
	changes []change
	diffs   *diffs
	// handovers is keyed by the index of an event, and children by the id of the event that they continue from.
	handovers map[int]string
	children  map[string][]relative
}

// chunk is some blocks of one day. Only the day's first has a Day.
type chunk struct {
	Day    string
	Blocks []block
}

// IsFull says that the chunk is worth laying out only when it comes into view.
func (c chunk) IsFull() bool { return len(c.Blocks) >= blocksInChunk }

// block is one event, or with a Fold a run of steps.
type block struct {
	// Rows are made as the template asks for them, so a long port's are never all in memory.
	Rows iter.Seq[*row]
	Fold *fold
	// Between and the sentence in Handover stand before the block. The others stand after it.
	Between  *outcome
	Handover string
	Briefing *briefing
	Outcome  *outcome
	Children []relative
}

// fold sums up a run of steps.
type fold struct {
	Summary string
	Failed  int
}

// outcome is a change to the code under a heading, with the names of any files that its diff lacks.
type outcome struct {
	placedDiff
	Heading, Edited string
	Undone          bool
}

// outcomes returns what each turn did, by the index of its last event.
func (c *conversation) outcomes() map[int]*outcome {
	outcomes := map[int]*outcome{}
	for _, w := range c.work {
		o := &outcome{placedDiff: c.diffs.place(change{Step: w.step, in: w}), Heading: "This turn's diff", Undone: c.History.UndoneBy(c.Port.Events[w.first]) != nil}
		lacking := w.unseen
		if o.Diff == nil {
			lacking = w.edited
		}
		if o.Edited = c.Redact.Name(page.Names(lacking)); o.Diff != nil || o.Edited != "" {
			outcomes[w.last] = o
		}
	}
	return outcomes
}

// between returns what had changed by the time of a prompt, or of a port's automatic start or end, or else nil.
func (c *conversation) between(i int) *outcome {
	if e := c.Port.Events[i]; e.Type != timeline.Prompt && e.Type != timeline.Notice && (i > 0 || c.turns == nil) && !c.isClosing(i) {
		return nil
	}
	o := &outcome{placedDiff: c.diffs.place(c.changes[i]), Heading: "Changed outside the conversation"}
	if c.code[i].catchesUp {
		o.Heading = "Changed at the end of the last turn, or since"
	}
	if o.Diff == nil {
		return nil
	}
	return o
}

func (c *conversation) chunks() (chunks []chunk) {
	events := c.Port.Events
	outcomes := c.outcomes() // placed first, so that an event with its turn's diff only points to that
	folded := c.folded()
	for from := 0; from < len(events); {
		to := from + 1
		for to < min(len(events), from+mostFolded) && folded[from] && folded[to] && !c.isBreak(to) && outcomes[to-1] == nil {
			to++
		}
		b := block{Between: c.between(from), Rows: c.rows(from, to), Briefing: c.briefing(events[from]), Outcome: outcomes[to-1], Children: c.children[events[to-1].EventID]}
		if folded[from] {
			b.Fold = newFold(events[from:to])
		}
		if before := c.handovers[from]; before != "" {
			b.Handover = before + " hands over to " + c.Redact.Author(events[from].Author)
		}
		if from == 0 || c.day(from) != c.day(from-1) {
			chunks = append(chunks, chunk{Day: c.day(from)})
		} else if chunks[len(chunks)-1].IsFull() {
			chunks = append(chunks, chunk{})
		}
		last := &chunks[len(chunks)-1]
		last.Blocks = append(last.Blocks, b)
		from = to
	}
	return chunks
}

// folded says of each event whether it is folded away. The agent's last words in a turn never are.
func (c *conversation) folded() []bool {
	folded := make([]bool, len(c.Port.Events))
	for _, t := range c.turns {
		for i := t.prompt; i <= t.last; i++ {
			folded[i] = isStep(c.Port.Events[i]) && i != t.lastWords
		}
	}
	return folded
}

// isBreak reports whether something stands between an event and the one before it.
func (c *conversation) isBreak(i int) bool {
	return c.handovers[i] != "" || c.children[c.Port.Events[i-1].EventID] != nil || c.day(i) != c.day(i-1)
}

func (c *conversation) day(i int) string {
	return c.Port.Events[i].CreatedAt.In(c.Zone).Format("Monday 2 January 2006")
}

func (c *conversation) rows(from, to int) iter.Seq[*row] {
	return func(yield func(*row) bool) {
		for i := from; i < to; i++ {
			if !yield(c.row(i)) {
				return
			}
		}
	}
}

func newFold(steps []*timeline.Event) *fold {
	var commands, edits, plans, remarks, failures int
	for _, e := range steps {
		switch {
		case e.Command != nil:
			commands++
		case e.Type == timeline.Edit:
			edits++
		case e.Type == timeline.Plan:
			plans++
		default:
			remarks++
		}
		if failed(e) {
			failures++
		}
	}
	summary := layout.Join(", ", layout.Counted(commands, "command"), layout.Counted(edits, "edit"), layout.Counted(plans, "plan"), layout.Counted(remarks, "remark"))
	return &fold{Summary: summary, Failed: failures}
}
