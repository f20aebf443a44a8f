package carry

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"filippo.io/age"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/stateport/stateport/internal/sys/atomicfile"
)

// KeyVariable is the environment variable that holds a key in place of the key file.
const KeyVariable = "STATEPORT_KEY"

// ErrNoKey means that neither the variable nor the key file holds a key.
var ErrNoKey = errors.New("there is no key on this machine")

// Key encrypts, signs and decrypts all that one user carries.
type Key struct {
	identity *age.X25519Identity
	// published says that it came with its public half, as from age-keygen, so others may know that.
	published bool
}

// Secret returns the key in age's notation.
func (k Key) Secret() string { return k.identity.String() }

// id tells this key from others. Neither half of the key can be derived from it.
func (k Key) id() string { return k.mac("stateport refs")[:16] }

// refPrefix is where this key's refs lie on a remote.
func (k Key) refPrefix() string { return refRoot + k.id() + "/" }

// mac returns a code for a text that only a holder of the secret half can work out.
func (k Key) mac(text string) string {
	mac := hmac.New(sha256.New, []byte(k.Secret()))
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil))
}

// text returns the content of a key file.
func (k Key) text() []byte {
	if k.published {
		return fmt.Appendf(nil, "# public key: %s\n%s\n", k.identity.Recipient(), k.Secret())
	}
	return []byte(k.Secret() + "\n")
}

// ReadKey finds the one key in a text, whatever surrounds it. Its errors quote nothing of the text.
func ReadKey(r io.Reader) (Key, error) {
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(r, 64<<10), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return Key{}, err
	}
	found := regexp.MustCompile(`AGE-SECRET-KEY-1[0-9A-Z]*`).FindAllString(strings.ToUpper(string(text)), -1)
	if len(found) == 0 {
		return Key{}, errors.New("it holds no key; a key begins with AGE-SECRET-KEY-1")
	}
	for _, other := range found {
		if other != found[0] {
			return Key{}, errors.New("it holds more than one key")
		}
	}
	identity, err := age.ParseX25519Identity(found[0])
	if err != nil {
		return Key{}, errors.New("the key is cut short or mistyped")
	}
	return Key{identity, strings.Contains(strings.ToLower(string(text)), identity.Recipient().String())}, nil
}

// LoadKey returns the key in the environment, or else the one in the key file.
func LoadKey(getenv func(string) string) (Key, error) {
	if text := getenv(KeyVariable); strings.TrimSpace(text) != "" {
		key, err := ReadKey(strings.NewReader(text))
		if err != nil {
			return key, fmt.Errorf("cannot use %s: %w", KeyVariable, err)
		}
		return key, nil
	}
	path, err := KeyPath()
	if err != nil {
		return Key{}, ErrNoKey
	}
	return readKeyFile(path)
}

func readKeyFile(path string) (Key, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Key{}, ErrNoKey
	} else if err != nil {
		return Key{}, fmt.Errorf("cannot read the key: %w", err)
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && info.Mode().Perm()&0o077 != 0 {
		_ = file.Chmod(0o600) // a copied file may be open to others; a mounted secret cannot be changed
	}
	key, err := ReadKey(file)
	if err != nil {
		return key, fmt.Errorf("cannot use %s: %w", path, err)
	}
	return key, nil
}

// KeyPath returns the path of the key file, which may not exist.
func KeyPath() (string, error) {
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder to keep the key in: %w", err)
	}
	return filepath.Join(dir, "stateport", "key"), nil
}

// EnsureKey is LoadKey, but makes a key if there is none, and says so.
func EnsureKey(getenv func(string) string) (key Key, made bool, err error) {
	key, err = LoadKey(getenv)
	if !errors.Is(err, ErrNoKey) {
		return key, false, err
	}
	if key.identity, err = age.GenerateX25519Identity(); err != nil {
		return key, false, err
	}
	err = changeKeyFile(func(path string) error {
		if other, err := readKeyFile(path); !errors.Is(err, ErrNoKey) {
			key = other // another process was quicker
			return err
		}
		made = true
		return atomicfile.Write(path, 0o600, key.text())
	})
	return key, made, err
}

// StoreKey writes the key file. If that held anything else, a copy is kept and its path returned.
func StoreKey(key Key) (former string, err error) {
	err = changeKeyFile(func(path string) error {
		if old, err := readKeyFile(path); err == nil && old.Secret() == key.Secret() {
			if old.published || !key.published {
				return nil
			}
			return atomicfile.Write(path, 0o600, key.text())
		}
		if content, err := os.ReadFile(path); err == nil {
			former = path + ".old-" + randomName(4)
			if err := atomicfile.Write(former, 0o600, content); err != nil {
				return err
			}
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return atomicfile.Write(path, 0o600, key.text())
	})
	return former, err
}

func changeKeyFile(change func(path string) error) error {
	path, err := KeyPath()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return fmt.Errorf("cannot keep the key: %w", err)
	}
	unlock, err := lock(path + ".lock")
	if err != nil {
		return fmt.Errorf("cannot keep the key: %w", err)
	}
	defer unlock()
	return change(path)
}

func randomName(length int) string { return strings.ToLower(rand.Text()[:length]) }
