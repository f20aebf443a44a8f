//go:build agents

package agents

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// object is JSON that a test only writes.
type object = map[string]any

// A step is the model's answer to one request of the conversation.
type step any

type (
	say   string // answer, and end the turn
	shell string // run a command
	read  string // read the file at this absolute path
	edit  struct{ path, oldLine, newLine string }
	// callTool calls one of Stateport's MCP tools.
	callTool struct {
		name string
		args object
	}
	// useTool calls a tool by the name that one client gives it.
	useTool struct {
		name string
		args object
	}
	usageLimit struct{} // refuse as the vendor does, retries included
	hang       struct{} // never answer; the client is then killed
	// respond writes the response itself, and may play another step as part of it.
	respond func(w http.ResponseWriter, play func(step))
	// pause closes reached, and plays its step once resume is closed.
	pause struct {
		reached, resume chan struct{}
		then            step
	}
)

// A vendor speaks one model API.
type vendor interface {
	// aside answers a request that is no part of the conversation, such as
	// one for a title, and reports whether it was one.
	aside(w http.ResponseWriter, path string, body []byte) bool
	// answer plays a step. The id is new each time.
	answer(w http.ResponseWriter, s step, id string)
}

// model is a scripted model behind an HTTP API.
type model struct {
	vendor vendor
	script []step
	hung   chan struct{} // closed when the script reaches hang

	mu       sync.Mutex
	requests []string
	// repeats counts the calls that were made again because the client did not know the tool.
	repeats int
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	if m.vendor.aside(w, r.URL.Path, body) {
		return
	}
	next := m.next(body)
	if paused, ok := next.(pause); ok {
		close(paused.reached)
		select {
		case <-paused.resume:
			next = paused.then
		case <-r.Context().Done():
			return
		}
	}
	if next == (hang{}) {
		<-r.Context().Done()
		return
	}
	play := func(s step) { m.vendor.answer(w, s, fmt.Sprintf("%x", time.Now().UnixNano())) }
	if own, ok := next.(respond); ok {
		own(w, play)
	} else {
		play(next)
	}
}

// next keeps the request and returns its step. The last step repeats.
func (m *model) next(body []byte) step {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.calledTooEarly(body) {
		m.repeats++
		time.Sleep(500 * time.Millisecond)
		return m.script[min(len(m.requests), len(m.script))-1]
	}
	var request object
	_ = json.Unmarshal(body, &request) // a malformed request has no text, which fails its test
	delete(request, "tools")           // their descriptions would bury the conversation in a failure's message
	m.requests = append(m.requests, textOf(request))
	s := m.script[min(len(m.requests), len(m.script))-1]
	if s == (hang{}) && len(m.requests) == len(m.script) {
		close(m.hung)
	}
	return s
}

// unknownTool matches what Codex and opencode 2 say of a tool whose MCP server is still starting. Neither waits for one.
var unknownTool = regexp.MustCompile(`mcp__stateport__\w+ is not a function|Unknown tool 'stateport\.`)

// calledTooEarly reports whether the last call met such an answer, and is worth another try.
func (m *model) calledTooEarly(request []byte) bool {
	const mostRepeats = 20
	return m.repeats < mostRepeats && len(unknownTool.FindAll(request, -1)) > m.repeats
}

// seen returns the text of each request so far.
func (m *model) seen() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// textOf joins every string in a JSON value.
func textOf(value any) string {
	var text strings.Builder
	switch v := value.(type) {
	case string:
		return v + "\n"
	case []any:
		for _, item := range v {
			text.WriteString(textOf(item))
		}
	case object:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			text.WriteString(textOf(v[key]))
		}
	}
	return text.String()
}

func jsonText(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

func sendJSON(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprint(w, jsonText(body))
}

func sendEvents(w http.ResponseWriter, events ...object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name, ok := event["type"]; ok {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", jsonText(event))
	}
}

func inAnHour() int64 { return time.Now().Add(time.Hour).Unix() }
