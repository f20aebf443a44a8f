package main

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stateport/stateport/internal/evidence/workcopy"
)

var cloneStories = flag.Int("clone-stories", 2, "how many seeded stories TestNoCommandLosesCode plays")

var storyPaths = []string{"README.md", "pay/retry.go", "new.go", "deep/er/file"}

// storyMachine is a clone, and the model of what must never be lost there.
type storyMachine struct {
	*chat
	// owed holds each content that has been in the working copy, and that the user has not removed.
	owed map[string]bool
	// seen also holds what the user has removed.
	seen map[string]bool
	// uncommitted holds what was written here since the last commit.
	uncommitted map[string]bool
}

type cloneStory struct {
	*testing.T
	random   *rand.Rand
	machines []*storyMachine
	written  int
	usual    time.Duration
	counts   map[string]int
}

func TestNoCommandLosesCode(t *testing.T) {
	t.Parallel()
	for seed := range uint64(*cloneStories) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			laptop, _ := newLaptop(t)
			s := &cloneStory{T: t, random: rand.New(rand.NewPCG(seed, 21)), counts: map[string]int{}}
			for i := range 2 + seed%2 {
				w := laptop
				if i > 0 {
					w = laptop.otherMachine()
				}
				w.stateport("start", fmt.Sprint("Machine ", i))
				s.machines = append(s.machines, &storyMachine{chat: w.chat("claude"), owed: map[string]bool{}, seen: map[string]bool{}, uncommitted: map[string]bool{}})
			}
			s.usual = 2 * laptop.timed("push")
			for range 12 {
				i := s.random.IntN(len(s.machines))
				t.Logf("on machine %d", i)
				s.sitting(s.machines[i])
			}
			for _, m := range s.machines {
				s.wantAllOwed(m)
			}
			t.Log(s.counts)
		})
	}
}

// sitting is a stretch of work at one machine, which mostly begins with a pull and ends with a push.
func (s *cloneStory) sitting(m *storyMachine) {
	if s.random.IntN(3) > 0 {
		s.pull(m)
	}
	for range 1 + s.random.IntN(3) {
		s.work(m)
	}
	if s.random.IntN(5) > 0 {
		before := m.contents()
		s.run(m, "push")
		if !maps.Equal(before, m.contents()) {
			s.Fatal("a push changed a file")
		}
	}
}

func (s *cloneStory) work(m *storyMachine) {
	path := storyPaths[s.random.IntN(len(storyPaths))]
	write := func() {
		s.written++
		content := fmt.Sprintln("version", s.written)
		s.Logf("writes %q in %s", content, path)
		delete(m.owed, m.contents()[path])
		m.write(path, content)
		m.owed[content], m.uncommitted[content] = true, true
	}
	switch n := s.random.IntN(16); {
	case n < 4:
		write()
	case n < 7:
		m.ask("Rewrite " + path)
		m.shell("./rewrite", "", write)
		if n < 6 { // or the turn is killed
			m.reply("Done.")
		}
		if n > 4 {
			s.undo(m)
		}
	case n == 7:
		delete(m.owed, m.contents()[path])
		_ = os.Remove(filepath.Join(m.dir, path)) // it may not be there
	case n == 8:
		s.undo(m)
	default:
		line := []string{
			"git stash -qu", "git stash pop -q || git reset -q", "git add -A", "git add -A; git commit -qm Work", "git commit -qam Work",
			"git switch -q side || git switch -qc side", "git switch -q main",
		}[n-9]
		s.Log(line)
		before := m.contents()
		_ = m.command("sh", "-c", line).Run() // git may refuse, and then changes nothing
		for path, content := range before {
			if strings.Contains(line, "pop") && m.contents()[path] != content {
				delete(m.owed, content)
			}
		}
		maps.DeleteFunc(m.uncommitted, func(string, bool) bool { return strings.Contains(line, "commit") })
		m.noteContents()
	}
}

func (s *cloneStory) pull(m *storyMachine) {
	before := m.contents()
	said, killed := s.run(m, "pull")
	after := m.contents()
	for path, content := range before {
		if m.uncommitted[content] && !s.seenElsewhere(m, content) && after[path] != content {
			s.Fatalf("the pull replaced %q in %s, which no other machine has seen", content, path)
		}
	}
	switch {
	case strings.Contains(said, "was not restored"):
		s.counts["left"]++
		if !maps.Equal(before, after) {
			s.Fatalf("a pull that left the code changed %v to %v", before, after)
		}
		if s.random.IntN(4) > 0 { // or the machines would never agree again
			s.written++
			s.Log("puts its own work on a branch of its own")
			m.sh(fmt.Sprintf("git switch -qc kept-%d; git add -A; git commit -qm Kept --allow-empty; git branch -qD side || :; git switch -qC main origin/main", s.written))
			clear(m.uncommitted)
			if said, _ := s.run(m, "pull"); strings.Contains(said, "restored in") {
				s.counts["restored once out of the way"]++
			}
		}
	case strings.Contains(said, "restored in") && !killed && s.random.IntN(3) == 0:
		s.counts["restored and undone"]++
		m.stateport("undo")
		if now := m.contents(); !maps.Equal(before, now) {
			s.Fatalf("undoing the pull gave %v, want %v", now, before)
		}
		m.stateport("undo", "--redo")
	case strings.Contains(said, "restored in"):
		s.counts["restored"]++
	}
}

func (s *cloneStory) seenElsewhere(m *storyMachine, content string) bool {
	return slices.ContainsFunc(s.machines, func(other *storyMachine) bool { return other != m && other.seen[content] })
}

func (s *cloneStory) undo(m *storyMachine) {
	before := m.contents()
	if said, killed := s.run(m, "undo"); strings.Contains(said, "Undid") && !killed && s.random.IntN(2) == 0 {
		s.counts["undone and redone"]++
		if m.stateport("undo", "--redo"); !maps.Equal(before, m.contents()) {
			s.Fatalf("the redo gave %v, want %v", m.contents(), before)
		}
	}
}

// run runs a command to its end, which one time in three is after a run that is killed.
func (s *cloneStory) run(m *storyMachine, args ...string) (said string, killed bool) {
	m.noteContents()
	if killed = s.random.IntN(3) == 0; killed {
		survives(m.command(program, args...), time.Duration(s.random.Float64()*float64(s.usual)))
		m.noteContents()
	}
	out, err := m.command(program, args...).CombinedOutput()
	if err != nil && args[0] != "undo" && !strings.Contains(string(out), "nothing has been pushed") {
		s.Fatalf("%v: %v\n%s", args, err, out)
	}
	s.Logf("%v, after a kill: %t\n%s", args, killed, out)
	m.noteContents()
	s.wantAllOwed(m)
	return string(out), killed
}

// contents returns the working copy's files by path.
func (m *storyMachine) contents() map[string]string {
	contents := map[string]string{}
	for _, path := range storyPaths {
		if content, err := os.ReadFile(filepath.Join(m.dir, path)); err == nil {
			contents[path] = string(content)
		}
	}
	return contents
}

func (m *storyMachine) noteContents() {
	for _, content := range m.contents() {
		m.seen[content] = true
		m.owed[content] = m.owed[content] || !strings.Contains(content, "<<<<") // a conflict is git's own doing
	}
}

// wantAllOwed looks in the working copy, in what pull and undo saved, and in git's branches and stashes. Snapshots do not count, since they expire.
func (s *cloneStory) wantAllOwed(m *storyMachine) {
	had := slices.Collect(maps.Values(m.contents()))
	saved, _ := filepath.Glob(filepath.Join(m.dir, ".git", "stateport-saved", "*", "*", "[0-9]*")) // the pattern is sound
	for _, path := range saved {
		content, err := os.ReadFile(path)
		must(s, err)
		had = append(had, string(content))
	}
	inGit := ""
	for content, owed := range m.owed {
		if !owed || slices.Contains(had, content) {
			continue
		}
		if inGit == "" {
			inGit = m.output("sh", "-c", "git rev-list --objects --all $(git stash list --format=%H)")
		}
		if !strings.Contains(inGit, workcopy.BlobID([]byte(content), 40)) {
			s.Fatalf("%q is lost", content)
		}
	}
}
