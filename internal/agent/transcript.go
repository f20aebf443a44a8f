package agent

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/agent/lazyjson"
)

// Transcripts is a host whose conversations can be found and read. A transcript
// is named by a string, which for most hosts is the path of a file.
type Transcripts interface {
	// Discover returns the transcripts that the search asks for.
	Discover(search Search) []string
	Parser
}

// Reader is a host whose transcripts need more than [ReadLines].
type Reader interface {
	// Read reads on from a cursor that it gave earlier, or from the start for the
	// zero Cursor. Only the host knows what a cursor's offset counts, but it
	// rises with each record.
	Read(transcript string, from Cursor, progress ProgressFunc) (Reading, error)
}

// ProgressFunc is called after each record, with the offset reached and the offset at which
// the transcript ends. It stops the reading by returning false. It may be nil.
type ProgressFunc func(done, size int64) bool

// Spawner is a host whose subagents have transcripts of their own.
type Spawner interface {
	// Subagents returns the transcripts of the agents that a session spawned.
	Subagents(transcript string, session Session) []string
}

// Lagging is a host that writes its transcript a moment after it runs a hook.
type Lagging interface {
	// Await waits briefly for the event's transcript to hold all that came before the event.
	Await(event Event)
}

// Mover is a host that may move or rename a transcript.
type Mover interface {
	// Find returns where a transcript would now be, whose own file is gone.
	Find(transcript string) string
}

// Eraser is a host whose transcript keeps no trace of what the user took back, or brought back.
type Eraser interface {
	// Erases only marks the host.
	Erases()
}

// FileOf returns where a transcript is now.
func FileOf(host Host, transcript string) string {
	exists := func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}
	if mover, ok := host.(Mover); ok && !exists(transcript) {
		if moved := mover.Find(transcript); exists(moved) {
			return moved
		}
	}
	return transcript
}

// Database is a host that keeps many conversations in one file.
type Database interface {
	// Conversations returns the transcripts in a database that the search asks
	// for. ok is false if the file is no database of this host's.
	Conversations(path string, search Search) (transcripts []string, ok bool)
	// Written returns when a transcript last changed, or the zero time if it is in no database.
	Written(transcript string) time.Time
}

// ErrNotTranscript is returned for a file in which nothing is recognised.
var ErrNotTranscript = errors.New("not a transcript of any agent that Stateport knows")

// Reading is what a transcript has gained since a cursor.
type Reading struct {
	// Facts are final: nothing written later changes them.
	Facts []Fact
	// Tail is the facts that would end the last turn if nothing more were written. A later record may change them.
	Tail []Fact
	// Cursor is where to go on from.
	Cursor Cursor
	// Restarted says that the cursor did not fit, so the transcript was read from its start.
	Restarted bool
}

// Resume returns a Builder that goes on from a copy of the cursor.
func Resume(from Cursor) *Builder { return &Builder{Cursor: from.clone()} }

// Reading returns the facts that were added since [Resume].
func (b *Builder) Reading(restarted bool) Reading {
	return Reading{Facts: b.facts, Tail: b.tail(), Cursor: b.Cursor, Restarted: restarted}
}

// Read is [Reader.Read] for any host.
func Read(host Host, transcript string, from Cursor, progress ProgressFunc) (Reading, error) {
	switch reader := host.(type) {
	case Reader:
		return reader.Read(FileOf(host, transcript), from, progress)
	case Parser:
		return ReadLines(reader.Parse, FileOf(host, transcript), from, progress)
	}
	return Reading{}, fmt.Errorf("%s: the transcripts of %s cannot be read", transcript, host.Title())
}

// Subagents is [Spawner.Subagents] for any host.
func Subagents(host Host, transcript string, session Session) []string {
	if spawner, ok := host.(Spawner); ok {
		return spawner.Subagents(FileOf(host, transcript), session)
	}
	return nil
}

// Written returns when a transcript last changed, or the zero time if it is gone.
func Written(host Host, transcript string) time.Time {
	if info, err := os.Stat(FileOf(host, transcript)); err == nil {
		return info.ModTime()
	}
	if database, ok := host.(Database); ok {
		return database.Written(transcript)
	}
	return time.Time{}
}

// Identify returns the host that wrote a file of JSON, judging by its content.
func Identify(hosts []Host, path string) (Host, error) {
	file, size, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	var author Host
	err = eachRecord(file, 0, size, func(record lazyjson.Object, _ int64) bool {
		for _, host := range hosts {
			if parser, ok := host.(Parser); ok && parser.Recognises(record) {
				author = host
			}
		}
		return author == nil
	})
	if err == nil && author == nil {
		err = ErrNotTranscript
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return author, nil
}

// SessionID returns the id that hooks know a transcript's conversation by. A
// subagent's transcript, or one that names none, goes by its file name.
func SessionID(host Host, transcript string) string {
	if session := peek(host, transcript, func(session Session) bool { return session.ID != "" }); session.ID != "" && !session.Subagent {
		return session.ID
	}
	return strings.TrimSuffix(filepath.Base(transcript), CompressedSuffix)
}

// BeganIn returns the folder in which a transcript says that its conversation began, or "".
func BeganIn(host Host, transcript string) string {
	return peek(host, transcript, func(session Session) bool { return session.Dir != "" }).Dir
}

// peek reads until enough is known of the session, twice as many records each
// time. A transcript that cannot be read tells nothing.
func peek(host Host, transcript string, enough func(Session) bool) Session {
	var cursor Cursor
	for records := 1; ; records *= 2 {
		left := records
		reading, _ := Read(host, transcript, cursor, func(_, _ int64) bool {
			left--
			return left > 0
		})
		if left > 0 || reading.Cursor.Offset <= cursor.Offset || enough(reading.Cursor.Session) {
			return reading.Cursor.Session
		}
		cursor = reading.Cursor
	}
}
