package git

import (
	"context"
	"errors"
	"strings"
)

var errTooLarge = errors.New("git's output is over the limit")

// FeedUpTo is Feed for output of any size: it stops git after that many bytes.
// It returns what git had printed by then, or by the time it failed, and whether that is all.
func (r *Repo) FeedUpTo(ctx context.Context, limit int, input string, args ...string) (output string, whole bool) {
	output, err := r.runUpTo(ctx, limit, input, args)
	return output, err == nil
}

// Binary is Feed for output that must be kept byte for byte. It fails if there is more than the limit.
func (r *Repo) Binary(ctx context.Context, limit int, input string, args ...string) ([]byte, error) {
	output, err := r.runUpTo(ctx, limit, input, args)
	if err != nil {
		return nil, err
	}
	return []byte(output), nil
}

func (r *Repo) runUpTo(ctx context.Context, limit int, input string, args []string) (string, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	out := &boundedWriter{room: limit, stop: stop}
	err := r.run(ctx, input, out, args)
	if out.room < 0 {
		err = errTooLarge
	}
	return out.text.String(), err
}

// boundedWriter keeps text for as long as it has room. Past that, room is negative and stop has been called.
type boundedWriter struct {
	text strings.Builder
	room int
	stop func()
}

func (w *boundedWriter) Write(p []byte) (int, error) {
	n := min(len(p), max(w.room, 0))
	w.text.Write(p[:n])
	if w.room -= len(p); w.room < 0 {
		w.stop()
		return n, errTooLarge
	}
	return n, nil
}
