package project

import (
	"fmt"
	"time"

	"github.com/stateport/stateport/internal/evidence/shell"
	"github.com/stateport/stateport/internal/project/recall"
	"github.com/stateport/stateport/internal/text/layout"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/internal/text/term"
)

// Offer is something that the user said and may want as a rule. It is none until they accept it.
type Offer struct {
	// ID is that of the prompt in which it was last said, and SaidAt its time.
	ID     string    `json:"id"`
	Text   string    `json:"text"`
	SaidAt time.Time `json:"said_at"`
	// Conversations counts those in which it was said.
	Conversations int `json:"conversations"`
	// Accept and Dismiss are commands.
	Accept  string `json:"accept"`
	Dismiss string `json:"dismiss"`

	age string
}

func (p *project) offers() (offers []Offer) {
	archive := recall.Open(p.engine, recall.Listener{})
	defer archive.Close()
	for _, o := range archive.Offers(p.state) {
		text := term.Line(o.Text)
		offers = append(offers, Offer{
			ID: o.Event.ID, Text: text, SaidAt: o.Event.CreatedAt, Conversations: o.Conversations, age: prose.Ago(o.Event.CreatedAt, p.now),
			Accept:  shell.Quote([]string{"stateport", "add", "rule", "--", text}),
			Dismiss: shell.Quote([]string{"stateport", "add", "rule", "--status", "dropped", "--", text}),
		})
	}
	return offers
}

func printOffers(s *term.Screen, offers []Offer) {
	if len(offers) > 0 {
		layout.Heading(s, "Said by the user, and not a rule yet")
	}
	for _, o := range offers {
		often := ""
		if o.Conversations > 1 {
			often = "in " + prose.Count(o.Conversations, "conversation")
		}
		layout.Say(s, term.Plain, "%s%s", o.Text, layout.Aside(often, o.age))
		fmt.Fprintf(s, "  accept:  %s\n  dismiss: %s\n", o.Accept, o.Dismiss) // unwrapped, so that they can be copied
	}
}
