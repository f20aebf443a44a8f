package git

import (
	"context"
	"errors"
)

// ErrTooLarge is the failure of [Repo.Binary] when git prints more than the limit.
var ErrTooLarge = errors.New("git's output is over the limit")

// Binary is Feed for output that must be kept byte for byte, up to a limit.
func (r *Repo) Binary(ctx context.Context, limit int, input string, args ...string) ([]byte, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	tooLarge := false
	out := &boundedWriter{room: limit, full: func() { tooLarge = true; stop() }}
	err := r.run(ctx, input, out, args)
	if tooLarge {
		return nil, ErrTooLarge
	}
	return []byte(out.text.String()), err
}
