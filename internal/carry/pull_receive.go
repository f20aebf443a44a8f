package carry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// receive fills in the payloads.
func (p *puller) receive(ctx context.Context) error {
	p.here = describeProject(ctx, p.e, p.target, p.state.Roots)
	p.state.Roots = p.here.Roots
	if p.target.file == "" {
		return p.receiveRefs(ctx)
	}
	received, err := readFile(p.key, p.target.file)
	if err != nil {
		return err
	}
	received.own = slices.Contains(p.state.Files, received.ID)
	return p.accept(ctx, received)
}

// accept adds a payload if it is this project's and the user's, and its new record and snapshots are undamaged.
func (p *puller) accept(ctx context.Context, received *payload) error {
	if !p.here.owns(ctx, p.e, received.manifest) {
		return fmt.Errorf("%w (%s)", errOtherProject, received.Project.Folder)
	}
	if err := p.checkSigned(received.manifest); err != nil {
		return err
	}
	// The record is loaded here too, so that one git process reads it all.
	if err := received.load(received.partsOf(snapshotsPart, p.taken.Parts...), received.partsOf(recordPart, p.taken.Parts...)); err != nil {
		return err
	}
	if err := received.readRecord(p.taken.Parts); err != nil {
		return err
	}
	p.payloads = append(p.payloads, received)
	return nil
}

// checkSigned accepts an unsigned payload, with a warning, while it is likely to be the user's own from before
// an upgrade. It refuses one if others may know the key's public half, or the other machines are known to sign.
func (p *puller) checkSigned(m *manifest) error {
	switch {
	case m.Version != unsignedVersion, p.unsigned:
	case p.key.published, slices.Contains(p.state.Signed, p.key.refPrefix()):
		return ErrUnsigned
	default:
		p.e.Warn("the push from %s is not signed; upgrade Stateport there, and push again", m.Machine)
	}
	return nil
}

// noteSigned remembers that the other machines sign, once all the payloads are theirs and signed.
func (p *puller) noteSigned() error {
	unsignedOrOwn := func(a *payload) bool { return a.Version == unsignedVersion || a.own }
	if slices.Contains(p.state.Signed, p.key.refPrefix()) || slices.ContainsFunc(p.payloads, unsignedOrOwn) {
		return nil
	}
	p.state.Signed = append(p.state.Signed, p.key.refPrefix())
	return p.state.save()
}

// openRemote works in a temporary folder while there is no store, so that a pull that fails leaves none.
func (p *puller) openRemote(ctx context.Context) (r *remote, err error) {
	if p.cache != nil {
		return openRemote(ctx, p.repo, p.target, p.key, p.cache.repository())
	}
	if p.scratch, err = os.MkdirTemp("", "stateport-"); err != nil {
		return nil, err
	}
	return openRemote(ctx, p.repo, p.target, p.key, filepath.Join(p.scratch, "git"))
}

// receiveRefs accepts each of the other machines' payloads. It fails only if none is accepted.
func (p *puller) receiveRefs(ctx context.Context) error {
	r, err := p.openRemote(ctx)
	if err != nil {
		return err
	}
	commits, err := r.fetchFromAny(ctx, p.target.addresses)
	if err != nil {
		return err
	}
	if len(commits) == 0 {
		if others, _ := r.list(ctx, refRoot); len(others) > 0 { // it only tells two causes apart
			return fmt.Errorf("%w with this key: %w", ErrNothingThere, ErrWrongKey)
		}
		return ErrNothingThere
	}
	var own, others []string
	for _, ref := range slices.Sorted(maps.Keys(commits)) {
		if slices.Contains(p.state.Pushed[p.target.id()], commits[ref]) && !p.e.Store.Changed().IsZero() {
			own = append(own, ref)
		} else {
			others = append(others, ref)
		}
	}
	// This clone's own ref has nothing new, but serves as a backup where there is no other.
	var passedOver error
	for _, refs := range [][]string{others, own} {
		for _, ref := range refs {
			received, err := r.open(ctx, commits[ref])
			if err == nil {
				received.own = slices.Contains(own, ref)
				err = p.accept(ctx, received)
			}
			switch {
			case errors.Is(err, errOtherProject):
				passedOver = err // several projects may share one remote
			case errors.Is(err, ErrUnsigned) && len(others) > 1:
				passedOver = err
				p.e.Warn("%s is passed over: %v", ref, err)
			case err != nil:
				p.failures = append(p.failures, fmt.Errorf("%s: %w", ref, err))
			}
		}
		if len(p.payloads) > 0 {
			slices.SortStableFunc(p.payloads, func(a, b *payload) int { return a.PushedAt.Compare(b.PushedAt) })
			return nil
		}
	}
	return cmp.Or(errors.Join(p.failures...), passedOver)
}
