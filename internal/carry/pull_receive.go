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

// receive returns this project's payloads, oldest first, once their new record is seen to be whole.
func (p *puller) receive(ctx context.Context) (arrivals []*arrival, err error) {
	var roots []string
	if p.state != nil {
		roots = p.state.Roots
	}
	here := describeProject(ctx, p.e, p.target, roots)
	check := func(received *payload, own bool) error {
		if !here.owns(ctx, p.e, received.manifest) {
			return fmt.Errorf("%w (%s)", ErrOtherProject, received.Project.Folder)
		}
		if err := p.checkSigned(received.manifest); err != nil {
			return err
		}
		a := &arrival{payload: received, own: own}
		if err := a.load(untaken(received, snapshotsPart, p.taken.Parts), untaken(received, recordPart, p.taken.Parts)); err != nil {
			return err
		}
		if err := a.readRecord(p.taken.Parts); err != nil {
			return err
		}
		arrivals = append(arrivals, a)
		return nil
	}
	if p.state != nil {
		p.state.Roots = here.Roots
	}
	if p.target.file != "" {
		received, err := readFile(p.key, p.target.file)
		if err == nil {
			err = check(received, p.state != nil && slices.Contains(p.state.Files, received.ID))
		}
		return arrivals, err
	}
	err = p.receiveRefs(ctx, check)
	slices.SortStableFunc(arrivals, func(a, b *arrival) int { return a.PushedAt.Compare(b.PushedAt) })
	return arrivals, err
}

// checkSigned lets an unsigned payload in only while it is likely to be the user's own from before an
// upgrade: the key's public half is not known to have been shown, and no other machine is known to sign.
func (p *puller) checkSigned(m *manifest) error {
	switch {
	case m.Version != unsignedVersion, p.unsigned:
	case p.key.published, p.state != nil && slices.Contains(p.state.Signed, p.key.refPrefix()):
		return ErrUnsigned
	default:
		p.e.Warn("the push from %s is not signed; upgrade Stateport there, and push again", m.Machine)
	}
	return nil
}

func (p *puller) noteSigned(arrivals []*arrival) error {
	unsignedOrOwn := func(a *arrival) bool { return a.Version == unsignedVersion || a.own }
	if slices.Contains(p.state.Signed, p.key.refPrefix()) || slices.ContainsFunc(arrivals, unsignedOrOwn) {
		return nil
	}
	p.state.Signed = append(p.state.Signed, p.key.refPrefix())
	return p.state.save()
}

func (a *arrival) readRecord(taken []string) (err error) {
	parts := untaken(a.payload, recordPart, taken)
	if err := a.load(parts); err != nil {
		return err
	}
	a.excerpts, err = decodeRecord(a.payload, parts)
	return err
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

// receiveRefs hands each of the other machines' payloads to take. It fails only if no ref is of use.
func (p *puller) receiveRefs(ctx context.Context, take func(received *payload, own bool) error) error {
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
		if p.state != nil && slices.Contains(p.state.Pushed[p.target.id()], commits[ref]) && !p.e.Store.Changed().IsZero() {
			own = append(own, ref)
		} else {
			others = append(others, ref)
		}
	}
	// This clone's own ref has nothing new, but serves as a backup where there is no other.
	var passedOver error
	for _, refs := range [][]string{others, own} {
		usable := false
		for _, ref := range refs {
			received, err := r.open(ctx, commits[ref])
			if err == nil {
				err = take(received, slices.Contains(own, ref))
			}
			switch {
			case errors.Is(err, ErrOtherProject):
				passedOver = err // several projects may share one remote
			case errors.Is(err, ErrUnsigned) && len(others) > 1:
				passedOver = err
				p.e.Warn("%s is passed over: %v", ref, err)
			case err != nil:
				p.failures = append(p.failures, fmt.Errorf("%s: %w", ref, err))
			}
			usable = usable || err == nil
		}
		if usable {
			return nil
		}
	}
	return cmp.Or(errors.Join(p.failures...), passedOver)
}
