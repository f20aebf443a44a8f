package codex

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// A revert leaves the old rollout as it is and begins a new one for the same
// thread, named rollout-TIME-THREAD_ROLLOUT.jsonl. Its history_base says up to
// which byte of which earlier rollout the history is kept.

// Read implements agent.Reader.
func (h Host) Read(path string, from agent.Cursor, progress agent.ProgressFunc) (agent.Reading, error) {
	reading, err := agent.ReadLines(h.Parse, path, from, progress)
	if err != nil || !reading.Restarted {
		return reading, err
	}
	session := reading.Cursor.Session
	if reverted := h.reverted(path, session.ID); len(reverted) > 0 {
		reading.Facts = slices.Insert(reading.Facts, 0, agent.NewWithdrawal(reverted, session.Started))
	}
	return reading, nil
}

// reverted returns the prompts of a thread's earlier rollouts that the one at path does not keep.
func (h Host) reverted(path, thread string) (prompts []agent.PromptRef) {
	if !strings.Contains(filepath.Base(path), "-"+thread+"_") {
		return nil
	}
	base, kept, err := historyBase(path)
	if err != nil {
		return nil
	}
	sessions := filepath.Dir(filepath.Dir(filepath.Dir(filepath.Dir(path))))
	all := rollouts(agent.Glob(sessions, "*/*/*/rollout-*-"+thread+"*.jsonl*")) // in the order of their times
	for _, earlier := range slices.Backward(all[:max(slices.Index(all, strings.TrimSuffix(path, agent.CompressedSuffix)), 0)]) {
		if strings.HasSuffix(earlier, "-"+base+".jsonl") || strings.HasSuffix(earlier, "_"+base+".jsonl") {
			return append(h.promptsAfter(earlier, kept), prompts...)
		}
		prompts = append(h.promptsAfter(earlier, 0), prompts...)
	}
	return prompts
}

// promptsAfter returns the prompts past an offset. A rollout that cannot be read has none.
func (h Host) promptsAfter(path string, offset int64) (prompts []agent.PromptRef) {
	path = agent.FileOf(h, path)
	var kept agent.Reading
	if offset > 0 {
		kept, _ = agent.ReadLines(h.Parse, path, agent.Cursor{}, func(done, _ int64) bool { return done < offset })
	}
	rest, _ := agent.ReadLines(h.Parse, path, kept.Cursor, nil)
	for _, fact := range rest.Facts {
		if fact.Kind == agent.Prompt {
			prompts = append(prompts, fact.Ref())
		}
	}
	return prompts
}

// historyBase returns, from a rollout's first record, the earlier rollout that it goes on from and how many bytes of that it keeps.
func historyBase(path string) (rollout string, kept int64, err error) {
	parse := func(record lazyjson.Object, _ *agent.Builder) {
		base := record.Object("payload").Object("history_base")
		if end := base.Get("end_byte_offset").Int(); end != nil {
			rollout, kept = base.Text("thread_id"), int64(*end)
		}
	}
	_, err = agent.ReadLines(parse, path, agent.Cursor{}, func(_, _ int64) bool { return false })
	return rollout, kept, err
}
