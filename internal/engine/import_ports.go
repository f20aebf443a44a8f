package engine

import (
	"context"

	"github.com/stateport/stateport/port"
)

// Imported says what one import did.
type Imported struct {
	// PortIDs are the ports that it wrote, and none if nothing was new.
	PortIDs        []string
	Added, Updated int
	// Unmapped says, a sentence each, what was left out or changed.
	Unmapped []string
}

// ImportPorts copies in the ports of the Stateport store in another folder. They
// arrive paused, and Added counts them.
func (e *Engine) ImportPorts(ctx context.Context, dir string) (Imported, error) {
	var result Imported
	err := e.Write(ctx, nil, func(w *port.Writer) error {
		adopted, problems, err := w.AdoptRedacted(dir, e.Redact)
		result.PortIDs, result.Added = adopted, len(adopted)
		for _, problem := range problems {
			result.Unmapped = append(result.Unmapped, problem.Error())
		}
		return err
	})
	return result, err
}
