package port

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/stateport/stateport/internal/sys/atomicfile"
	"github.com/stateport/stateport/timeline"
)

// state is state.json. It only saves looking through the ports: what it says is
// checked against the port it names, so it may be stale, damaged or missing.
type state struct {
	SchemaVersion int `json:"schema_version"`
	// Worktrees is keyed by git's name for the worktree, "" for the main one.
	Worktrees map[string]worktreeState `json:"worktrees"`
	// NewestPortID names the port that has the highest UID.
	NewestPortID string `json:"newest_port_id,omitempty"`
	// ActivePortID is where version 1 named its one active port.
	ActivePortID string `json:"active_port_id,omitempty"`
}

type worktreeState struct {
	Active string `json:"active_port_id,omitempty"`
	Latest string `json:"latest_port_id"`
}

func (s *Store) readState() state {
	var st state
	if data, err := readFile(s.path(stateFile), maxSmallFile); err != nil || json.Unmarshal(data, &st) != nil {
		st = state{}
	}
	if st.Worktrees == nil {
		st.Worktrees = map[string]worktreeState{}
		if st.ActivePortID != "" {
			st.Worktrees[""] = worktreeState{Active: st.ActivePortID, Latest: st.ActivePortID}
		}
	}
	return state{SchemaVersion: schemaVersion, Worktrees: st.Worktrees, NewestPortID: st.NewestPortID}
}

// Active returns, without its events, the port that someone started in the
// worktree or else an automatic one that is active there, or nil. If there is
// none and the one that was active cannot be read, the error is a [*Problem].
func (w *Writer) Active(worktree string) (*timeline.Port, error) {
	p, damage := w.LastOpened(worktree)
	if p != nil && !p.Automatic {
		return p, nil
	}
	var err error
	for _, automatic := range []bool{false, true} {
		p, err = w.findActive(func(p *timeline.Port) bool { return !p.Notes && p.Worktree == worktree && p.Automatic == automatic })
		if p != nil {
			w.remember(p)
			return p, nil
		}
	}
	return nil, errors.Join(err, damage)
}

// Head returns a port without its events.
func (w *Writer) Head(portID string) (*timeline.Port, error) {
	_, p, err := w.open(portID)
	return p, err
}

// LastOpened is Active without the search: it looks only at the port that was last
// opened in the worktree, and returns nil if that has been ended or is not known.
func (w *Writer) LastOpened(worktree string) (*timeline.Port, error) {
	id := w.store.readState().Worktrees[worktree].Active
	w.stateIsStale = true
	if id == "" {
		return nil, nil
	}
	_, p, err := w.open(id)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil || p.Status != timeline.Active || p.Notes || p.Worktree != worktree:
		return nil, err
	}
	w.stateIsStale = false
	return p, nil
}

// Notes returns the notes port that is open for writing, without its events, or nil.
func (w *Writer) Notes() (*timeline.Port, error) {
	return w.findActive(func(p *timeline.Port) bool { return p.Notes })
}

func (w *Writer) findActive(wanted func(*timeline.Port) bool) (*timeline.Port, error) {
	ids, err := listPorts(w.store.path(portsDir))
	for _, id := range slices.Backward(ids) {
		if looksPaused(w.path(id)) {
			continue
		}
		if _, p, err := w.open(id); err == nil && p.Status == timeline.Active && wanted(p) {
			return p, nil
		}
	}
	return nil, err
}

// looksPaused reads only the beginning of a port's file, and is false in any doubt.
func looksPaused(path string) bool {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var beginning [1024]byte
	n, _ := file.Read(beginning[:])
	return bytes.HasPrefix(beginning[:n], []byte("{\n  \"")) && bytes.Contains(beginning[:n], []byte("\n  \"status\": \"paused\",\n"))
}

// remember notes a port that was just opened, ended or found.
func (w *Writer) remember(p *timeline.Port) {
	if p.Notes {
		return
	}
	w.changeState(func(st *state) {
		entry := st.Worktrees[p.Worktree]
		switch {
		case p.Status == timeline.Active:
			entry = worktreeState{Active: p.ID, Latest: p.ID}
		case entry.Active == p.ID || entry.Active == "":
			entry = worktreeState{Latest: p.ID}
		}
		st.Worktrees[p.Worktree] = entry
	})
}

// changeState follows the write of a port. That is safe already, so a failure here is no failure of the write.
func (w *Writer) changeState(change func(*state)) {
	if w.store.cameThroughGit(stateFile) {
		return
	}
	st := w.store.readState()
	change(&st)
	data, _ := json.MarshalIndent(st, "", "  ") // strings always encode
	_ = atomicfile.WriteUnsynced(w.store.path(stateFile), w.store.dir, append(data, '\n'))
}
