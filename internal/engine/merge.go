package engine

import (
	"context"

	"github.com/stateport/stateport/port"
)

// Merge takes in ports from one of the user's other machines, which redacted them
// when it recorded them. The caller passes the result's Forgotten to [Engine.ForgetToo].
func (e *Engine) Merge(ctx context.Context, delivery port.Delivery) (merged *port.Merged, err error) {
	err = e.Write(ctx, nil, func(w *port.Writer) error {
		merged, err = w.Merge(delivery)
		return err
	})
	return merged, err
}
