package hook

import (
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/cache/memo"
	"github.com/stateport/stateport/port"
)

const (
	maxTold = 500
	// echoTime is how far apart a host may run two hooks for one occasion.
	echoTime = 5 * time.Second
	// memoryTime is how long a conversation is remembered after its last call.
	memoryTime = 30 * 24 * time.Hour
)

// memory is what the model of one conversation has been told. Losing it loses no record.
type memory struct {
	// Since is when the model's present context began.
	Since time.Time `json:"since"`
	// Briefed is set while the model has a capsule or an orientation, and Lost when it has had one and lost it.
	Briefed bool `json:"briefed,omitempty"`
	Lost    bool `json:"lost,omitempty"`
	// Heard is when it was last briefed. Marks recorded since are news to it.
	Heard time.Time `json:"heard"`
	// Compactions is how many the transcript showed when it was first read after the briefing.
	Compactions *int `json:"compactions,omitempty"`
	Prompts     int  `json:"prompts,omitempty"`
	// Branch is the one that was checked out at its last prompt.
	Branch string `json:"branch,omitempty"`
	// Given is the briefings that it has had since its last prompt, as [timeline.Event].Told names them.
	Given []string `json:"given,omitempty"`
	// Told holds the keys of the notes that it has had.
	Told []string `json:"told,omitempty"`

	// Last is the time of the last call that was not idle, and LastSum its event's checksum.
	Last    time.Time `json:"last"`
	LastSum uint32    `json:"last_sum"`
	// PromptSum is the last prompt's checksum, while only starts have followed it. Copilot CLI runs
	// the hooks of its start and of its first prompt side by side, so a repeat may not come next.
	PromptSum uint32 `json:"prompt_sum,omitempty"`

	// Noted lists the paths that had a decision or a failure when the store was
	// as at NotedAt, each between line breaks.
	Noted   string    `json:"noted,omitempty"`
	NotedAt time.Time `json:"noted_at"`
	// Subjects names the files that rules and the user's instructions were about at the last prompt. See [recall.IsSubject].
	Subjects string `json:"subjects,omitempty"`
	// NeighbourFiles are those that other running conversations had edited by then.
	NeighbourFiles []string `json:"neighbour_files,omitempty"`
}

// loseContext notes that the model no longer has what it was told.
func (m *memory) loseContext() { m.Since, m.Briefed, m.Lost, m.Told = m.Last, false, true, nil }

func (c *call) memories() (shelf memo.Shelf[memory], key string) {
	// With the store's path in the key, a memory that came through git is never found.
	key = c.e.Store.Dir() + "\n" + c.host.Name() + "\n" + c.event.Session
	return memo.Shelf[memory]{Store: c.e.Store, Area: port.Running, Name: "conversations"}, key
}

func (c *call) loadMemory() (found bool) {
	shelf, key := c.memories()
	c.memory, found = shelf.Load(key)
	return found
}

// remember changes the memory, taking turns with the conversation's other hooks.
// If it cannot be saved the change is not made, so nothing is said again and again.
func (c *call) remember(ctx context.Context, change func(*memory)) (saved bool) {
	shelf, key := c.memories()
	err := shelf.Update(ctx, key, func(m *memory) {
		if m.Since.IsZero() {
			m.Since = c.Now()
			shelf.Expire(m.Since.Add(-memoryTime))
		}
		change(m)
		c.memory = *m
	})
	c.fail(err)
	return err == nil
}

// isEcho reports whether a call just before told of this very event, as when the hook
// is registered both for the user and for the project, or for two hosts that one client obeys.
func (c *call) isEcho(ctx context.Context) (echo bool) {
	sum := crc32.ChecksumIEEE(fmt.Append(nil, c.event.Moment, c.event.Instance, c.event.Text, c.event.Command.Line, c.event.Files))
	now := c.Now()
	// Without an id, a second prompt or command in the same words is another one.
	unique := c.event.Instance != "" || slices.Contains([]agent.Moment{agent.Started, agent.Resumed, agent.LostContext}, c.event.Moment)
	c.previous = c.memory.Last
	c.remember(ctx, func(m *memory) {
		echo = unique && (m.LastSum == sum || m.PromptSum == sum) && now.Sub(m.Last) < echoTime
		m.Last, m.LastSum = now, sum
		if c.event.Moment == agent.Prompted {
			m.PromptSum = sum
		} else if c.event.Moment != agent.Started && c.event.Moment != agent.Resumed {
			m.PromptSum = 0
		}
	})
	return echo
}

// once reports whether the note with that key is new to the model, and remembers that it no longer is.
func (c *call) once(ctx context.Context, key string) (first bool) {
	if c.told(key) {
		return false
	}
	first, saved := c.learn(ctx, key)
	return first && saved
}

// learn is once for a note that tells of the ports or events with those ids, which are then not recalled.
func (c *call) learn(ctx context.Context, key string, ids ...string) (first, saved bool) {
	keys := []string{c.listener() + key}
	for _, id := range ids {
		keys = append(keys, c.listener()+"of "+id)
	}
	saved = c.remember(ctx, func(m *memory) {
		if first = !slices.Contains(m.Told, keys[0]); first {
			m.Told = append(append(m.Told, keys[1:]...), keys[0])
			m.Told = m.Told[max(0, len(m.Told)-maxTold):]
		}
	})
	return first, saved
}

func (c *call) knows(id string) bool { return c.told("of " + id) }

func (c *call) told(key string) bool { return slices.Contains(c.memory.Told, c.listener()+key) }

// listener keeps apart what subagents were told, which the conversation's own model never sees.
func (c *call) listener() string {
	if c.event.Subagent {
		return "subagent: "
	}
	return ""
}

// record makes a write, and notes what it showed.
func (c *call) record(ctx context.Context, write func(context.Context) error) error {
	before := c.e.Store.Changed()
	err := write(ctx)
	c.remember(ctx, func(m *memory) {
		m.Last = c.Now()
		if m.NotedAt.Equal(before) {
			m.NotedAt = c.e.Store.Changed() // a hook records no decision
		}
		// A host may compact a conversation and tell no hook.
		if count := c.conversation.Compactions; count != nil {
			if m.Compactions != nil && *count > *m.Compactions {
				m.loseContext()
			}
			m.Compactions = count
		}
	})
	return err
}
