package opencode

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/agent"
)

// databases returns at least one path. A build from another channel than the releases' has a database of its own.
func databases(user agent.User) []string {
	folder := filepath.Join(user.Folder("XDG_DATA_HOME", ".local", "share"), "opencode")
	named := user.Getenv("OPENCODE_DB")
	if found := agent.Glob(folder, "opencode*.db"); named == "" && len(found) > 0 {
		return found
	}
	return []string{agent.Resolve(folder, cmp.Or(named, "opencode.db"))}
}

// split parts a transcript's name. ok is false for the path of a file.
func split(transcript string) (path, session string, ok bool) {
	at := strings.LastIndex(transcript, "#ses_")
	if at < 0 || strings.ContainsAny(transcript[at:], `./\`) {
		return transcript, "", false
	}
	return transcript[:at], transcript[at+1:], true
}

// Locate implements agent.Locator. It opens a database only if there are several.
func (h Host) Locate(user agent.User, session string) string {
	paths := databases(user)
	if len(paths) == 1 {
		return paths[0] + "#" + session
	}
	// A database may have begun as a copy of another.
	transcript, written := "", time.Time{}
	for _, path := range paths {
		if at := h.Written(path + "#" + session); at.After(written) {
			transcript, written = path+"#"+session, at
		}
	}
	return transcript
}

// Discover implements agent.Transcripts.
func (h Host) Discover(search agent.Search) (transcripts []string) {
	for _, path := range databases(search.User) {
		found, _ := h.Conversations(path, search)
		transcripts = append(transcripts, found...)
	}
	return transcripts
}

// Conversations implements agent.Database.
func (Host) Conversations(path string, search agent.Search) (transcripts []string, ok bool) {
	sessions, ok := sessionsIn(path, "parent_id IS NULL AND time_updated >= ?", strconv.FormatInt(search.Since.UnixMilli(), 10))
	for _, session := range sessions {
		if search.Covers(session.dir) {
			transcripts = append(transcripts, path+"#"+session.id)
		}
	}
	return transcripts, ok
}

// Subagents implements agent.Spawner.
func (Host) Subagents(transcript string, _ agent.Session) (transcripts []string) {
	if path, id, ok := split(transcript); ok {
		children, _ := sessionsIn(path, "parent_id = ?", id)
		for _, child := range children {
			transcripts = append(transcripts, path+"#"+child.id)
		}
	}
	return transcripts
}

// Written implements agent.Database.
func (Host) Written(transcript string) time.Time {
	path, id, _ := split(transcript)
	if sessions, _ := sessionsIn(path, "id = ?", id); sessions != nil {
		return sessions[0].updated
	}
	return time.Time{}
}

// sessionsIn returns the sessions that meet a condition. ok is false if the file is no database of opencode's.
func sessionsIn(path, condition, arg string) (sessions []session, ok bool) {
	db, err := openDatabase(path)
	if err != nil {
		return nil, false
	}
	defer db.close()
	sessions, err = db.sessions(condition, arg)
	return sessions, err == nil
}
