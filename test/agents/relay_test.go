//go:build agents

package agents

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/hosts"
)

// relayed is a world whose clients each have a scripted model, for one relay over them all.
type relayed struct {
	*world
	models map[*client]*model
	env    []string
	// refused is when Claude Code met its limit, in nanoseconds.
	refused atomic.Int64
}

func newRelay(t *testing.T) *relayed {
	w := newWorld(t)
	w.env = append(w.env, claudePlan...)
	w.run(w.project, "stateport", "setup")
	return &relayed{world: w, models: map[*client]*model{}}
}

func (r *relayed) script(c *client, steps ...step) {
	var env []string
	r.models[c], env = r.serve(c, steps)
	// The flags go through the relay, as a user's would.
	r.env = slices.Concat(r.env, env, []string{c.flagsEnv() + "="})
}

// withFlags is how a client is named to the relay.
func withFlags(c *client, more ...string) string {
	return strings.Join(append([]string{c.name, c.flags}, more...), " ")
}

type relayTurn struct {
	Agent   string
	Started time.Time `json:"started_at"`
	Edited  []string
}

// runHeadless returns the turns of a relay that must end well.
func (r *relayed) runHeadless(prompt string, args ...string) []relayTurn {
	r.Helper()
	cmd := r.command(r.project, "stateport", append([]string{"relay", "--json", "--prompt", prompt}, args...)...)
	var said bytes.Buffer
	cmd.Env, cmd.Stderr = r.env, &said
	defer time.AfterFunc(patience, func() { _ = cmd.Process.Signal(os.Interrupt) }).Stop() // which ends its agent too
	out, err := cmd.Output()
	var outcome struct{ Turns []relayTurn }
	if err != nil || json.Unmarshal(out, &outcome) != nil {
		r.Fatalf("the relay ended with %v:\n%s\n%s\n%s", err, out, &said, r.run(r.project, "stateport", "timeline", "--all"))
	}
	r.Logf("%s\n%s", &said, out)
	return outcome.Turns
}

// screen is a shell in a tmux server of the test's own.
type screen struct{ *relayed }

func (r *relayed) openScreen(args ...string) screen {
	s := screen{r}
	const stayOpen = `"$@"; echo "exit status $?"; read -r _`
	s.tmux(append([]string{"new-session", "-d", "-x", "150", "-y", "50", "sh", "-c", stayOpen, "sh", "stateport", "relay"}, args...)...)
	r.Cleanup(func() { s.tmux("kill-server") })
	return s
}

func (s screen) tmux(args ...string) string {
	s.Helper()
	cmd := s.command(s.project, "tmux", append([]string{"-S", filepath.Join(s.tmp, "tmux")}, args...)...)
	cmd.Env = s.env
	out, err := cmd.Output()
	s.check(err)
	return string(out)
}

func (s screen) await(text string) {
	s.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(250 * time.Millisecond) {
		shown := s.tmux("capture-pane", "-p")
		if strings.Contains(shown, text) {
			s.Log(strings.TrimSpace(shown))
			return
		}
		if time.Now().After(deadline) || strings.Contains(shown, "exit status") {
			s.Fatalf("%q is not on the screen:\n%s", text, shown)
		}
	}
}

func (s screen) enter(text string) {
	s.tmux("send-keys", "-l", text)
	s.await(text)
	time.Sleep(time.Second) // an Enter that follows at once is taken for part of a paste
	s.tmux("send-keys", "Enter")
}

// thereAndBack scripts Claude Code and Codex to meet their limits in turn, after the first steps of Claude Code's.
func (r *relayed) thereAndBack(first ...step) {
	limit := respond(func(w http.ResponseWriter, play func(step)) {
		r.refused.Store(time.Now().UnixNano())
		planLimit(claude, 15*time.Second)(w, play)
	})
	r.script(claude, slices.Concat(first, unfinished(r.project, limit), []step{say("All is well now.")})...)
	file := filepath.Join(r.project, "src", "price.js")
	r.script(codex, codexHasUsed(93, edit{file, "  a * b;", "  a + b;"}), codexHasUsed(95, shell(check)),
		codexHasUsed(97, callTool{"mark", object{"type": "next", "text": "Round the total to cents"}}), planLimit(codex, time.Hour))
}

func (r *relayed) wantThereAndBack() {
	r.Helper()
	toCodex, toClaude := r.models[codex].seen(), r.models[claude].seen()
	r.wantUnfinishedWork(toCodex[0], claude, usageLimit{})
	r.wantIn(r.capsuleIn(toCodex[0]), correction)
	if n := strings.Count(toCodex[len(toCodex)-1], "allowance is used"); n != 1 {
		r.Errorf("Codex was told %d times that its allowance is nearly used", n)
	}

	resumed := toClaude[len(toClaude)-1]
	r.wantIn(resumed, "I will change what the test expects.", "a * b") // its own conversation
	news := resumed[strings.LastIndex(resumed, "Carry on with the work"):]
	r.wantIn(r.capsuleIn(news), "Codex", "Round the total to cents", "`"+check+"`")
	if news = r.capsuleIn(news); strings.Contains(news, correction) || strings.Contains(news, "FAILING") {
		r.Errorf("Claude Code is told what it knows already:\n%s", news)
	}
	r.wantIn(r.run(r.project, "stateport", "status"), "Codex is back in")
}

func TestRelayThereAndBack(t *testing.T) {
	r := newRelay(t)
	r.converse(claude, r.project, request, say("I will change what the test expects."))
	r.thereAndBack(throttle)
	turns := r.runHeadless(correction, "--wait", withFlags(claude, "--continue"), withFlags(codex, "--sandbox workspace-write"))
	if len(turns) != 3 || turns[2].Agent != "claude" || !slices.Equal(turns[1].Edited, []string{"src/price.js"}) {
		t.Fatalf("the turns are %+v", turns)
	}
	t.Logf("Codex was started %v after the refusal", turns[1].Started.Sub(time.Unix(0, r.refused.Load())))
	r.wantThereAndBack()
}

func TestRelayThereAndBackInATerminal(t *testing.T) {
	r := newRelay(t)
	r.thereAndBack(say("I will change what the test expects."))
	s := r.openScreen("--wait", withFlags(claude), withFlags(codex, "--sandbox workspace-write"))
	s.await("accept edits on")
	s.enter(request)
	s.await("I will change what the test expects.")
	s.enter(correction)
	s.await("Claude Code met its limit. Codex carries on in")
	s.await("Codex met its limit.")
	s.await("All is well now.")
	r.wantThereAndBack()
}

// relayChain makes each client meet a limit, and the one after it carry on.
func relayChain(t *testing.T, chain []*client, run func(r *relayed, first, second *client)) {
	t.Parallel()
	for i, second := range chain[1:] {
		first := chain[i]
		t.Run(first.String()+"_to_"+second.String(), func(t *testing.T) {
			r := newRelay(t)
			r.script(first, unfinished(r.project, planLimit(first, 2*time.Hour))...)
			r.script(second, say("All is well now."))
			run(r, first, second)
			capsule := r.capsuleIn(r.models[second].seen()[0])
			r.wantIn(capsule, request, "FAILING `"+check+"`", "cut off by a usage limit")
			if !regexp.MustCompile(`back in (2 h 0|1 h 5\d) min`).MatchString(capsule) {
				t.Errorf("the capsule does not say that the agent is back in two hours:\n%s", capsule)
			}
		})
	}
}

func TestRelayRing(t *testing.T) {
	relayChain(t, []*client{gemini, copilot, opencode1, pi, opencode2, qwen, gemini}, func(r *relayed, first, second *client) {
		flags := map[*client]string{opencode2: "--auto"}
		if turns := r.runHeadless(request, withFlags(first, flags[first]), withFlags(second, flags[second])); len(turns) != 2 {
			r.Fatalf("the turns are %+v", turns)
		}
	})
}

// Gemini CLI can only be last here.
func TestRelayRingInATerminal(t *testing.T) {
	relayChain(t, []*client{claude, copilot, opencode1, pi, opencode2, qwen, gemini}, func(r *relayed, first, second *client) {
		s := r.openScreen(withFlags(first, first.interactive, "'"+request+"'"), withFlags(second))
		s.await("met its limit.")
		s.await("All is well now.")
	})
}

// Only Claude Code and Codex give a reset time that can be seconds away, so the way back is
// played here without the relay: with the arguments that it gives.
func TestEachResumesTheConversationThatItIsGiven(t *testing.T) {
	t.Parallel()
	for _, c := range slices.DeleteFunc(slices.Clone(allClients), func(c *client) bool { return c == claude }) {
		t.Run(c.String(), func(t *testing.T) {
			w := newWorld(t)
			w.run(w.project, "stateport", "setup", c.name)
			host, _ := hosts.Named(c.name)
			launch := agent.Launch{Prompt: "- " + request, Headless: true, Flags: map[*client][]string{opencode2: {"--standalone"}}[c]}
			w.headless(c, w.project, host.(agent.Launcher).LaunchArgs(launch), []step{say("I will change the source.")})
			var timeline struct {
				Events []struct{ Conversation string }
			}
			w.check(json.Unmarshal([]byte(w.run(w.project, "stateport", "timeline", "--json")), &timeline))

			launch.Conversation, launch.Prompt = timeline.Events[len(timeline.Events)-1].Conversation, agent.LaunchLead
			w.env = append(w.env, "STATEPORT_OFF=1") // so that no capsule can repeat what was said
			resumed := w.headless(c, w.project, host.(agent.Launcher).LaunchArgs(launch), []step{say("It is changed.")})
			w.wantIn(resumed[0], "I will change the source.", agent.LaunchLead)

			launch.Headless = false
			if host, ok := host.(agent.Forgetful); ok && host.Forgets(launch) {
				return
			}
			resumed = w.inTerminal(c, w.project, append([]string{c.name}, host.(agent.Launcher).LaunchArgs(launch)...), say("Done."))
			w.wantIn(resumed[0], "I will change the source.", "It is changed.")
		})
	}
}
