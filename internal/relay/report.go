package relay

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/agent/client"
	"github.com/stateport/stateport/internal/cache/memo"
	"github.com/stateport/stateport/port"
)

// report is what the hooks of an agent tell the relay that started it.
type report struct {
	// Client is the process that runs them, and Conversation the one that it is in now.
	Client       client.Process `json:"client"`
	Conversation string         `json:"conversation"`
	Transcript   string         `json:"transcript"`
	// TurnEnded is when its last turn ended, and zero during one. Limit is as in an agent.Event.
	TurnEnded time.Time    `json:"turn_ended,omitzero"`
	Limit     *agent.Limit `json:"limit,omitempty"`
}

// reports are kept under the value of agent.RelayEnv, which is the host's name, a dash and a random word.
func reports(store *port.Store) memo.Shelf[report] {
	return memo.Shelf[report]{Store: store, Name: "relay"}
}

// Report passes a hook's event to the relay that started its client, if one did.
// A client that the agent starts in its shell inherits the environment, and is passed over.
func Report(ctx context.Context, store *port.Store, host agent.Host, event agent.Event, getenv func(string) string) error {
	key := getenv(agent.RelayEnv)
	moments := []agent.Moment{agent.Started, agent.Resumed, agent.LostContext, agent.Prompted, agent.TurnEnded}
	if !strings.HasPrefix(key, host.Name()+"-") || event.Subagent || !slices.Contains(moments, event.Moment) {
		return nil
	}
	runner := client.Runner()
	return reports(store).Update(ctx, key, func(r *report) {
		switch {
		case r.Client != runner && r.Client.Runs():
		case r.Conversation == event.Session, r.Conversation == "": // `git clean -x` may have deleted the report
			r.Client, r.Conversation, r.Transcript = runner, event.Session, cmp.Or(event.Transcript, r.Transcript)
			r.TurnEnded, r.Limit = time.Time{}, event.Limit
			if event.Moment == agent.TurnEnded {
				r.TurnEnded = time.Now() // the clock of the transcripts
			}
		case event.Moment != agent.TurnEnded: // or it is of one that the user has left
			*r = report{Client: runner, Conversation: event.Session, Transcript: event.Transcript}
		}
	})
}
