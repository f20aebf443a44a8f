package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/stateport/stateport/port"
	"github.com/stateport/stateport/timeline"
)

// fill writes a long history of hand-made marks straight into the store: chains of ten ports with
// that many events each, of which the last is active. Every event has the present code's snapshot.
func (w *workspace) fill(ports, eventsEach int) {
	w.t.Helper()
	w.fillWith((*storyteller).markedPort, ports, eventsEach)
}

// fillAsHooks is fill with what hooks record: each port is a conversation that has ended, and one in ten continues the last.
func (w *workspace) fillAsHooks(ports, eventsEach int) {
	w.t.Helper()
	w.fillWith((*storyteller).conversation, ports, eventsEach)
}

func (w *workspace) fillWith(invent func(s *storyteller, events int) *timeline.Port, ports, eventsEach int) {
	w.t.Helper()
	store, err := port.Find(w.dir)
	must(w.t, err)
	must(w.t, store.Write(w.t.Context(), func(*port.Writer) error { return nil }))
	ids := strings.Fields(w.git("rev-parse", "HEAD^{tree}", "HEAD", "HEAD:README.md"))
	s := &storyteller{
		random:   rand.New(rand.NewPCG(7, 7)),
		entropy:  rand.NewChaCha8([32]byte{}),
		now:      time.Now().UTC().Truncate(time.Second).Add(-time.Duration(ports*eventsEach) * time.Minute),
		snapshot: &timeline.Snapshot{Tree: ids[0], Head: ids[1], Branch: "main"},
		named:    &timeline.Snapshot{Tree: ids[0], Head: ids[1], Branch: "main", Blobs: map[string]string{"README.md": ids[2]}},
	}
	if folders, _ := filepath.Glob(filepath.Join(w.dir, "src", "*", "*")); len(folders) == 1 { // as commitFiles leaves a small repository
		s.onlyFolder = filepath.ToSlash(folders[0][len(w.dir)+1:])
	}
	s.rarity = rand.NewZipf(s.random, 1.1, 4, 50_000)
	var parent *timeline.Parent
	for n := range ports {
		s.port = &timeline.Port{ID: fmt.Sprintf("%s-work-%05d", s.now.Format(time.DateOnly), n), Title: s.words(5), Status: timeline.Paused, CreatedAt: s.now, Branch: "main", Parent: parent}
		p := invent(s, eventsEach)
		if n == ports-1 && !p.Automatic {
			p.Status = timeline.Active
		}
		path := filepath.Join(store.Dir(), "ports", p.ID+".json")
		must(w.t, os.WriteFile(path, portFile(p), 0o600))
		must(w.t, os.Chtimes(path, s.now, s.now.Add(-time.Minute)))
		if parent = nil; n%10 != 9 && (!p.Automatic || n%10 == 0) {
			parent = &timeline.Parent{PortID: p.ID, EventID: p.Last().EventID, SameWork: p.Automatic}
		}
	}
}

// portFile follows docs/format.md. The store's own writer would wait for the disk at every port.
func portFile(p *timeline.Port) []byte {
	lines := make([][]byte, len(p.Events))
	for i, e := range p.Events {
		lines[i] = marshal(e)
	}
	header, _ := json.MarshalIndent(p, "", "  ") // a port always encodes
	file := fmt.Appendf(nil, "{\n  \"schema_version\": 2,\n%s,\n  \"timeline\": [\n    %s\n  ],\n", header[2:len(header)-2], bytes.Join(lines, []byte(",\n    ")))
	return fmt.Appendf(file, "  \"checksum\": \"%08x\"\n}\n", crc32.ChecksumIEEE(file))
}

type storyteller struct {
	random  *rand.Rand
	entropy *rand.ChaCha8
	rarity  *rand.Zipf
	now     time.Time
	// named also has the id of the file that decisions name, as theirs and a port's last snapshot do.
	snapshot, named *timeline.Snapshot
	// port is the one being invented, and task the UID of the one that is open.
	port *timeline.Port
	task string
	// onlyFolder, if set, has the files that conversations edit. Otherwise those do not exist.
	onlyFolder string
}

// add appends an event to the port, a minute after the last.
func (s *storyteller) add(t timeline.Type, claim timeline.Claim, text string) *timeline.Event {
	s.now = s.now.Add(time.Minute)
	e := &timeline.Event{
		EventID: timeline.EventID(len(s.port.Events) + 1), UID: ulid.MustNew(ulid.Timestamp(s.now), s.entropy).String(),
		Type: t, Claim: claim, Text: text, CreatedAt: s.now,
	}
	if s.port.Automatic {
		e.Author, e.Conversation = "claude", s.port.Sessions[0].ID
	}
	s.port.Events = append(s.port.Events, e)
	return e
}

func (s *storyteller) markedPort(events int) *timeline.Port {
	s.add(timeline.Intent, timeline.UserAuthored, s.port.Title).Snapshot = s.snapshot
	for n := 1; n < events; n++ {
		e := s.add(timeline.Mark, timeline.UserAuthored, s.words(14))
		e.Snapshot = s.snapshot
		switch n % 20 {
		case 3, 11:
			e.Type, e.Why, e.Files, e.Snapshot = timeline.Decision, s.words(8), []string{"README.md"}, s.named
		case 7:
			e.Type = timeline.Failed
		case 15:
			e.Type, e.Claim, e.Text = timeline.Verified, timeline.Confirmed, fmt.Sprint("go test ./part", s.random.IntN(5))
			e.Command = &timeline.Command{Line: e.Text, Outcome: timeline.OutcomePassed, ExitCode: new(0), Output: "ok"}
		case 19:
			e.Type, e.Snapshot = timeline.Next, s.named
		}
	}
	return s.port
}

// conversation has turns of a prompt, commands, edits, a check and a reply. It makes
// a decision or two, one in two notes a failure, and one in five takes up a new task.
func (s *storyteller) conversation(events int) *timeline.Port {
	const turnLength, ending = 8, 3
	p, id := s.port, fmt.Sprintf("%08x-0000-4000-8000-%012x", s.random.Uint32(), s.random.Uint32())
	p.Automatic, p.Sessions = true, []timeline.Session{{Host: "claude", ID: id, Transcript: "/home/dev/.claude/projects/-home-dev-shop/" + id + ".jsonl", Offset: 900_000, Revision: events}}
	folder := cmp.Or(s.onlyFolder, fmt.Sprint("part", s.random.IntN(200)))
	file := func() []string { return []string{fmt.Sprintf("%s/file%d.go", folder, s.random.IntN(8))} }
	s.add(timeline.Intent, timeline.Inferred, p.Title).Snapshot = s.snapshot
	s.marks(file)
	for n := 0; len(p.Events) < events-ending; n++ {
		switch n % turnLength {
		case 0:
			s.add(timeline.Prompt, timeline.UserAuthored, s.sentences(2)).Snapshot = s.snapshot
		case 1, 2:
			e := s.fromTranscript(timeline.Ran, "grep -rn "+s.words(1)+" "+folder)
			e.Command = &timeline.Command{Line: e.Text, Outcome: timeline.OutcomePassed, ExitCode: new(0)}
		case 3:
			s.fromTranscript(timeline.Progress, s.sentences(1))
		case 4, 5:
			s.add(timeline.Edit, timeline.Confirmed, "").Files = file()
		case 6:
			s.check(folder)
		case 7:
			s.fromTranscript(timeline.Reply, s.sentences(8)).Snapshot = s.snapshot
		}
	}
	s.fromTranscript(timeline.Reply, s.sentences(8))
	closed := s.add(timeline.Closed, timeline.Inferred, "The port was ended.")
	closed.Files, closed.Snapshot = file(), s.snapshot
	s.add(timeline.Handoff, timeline.Confirmed, "Ready to hand off.").Snapshot = s.leftBy(p)
	return p
}

// leftBy returns a port's last snapshot, which has an entry for each file that its decisions name.
func (s *storyteller) leftBy(p *timeline.Port) *timeline.Snapshot {
	last := *s.snapshot
	last.Blobs = map[string]string{}
	for _, e := range p.Events {
		if e.Type == timeline.Decision {
			last.Blobs[e.Files[0]] = ""
		}
	}
	return &last
}

func (s *storyteller) fromTranscript(t timeline.Type, text string) *timeline.Event {
	e := s.add(t, timeline.Inferred, text)
	e.Source = fmt.Sprintf("claude:%016x", s.random.Uint64())
	return e
}

func (s *storyteller) marks(file func() []string) {
	for range 1 + s.random.IntN(2) {
		e := s.add(timeline.Decision, timeline.AgentAuthored, s.words(14))
		e.Why, e.Files, e.Snapshot = s.words(8), file(), s.snapshot
	}
	if s.random.IntN(2) == 0 {
		s.add(timeline.Failed, timeline.AgentAuthored, s.words(14)).Snapshot = s.snapshot
	}
	if s.random.IntN(5) > 0 {
		return
	}
	if s.task != "" {
		e := s.add(timeline.Update, timeline.AgentAuthored, "status: done")
		e.Update, e.Fields = &timeline.Revision{Target: s.task, Changed: []string{"status"}}, &timeline.Fields{Status: timeline.Done}
	}
	s.task = s.add(timeline.Task, timeline.AgentAuthored, s.words(8)).UID
}

// check is a run of one test, of the folder's or of all. A third of the first fail.
func (s *storyteller) check(folder string) {
	coverage := &timeline.Coverage{Runner: "go test", Paths: []string{folder}}
	c := &timeline.Command{Outcome: timeline.OutcomePassed, ExitCode: new(0), Output: "ok  \tshop/" + folder + "\t0.4s", Coverage: coverage}
	t := timeline.Verified
	switch s.random.IntN(4) {
	case 0:
		coverage.Paths[0] = "..."
	case 1, 2:
		coverage.Filter = "-run Test" + s.words(1)
		if s.random.IntN(3) == 0 {
			t, c.Outcome, c.ExitCode, c.Output = timeline.Failed, timeline.OutcomeFailed, new(1), "--- FAIL\n"+s.sentences(5)
		}
	}
	c.Line = strings.TrimSpace("go test ./" + coverage.Paths[0] + " " + coverage.Filter)
	e := s.add(t, timeline.Confirmed, c.Line)
	e.Command, e.Snapshot = c, s.snapshot
}

var vocabulary = strings.Fields(`the a of to and when after retry gateway order charge key timeout queue worker refund
	invoice cache index schema migration token session header webhook ledger currency rounding batch lock
	fails returns keeps drops reads writes waits checks slow empty stale duplicate missing nightly`)

// words draws on 50,000, of which a few are common and most are rare, as in any language.
func (s *storyteller) words(n int) string {
	words := make([]string, n)
	for i := range words {
		if rank := int(s.rarity.Uint64()); rank < len(vocabulary) {
			words[i] = vocabulary[rank]
		} else {
			for ; rank > 0; rank /= 60 {
				words[i] += string("bdfgklmnprst"[rank%60/5]) + string("aeiou"[rank%5])
			}
		}
	}
	return strings.Join(words, " ")
}

func (s *storyteller) sentences(n int) (text string) {
	for range n {
		text += " The " + s.words(12) + "."
	}
	return text[1:]
}
