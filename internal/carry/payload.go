package carry

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/hmac"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"filippo.io/age"

	"github.com/stateport/stateport/internal/evidence/workcopy"
	"github.com/stateport/stateport/port"
)

const (
	// Version 1 differs only in that its manifest is not signed.
	unsignedVersion = 1
	payloadVersion  = 2
	// maxPayload bounds all the parts of one machine, before compression.
	maxPayload  = 1 << 30
	maxManifest = 64 << 20
)

// manifest says what a machine has pushed. A payload is a manifest and its parts.
type manifest struct {
	Version int `json:"version"`
	// ID is new for each push.
	ID       string    `json:"id"`
	Machine  string    `json:"machine"`
	PushedAt time.Time `json:"pushed_at"`
	Project  project   `json:"project"`
	// Parts is oldest first. A later push lists the parts of earlier ones again.
	Parts []part `json:"parts"`

	// Worktree is git's name for the one that was pushed from. Work is nil without git.
	Worktree string   `json:"worktree,omitempty"`
	Work     *version `json:"work,omitempty"`
	// Commits counts the unpushed commits, and Bases are the pushed ones that the code rests on.
	Commits int      `json:"commits,omitempty"`
	Bases   []string `json:"bases,omitempty"`
	// Contents says where the uncommitted files' content is, by its sum.
	Contents map[string]location `json:"contents,omitempty"`
}

// version is one state of a worktree's code, and the states that it was made from.
type version struct {
	ID string `json:"id"`
	// At is when it was first pushed.
	At time.Time `json:"at,omitzero"`
	// After has the ids of the versions that it was made from.
	After []string `json:"after,omitempty"`
	// Left lists those of After whose work was moved to a stash or another branch, which a push leaves behind.
	Left []string       `json:"left,omitempty"`
	Code *workcopy.Code `json:"code"`
}

// includes reports whether v is the other version, or was made from it. Either may be nil.
func (v *version) includes(other *version) bool {
	return v != nil && other != nil && (v.ID == other.ID || slices.Contains(v.After, other.ID))
}

type partKind string

const (
	recordPart    partKind = "record"    // port excerpts, one line of JSON each
	snapshotsPart partKind = "snapshots" // a git pack
	commitsPart   partKind = "commits"   // a git pack
	filesPart     partKind = "files"     // contents, end to end
)

type part struct {
	Name string   `json:"name"`
	Kind partKind `json:"kind"`
	Size int      `json:"size"`
	Sum  string   `json:"sum"`
	// Blobs is how many git objects hold it on a remote.
	Blobs int `json:"blobs,omitempty"`
}

type location struct {
	Part   string `json:"part"`
	Offset int    `json:"offset"`
	Size   int    `json:"size"`
}

func (m *manifest) size() (total int) {
	for _, p := range m.Parts {
		total += p.Size
	}
	return total
}

// partsOf returns the parts of a kind, except those that are named.
func (m *manifest) partsOf(kind partKind, except ...string) []part {
	return slices.DeleteFunc(slices.Clone(m.Parts), func(p part) bool { return p.Kind != kind || slices.Contains(except, p.Name) })
}

// signedManifest is a manifest as it is sent. The manifest has each part's sum, so its MAC stands for the parts too.
type signedManifest struct {
	Version  int             `json:"version"`
	MAC      string          `json:"mac"`
	Manifest json.RawMessage `json:"manifest"`
}

func (k Key) manifestMAC(text []byte) string { return k.mac("stateport manifest\n" + string(text)) }

func (k Key) sign(m *manifest) ([]byte, error) {
	text, err := json.Marshal(m)
	if err != nil {
		return nil, err
	}
	return json.Marshal(signedManifest{Version: payloadVersion, MAC: k.manifestMAC(text), Manifest: text})
}

func (k Key) parseManifest(data []byte) (*manifest, error) {
	var signed signedManifest
	switch err := json.Unmarshal(data, &signed); {
	case signed.Version > payloadVersion:
		return nil, errors.New("a newer Stateport wrote it; upgrade Stateport to use it")
	case err != nil, signed.Version < unsignedVersion:
		return nil, ErrDamaged
	case signed.Version == unsignedVersion: // the data is the bare manifest
	case !hmac.Equal([]byte(signed.MAC), []byte(k.manifestMAC(signed.Manifest))):
		return nil, errors.New("it is not signed with your key, so someone else wrote it")
	default:
		data = signed.Manifest
	}
	m := &manifest{}
	if json.Unmarshal(data, m) != nil || m.Version != signed.Version || m.Work != nil && m.Work.Code == nil {
		return nil, ErrDamaged
	}
	for _, p := range m.Parts {
		if p.Size < 0 || p.Size > maxPayload || p.Blobs < 0 || p.Blobs > 2*maxPayload/blobSize {
			return nil, ErrDamaged
		}
	}
	if slices.ContainsFunc(slices.Concat(m.Bases, m.Project.Roots), func(id string) bool { return !workcopy.IsObjectID(id) }) || m.size() > maxPayload {
		return nil, ErrDamaged
	}
	if m.Work != nil {
		m.Work.At = cmp.Or(m.Work.At, m.PushedAt)
		return m, m.Work.Code.Validate()
	}
	return m, nil
}

// payload is a manifest that was received, and the means to read its parts.
type payload struct {
	*manifest
	// loaded has the content of parts by name. read, if set, gets those that it lacks.
	loaded map[string][]byte
	read   func([]part) ([][]byte, error)
	// excerpts is the record, as far as readRecord was asked for it.
	excerpts []port.Excerpt
	// own says that this clone pushed it.
	own bool
}

// load reads the parts that are not loaded yet, and checks each against its sum in the manifest.
func (p *payload) load(lists ...[]part) error {
	parts := slices.DeleteFunc(slices.Concat(lists...), func(one part) bool { return p.loaded[one.Name] != nil })
	if len(parts) == 0 {
		return nil
	}
	contents, err := p.read(parts)
	if err != nil {
		return err
	}
	for i, one := range parts {
		if workcopy.Sum(contents[i]) != one.Sum {
			return ErrDamaged
		}
		p.loaded[one.Name] = contents[i]
	}
	return nil
}

// content returns an uncommitted file's content.
func (p *payload) content(sum string) ([]byte, error) {
	if sum == workcopy.Sum(nil) {
		return nil, nil // it may be in no part
	}
	at := p.Contents[sum]
	if err := p.load(slices.DeleteFunc(p.partsOf(filesPart), func(one part) bool { return one.Name != at.Part })); err != nil {
		return nil, err
	}
	all := p.loaded[at.Part]
	if at.Offset < 0 || at.Size < 0 || at.Size > len(all)-at.Offset || workcopy.Sum(all[at.Offset:][:at.Size]) != sum {
		return nil, ErrDamaged
	}
	return all[at.Offset:][:at.Size], nil
}

// seal compresses and encrypts a text.
func (k Key) seal(sealed io.Writer, plain io.Reader) error {
	encrypted, err := age.Encrypt(sealed, k.identity.Recipient())
	if err != nil {
		return err
	}
	compressed, _ := gzip.NewWriterLevel(encrypted, gzip.BestSpeed) // it fails only for an invalid level
	_, err = io.Copy(compressed, plain)
	return cmp.Or(err, compressed.Close(), encrypted.Close())
}

// unseal returns a reader of what was sealed. Only at its end is the text known to be undamaged.
func (k Key) unseal(sealed io.Reader) (io.Reader, error) {
	decrypted, err := age.Decrypt(sealed, k.identity)
	if _, wrongKey := errors.AsType[*age.NoIdentityMatchError](err); wrongKey {
		return nil, fmt.Errorf("%w, or its beginning was altered", ErrWrongKey)
	} else if err != nil {
		return nil, ErrDamaged
	}
	plain, err := gzip.NewReader(decrypted)
	if err != nil {
		return nil, ErrDamaged
	}
	return plain, nil
}

// unsealAll returns a sealed text of at most limit bytes.
func (k Key) unsealAll(sealed []byte, limit int) ([]byte, error) {
	plain, err := k.unseal(bytes.NewReader(sealed))
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(io.LimitReader(plain, int64(limit)+1))
	if err != nil || len(content) > limit {
		return nil, ErrDamaged
	}
	return content, nil
}
