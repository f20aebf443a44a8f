package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/stateport/stateport/internal/agent"
	"github.com/stateport/stateport/internal/engine"
	"github.com/stateport/stateport/internal/text/prose"
	"github.com/stateport/stateport/timeline"
)

// ErrEmptyTranscript is the cause of a failure to import a conversation in which nothing happened.
var ErrEmptyTranscript = errors.New("it holds no prompt, reply, command or edit that Stateport can read")

// Import is one transcript that is about to be imported.
type Import struct {
	recorder *recorder
	host     agent.Host
	path     string
	// ahead is as in transcriptReader.
	ahead func() fileReading
}

// NewImport begins to read a transcript if it is short and new to the store, so
// that a caller with several can record one while the next is read.
func NewImport(ctx context.Context, e *engine.Engine, host agent.Host, path string) *Import {
	const short = 32 << 20
	im := &Import{recorder: &recorder{Engine: e}, host: host, path: path}
	id := agent.SessionID(host, path)
	history, err := im.recorder.history()
	isNew := err != nil || holderOf(history, host.Name(), id).port == nil
	if info, err := os.Stat(path); isNew && err == nil && info.Size() < short {
		im.ahead = sync.OnceValue(func() fileReading { return readInBatches(ctx, host, path, agent.Cursor{}, nil) })
		go im.ahead()
	}
	return im
}

// Record records what is new in the conversation: in the active port if that
// follows it, and otherwise in a paused port of its own. progress may be nil.
func (im *Import) Record(ctx context.Context, progress func(done, size int64)) (result engine.Imported, err error) {
	err = retryIfOvertaken(func() error {
		result, err = im.tryRecord(ctx, progress)
		im.ahead = nil // it was read for a store without the conversation
		return err
	})
	return result, err
}

func (im *Import) tryRecord(ctx context.Context, progress func(done, size int64)) (engine.Imported, error) {
	r, host := im.recorder, im.host
	path, err := filepath.Abs(im.path)
	if err != nil {
		return engine.Imported{}, err
	}
	id := agent.SessionID(host, path)
	history := timeline.NewHistory(nil)
	if r.Store.Exists() {
		if history, err = r.history(); err != nil {
			return engine.Imported{}, err
		}
	}
	known := holderOf(history, host.Name(), id)
	session := known.session
	session.Host, session.ID, session.Transcript = host.Name(), id, path

	read, reader := newReading(session), r.transcriptReader()
	reader.progress, reader.ahead = progress, im.ahead
	if err := reader.read(ctx, host, read, r.extentFromOutside(history, completed)(session)); err != nil {
		return engine.Imported{}, err
	}
	events, _ := read.reconcile(nil)
	result := engine.Imported{Added: len(events)}
	if len(events) == 0 {
		if read.facts == 0 && known.port == nil {
			return result, fmt.Errorf("%s: %w", path, ErrEmptyTranscript)
		}
		return result, nil
	}
	if read.leftOut > 0 {
		result.Unmapped = []string{prose.Count(read.leftOut, "step") + " from the middle, which stay in the transcript: one reading keeps the first and the newest"}
	}

	var p *timeline.Port
	if known.port != nil && known.port.Status == timeline.Active {
		p, err = known.port, r.appendTo(ctx, history, known.port, known, read)
	} else {
		branch := r.Branch()
		if _, here := below(r.Store.Root(), read.about.Dir); here && read.about.Branch != "HEAD" && r.Repo != nil {
			branch = cmp.Or(read.about.Branch, branch)
		}
		p, err = r.writePaused(ctx, history, importedParent(history, known.port, branch, events), branch, read)
	}
	if err != nil {
		return engine.Imported{}, err
	}
	result.PortIDs = []string{p.ID}
	return result, nil
}
