package carry

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/stateport/stateport/internal/sys/git"
)

const (
	refRoot      = "refs/stateport/"
	manifestName = "manifest"
	// A part is cut into objects of blobSize, which is what a push holds in memory. Version 1 cut at maxBlob.
	blobSize = 8 << 20
	maxBlob  = 48 << 20
)

// errRefMoved means that the remote's ref is not where this machine left it.
var errRefMoved = errors.New("the ref has moved")

// remote reaches a git remote from a bare repository of our own, so that the user's
// repository gains no ref and no object. Git runs there with the user's configuration.
type remote struct {
	git *git.Repo
	// name is a remote's name or its address.
	name string
	key  Key
}

// openRemote makes the repository in dir if it is not there.
func openRemote(ctx context.Context, repo *git.Repo, t target, key Key, dir string) (*remote, error) {
	if _, err := os.Stat(dir); err != nil {
		if _, err := repo.Output(ctx, "init", "--quiet", "--bare", "--template=", "--object-format="+t.config.objectFormat, dir); err != nil {
			return nil, err
		}
	}
	own := repo.Online().With("GIT_DIR="+dir, KeyVariable+"=")
	return &remote{git: own.With(t.config.environment(ctx, own)...), name: t.addresses[0], key: key}, nil
}

// runOnline runs a command that talks to the remote. The user's hooks and push options are about
// their code, so they are left out. What is encrypted does not compress, so git does not try.
func (r *remote) runOnline(ctx context.Context, args ...string) (string, error) {
	settings := []string{"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsync=none", "-c", "pack.window=0", "-c", "core.compression=0", "-c", "push.pushOption="}
	if !strings.ContainsAny(r.name, `/\:=`) {
		settings = append(settings, "-c", "remote."+r.name+".mirror=false")
	}
	out, err := r.git.Output(ctx, slices.Concat(settings, git.LittleMemory, args)...)
	if err != nil {
		return "", fmt.Errorf("%w: %w", ErrTransport, err)
	}
	return out, nil
}

// list returns the commits of the remote's refs that begin with a prefix, by ref.
func (r *remote) list(ctx context.Context, prefix string) (map[string]string, error) {
	listing, err := r.runOnline(ctx, "ls-remote", "--refs", "--", r.name, prefix+"*")
	return parseRefs(listing, prefix), err
}

// parseRefs reads lines of a commit, a tab and a ref. It keeps the refs that begin with the prefix.
func parseRefs(listing, prefix string) map[string]string {
	commits := map[string]string{}
	for line := range strings.Lines(listing) {
		if commit, ref, _ := strings.Cut(strings.TrimSpace(line), "\t"); strings.HasPrefix(ref, prefix) {
			commits[ref] = commit
		}
	}
	return commits
}

// commit stores the manifest and the new parts, on top of a parent if there is one, and returns the commit and the bytes that it added.
func (r *remote) commit(ctx context.Context, out *outgoing, parent string) (id string, size int, err error) {
	commands, feed := io.Pipe()
	blobs := &blobWriter{commands: bufio.NewWriter(feed)}
	var writing sync.WaitGroup
	writing.Go(func() { feed.CloseWithError(r.writeCommit(blobs, out, parent)) })
	var answer strings.Builder
	settings := []string{"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsync=none", "-c", "core.compression=0", "-c", "fastimport.unpackLimit=0"}
	err = r.git.Stream(ctx, commands, &answer, slices.Concat(settings, git.LittleMemory, []string{"fast-import", "--quiet", "--force", "--done", "--depth=0"})...)
	commands.CloseWithError(err)
	writing.Wait()
	return strings.TrimSpace(answer.String()), blobs.total, err
}

// writeCommit writes the input of `git fast-import`. A failure to write shows when that is flushed.
func (r *remote) writeCommit(w *blobWriter, out *outgoing, parent string) error {
	fmt.Fprintf(w.commands, "commit refs/outgoing\nmark :1\ncommitter Stateport <stateport@invalid> %d +0000\ndata 10\nStateport\n", out.Manifest.PushedAt.Unix())
	if parent != "" {
		fmt.Fprintf(w.commands, "from %s\n", parent)
	}
	for _, one := range out.dropped {
		for i := range one.Blobs {
			fmt.Fprintf(w.commands, "D %s\n", one.blobName(i))
		}
	}
	for i, one := range out.Manifest.Parts {
		if content := out.spools[one.Name]; content != nil {
			w.part = &out.Manifest.Parts[i]
			if err := r.key.seal(w, content.reader()); err != nil {
				return err
			}
			w.cut()
		}
	}
	var sealed bytes.Buffer
	text, err := r.key.sign(&out.Manifest)
	if err = cmp.Or(err, r.key.seal(&sealed, bytes.NewReader(text))); err != nil {
		return err
	}
	w.put(manifestName, sealed.Bytes())
	fmt.Fprint(w.commands, "\nget-mark :1\ndone\n")
	return w.commands.Flush()
}

// blobWriter cuts what is written to it into a part's objects.
type blobWriter struct {
	commands *bufio.Writer
	part     *part
	pending  []byte
	total    int
}

func (w *blobWriter) Write(content []byte) (int, error) {
	if w.pending = append(w.pending, content...); len(w.pending) >= blobSize {
		w.cut()
	}
	return len(content), nil
}

func (w *blobWriter) cut() {
	w.put(w.part.blobName(w.part.Blobs), w.pending)
	w.part.Blobs, w.pending = w.part.Blobs+1, w.pending[:0]
}

func (w *blobWriter) put(name string, content []byte) {
	fmt.Fprintf(w.commands, "M 100644 inline %s\ndata %d\n", name, len(content))
	_, _ = w.commands.Write(content)
	w.total += len(content)
}

func (p part) blobName(i int) string { return p.Name + "." + strconv.Itoa(i) }

// push fast-forwards a ref to a commit. With a lease it forces the ref, provided that the ref is still at the lease.
func (r *remote) push(ctx context.Context, commit, ref, lease string) error {
	args := []string{"push", "--quiet", "--no-verify", "--no-follow-tags", "--no-signed", "--no-thin", "--recurse-submodules=no"}
	if lease != "" {
		args = append(args, "--force-with-lease="+ref+":"+lease)
	}
	_, err := r.runOnline(ctx, append(args, "--", r.name, commit+":"+ref)...)
	for _, refusal := range []string{"(non-fast-forward)", "(fetch first)", "(stale info)", "cannot lock ref"} {
		if err != nil && strings.Contains(err.Error(), refusal) {
			return errors.Join(errRefMoved, err)
		}
	}
	return err
}

// fetchFromAny fetches from each address in turn, until one has refs. It fails only if none can be
// reached. Afterwards r talks to the address that had refs, or else to the first that answered.
func (r *remote) fetchFromAny(ctx context.Context, addresses []string) (map[string]string, error) {
	var failures []error
	reached := ""
	for _, r.name = range addresses {
		commits, err := r.fetch(ctx)
		if len(commits) > 0 {
			return commits, err
		}
		if err != nil {
			failures = append(failures, err)
		} else {
			reached = cmp.Or(reached, r.name)
		}
	}
	if r.name = reached; reached == "" {
		return nil, failures[0]
	}
	return nil, nil
}

// fetch brings in this key's refs, and returns their commits by ref.
func (r *remote) fetch(ctx context.Context) (map[string]string, error) {
	prefix := r.key.refPrefix()
	_, err := r.runOnline(ctx, "fetch", "--quiet", "--prune", "--no-tags", "--no-filter", "--no-auto-gc", "--no-write-commit-graph", "--recurse-submodules=no",
		"--no-show-forced-updates", "--refmap=", "--", r.name, "+"+prefix+"*:"+prefix+"*")
	if err != nil {
		return nil, err
	}
	listing, err := r.git.Output(ctx, "for-each-ref", "--format=%(objectname)%09%(refname)", prefix)
	return parseRefs(listing, prefix), err
}

// open returns the payload of a commit that was fetched. Its parts are read when they are needed.
func (r *remote) open(ctx context.Context, commit string) (*payload, error) {
	blobs, err := r.blobs(ctx, commit, []string{manifestName})
	if err != nil {
		return nil, err
	}
	text, err := r.key.unsealAll(blobs[0], maxManifest)
	if errors.Is(err, ErrWrongKey) {
		return nil, ErrDamaged // only this key leads to that ref
	} else if err != nil {
		return nil, err
	}
	m, err := r.key.parseManifest(text)
	if err != nil {
		return nil, err
	}
	read := func(parts []part) ([][]byte, error) { return r.readParts(ctx, commit, parts) }
	return &payload{manifest: m, loaded: map[string][]byte{}, read: read}, nil
}

func (r *remote) readParts(ctx context.Context, commit string, parts []part) ([][]byte, error) {
	var names []string
	for _, one := range parts {
		for i := range one.Blobs {
			names = append(names, one.blobName(i))
		}
	}
	blobs, err := r.blobs(ctx, commit, names)
	if err != nil {
		return nil, err
	}
	contents := make([][]byte, len(parts))
	for i, one := range parts {
		if contents[i], err = r.key.unsealAll(bytes.Join(blobs[:one.Blobs], nil), one.Size); err != nil {
			return nil, ErrDamaged
		}
		blobs = blobs[one.Blobs:]
	}
	return contents, nil
}

// blobs returns the content of a commit's files.
func (r *remote) blobs(ctx context.Context, commit string, names []string) ([][]byte, error) {
	var input strings.Builder
	for _, name := range names {
		input.WriteString(commit + ":" + name + "\n")
	}
	out, err := r.git.Binary(ctx, min(len(names)*(maxBlob+100), maxPayload+maxManifest), input.String(), "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return nil, cmp.Or(ctx.Err(), ErrDamaged)
	}
	blobs := make([][]byte, len(names))
	for i := range blobs {
		heading, rest, _ := bytes.Cut(out, []byte("\n"))
		size, err := strconv.Atoi(string(heading))
		if err != nil || size >= len(rest) {
			return nil, ErrDamaged
		}
		blobs[i], out = rest[:size], rest[size+1:]
	}
	return blobs, nil
}
