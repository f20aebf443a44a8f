// Package capsule writes what the next agent is told: the state of the work,
// set against the code as it is now, within a budget of tokens.
//
// [Render] is the way in. The package opens no file and reads no clock, so the
// same state and [Present] give the same bytes.
package capsule

import (
	"cmp"
	"fmt"
	"math"

	"github.com/stateport/stateport/internal/text/o200k"
	"github.com/stateport/stateport/timeline"
)

// DefaultBudget is the budget, in o200k tokens, when Options gives none.
const DefaultBudget = 1200

// Options say whom a capsule is for and how large it may be.
type Options struct {
	// Target is one of Targets; empty is the first.
	Target string
	// Budget is the most o200k tokens that the text may have.
	Budget int
	// MaxBytes caps the text as well, if it is set.
	MaxBytes int
}

// Capsule is a rendered capsule.
type Capsule struct {
	Text string
	// Omitted counts the notes that did not fit, and the messages that did not fit whole.
	Omitted int
}

// BudgetError says that a budget cannot hold even the title and the next step.
type BudgetError struct {
	Budget, Least int
}

func (e *BudgetError) Error() string {
	return fmt.Sprintf("a budget of %d tokens cannot hold the title and the next step, which take %d", e.Budget, e.Least)
}

// Tokens counts the o200k tokens of a text.
func Tokens(text string) int { return o200k.Count(text) }

// Render writes the capsule for a state. Every target is told the same facts.
func Render(state *timeline.State, present Present, opts Options) (Capsule, error) {
	return Prepare(state, opts)(present)
}

// Prepare is Render in two steps. It weighs and counts the conversation, which is
// most of the work, so that a caller can look at the code meanwhile.
func Prepare(state *timeline.State, opts Options) (render func(Present) (Capsule, error)) {
	limit := size{tokens: cmp.Or(opts.Budget, DefaultBudget), bytes: cmp.Or(opts.MaxBytes, math.MaxInt32)}
	prepared := newDraft(state, min(limit.tokens, limit.bytes))
	return func(present Present) (Capsule, error) {
		advice, err := adviceFor(opts.Target)
		if err != nil {
			return Capsule{}, err
		}
		c, err := choose(prepared.with(present), limit)
		if err != nil {
			return Capsule{}, err
		}
		return Capsule{Text: c.body() + c.footer(advice), Omitted: c.omitted()}, nil
	}
}
