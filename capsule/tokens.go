package capsule

import "github.com/stateport/stateport/internal/text/o200k"

// Tokens counts the o200k tokens of a text.
func Tokens(text string) int { return o200k.Count(text) }
