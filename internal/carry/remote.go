package carry

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/stateport/stateport/internal/sys/git"
)

const (
	refRoot      = "refs/stateport/"
	manifestName = "manifest"
	// maxBlob keeps each object below the size at which hosting services warn.
	maxBlob = 48 << 20
)

// errRefMoved means that the remote's ref is not where this machine left it.
var errRefMoved = errors.New("the ref has moved")

// remote reaches a git remote from a bare repository of our own, so that the
// user's gains no ref and no object. It includes the configuration of theirs.
type remote struct {
	git  *git.Repo
	name string
	key  Key
}

// openRemote makes the repository in dir if it is not there.
func openRemote(ctx context.Context, repo *git.Repo, t target, key Key, dir string) (*remote, error) {
	if _, err := os.Stat(dir); err != nil {
		if _, err := repo.Output(ctx, "init", "--quiet", "--bare", "--template=", "--object-format="+t.config.objectFormat, dir); err != nil {
			return nil, err
		}
		own := repo.With("GIT_DIR=" + dir)
		if _, err := own.Output(ctx, "config", "--file", filepath.Join(dir, "config"), "include.path", filepath.Join(repo.CommonDir, "config")); err != nil {
			return nil, err
		}
	}
	return &remote{git: repo.Online().With("GIT_DIR="+dir, KeyVariable+"="), name: t.remote, key: key}, nil
}

// reach runs a command that talks to the remote. The user's hooks and push options are about
// their code, so they are left out. What is encrypted does not compress, so git does not try.
func (r *remote) reach(ctx context.Context, args ...string) (string, error) {
	settings := []string{"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsync=none", "-c", "pack.window=0", "-c", "core.compression=0", "-c", "push.pushOption="}
	if !strings.ContainsAny(r.name, `/\:=`) {
		settings = append(settings, "-c", "remote."+r.name+".mirror=false")
	}
	out, err := r.git.Output(ctx, append(settings, args...)...)
	if err != nil {
		return "", fmt.Errorf("%w: %w", ErrTransport, err)
	}
	return out, nil
}

// list returns the commits of the remote's refs that begin with a prefix, by ref.
func (r *remote) list(ctx context.Context, prefix string) (map[string]string, error) {
	listing, err := r.reach(ctx, "ls-remote", "--refs", "--", r.name, prefix+"*")
	commits := map[string]string{}
	for line := range strings.Lines(listing) {
		if commit, ref, _ := strings.Cut(strings.TrimSpace(line), "\t"); strings.HasPrefix(ref, prefix) {
			commits[ref] = commit
		}
	}
	return commits, err
}

// commit stores the manifest and the parts that are held, on top of a parent if
// there is one, and returns the commit and the bytes that it added.
func (r *remote) commit(ctx context.Context, p *payload, parent string, dropped []part) (id string, size int, err error) {
	var stream bytes.Buffer
	fmt.Fprintf(&stream, "commit refs/outgoing\nmark :1\ncommitter Stateport <stateport@invalid> %d +0000\ndata 10\nStateport\n", p.PushedAt.Unix())
	if parent != "" {
		fmt.Fprintf(&stream, "from %s\n", parent)
	}
	put := func(name string, content []byte) {
		fmt.Fprintf(&stream, "M 100644 inline %s\ndata %d\n%s\n", name, len(content), content)
		size += len(content)
	}
	for _, one := range dropped {
		for i := range one.Blobs {
			fmt.Fprintf(&stream, "D %s\n", one.blobName(i))
		}
	}
	for i := range p.Parts {
		one := &p.Parts[i]
		if one.Blobs > 0 {
			continue
		}
		sealed, err := r.key.seal(p.held[one.Name])
		if err != nil {
			return "", 0, err
		}
		for blob := range slices.Chunk(sealed, maxBlob) {
			put(one.blobName(one.Blobs), blob)
			one.Blobs++
		}
	}
	text, err := json.Marshal(p.manifest)
	if err != nil {
		return "", 0, err
	}
	sealed, err := r.key.seal(text)
	if err != nil {
		return "", 0, err
	}
	put(manifestName, sealed)
	stream.WriteString("\nget-mark :1\ndone\n")
	id, err = r.git.Feed(ctx, stream.String(), "-c", "core.hooksPath="+os.DevNull, "-c", "core.fsync=none", "-c", "core.compression=0", "-c", "fastimport.unpackLimit=0",
		"fast-import", "--quiet", "--force", "--done", "--depth=0")
	return id, size, err
}

func (p part) blobName(i int) string { return p.Name + "." + strconv.Itoa(i) }

// push moves a ref forward to a commit, or with a lease from that commit to any.
func (r *remote) push(ctx context.Context, commit, ref, lease string) error {
	args := []string{"push", "--quiet", "--no-verify", "--no-follow-tags", "--no-signed", "--no-thin", "--recurse-submodules=no"}
	if lease != "" {
		args = append(args, "--force-with-lease="+ref+":"+lease)
	}
	_, err := r.reach(ctx, append(args, "--", r.name, commit+":"+ref)...)
	if err != nil && (strings.Contains(err.Error(), "(non-fast-forward)") || strings.Contains(err.Error(), "(fetch first)")) {
		return errors.Join(errRefMoved, err)
	}
	return err
}

// fetch brings in this key's refs, and returns their commits by ref.
func (r *remote) fetch(ctx context.Context) (map[string]string, error) {
	prefix := r.key.refPrefix()
	_, err := r.reach(ctx, "fetch", "--quiet", "--prune", "--no-tags", "--no-filter", "--no-auto-gc", "--no-write-commit-graph", "--recurse-submodules=no",
		"--no-show-forced-updates", "--refmap=", "--", r.name, "+"+prefix+"*:"+prefix+"*")
	if err != nil {
		return nil, err
	}
	listing, err := r.git.Output(ctx, "for-each-ref", "--format=%(refname) %(objectname)", prefix)
	commits := map[string]string{}
	for line := range strings.Lines(listing) {
		ref, commit, _ := strings.Cut(strings.TrimSpace(line), " ")
		commits[ref] = commit
	}
	return commits, err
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
	m, err := parseManifest(text)
	if err != nil {
		return nil, err
	}
	read := func(parts []part) ([][]byte, error) { return r.readParts(ctx, commit, parts) }
	return &payload{manifest: m, held: map[string][]byte{}, read: read}, nil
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
