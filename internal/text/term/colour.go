package term

// ColourOf gives a type, a status or a check's state the same colour in every command.
func ColourOf(word string) Colour {
	switch word {
	case "failed", "risk", "stopped", "blocked", "failing", "error", "broken":
		return Red
	case "intent", "goal", "prompt", "in_progress", "active":
		return Cyan
	case "verified", "done", "fresh":
		return Green
	case "next", "task", "question", "stale", "warning", "behind":
		return Yellow
	case "decision", "rule":
		return Magenta
	case "deferred", "dropped", "superseded", "paused", "info":
		return Dim
	}
	return Plain
}
