package carry

import (
	"strings"
	"testing"

	"filippo.io/age"
	"golang.org/x/text/encoding/unicode"
)

func newKey(t *testing.T) Key {
	identity, err := age.GenerateX25519Identity()
	must(t, err)
	return Key{identity: identity}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAKeyIsReadHoweverItWasSaved(t *testing.T) {
	secret := newKey(t).Secret()
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(secret + "\r\n")
	must(t, err)
	for _, text := range []string{
		secret, "\ufeff" + secret + "\r\n", wide, strings.ToLower(secret), "\n\n  " + secret + "  \n",
		"# created: 2026-03-01\n" + secret + "\n", `export STATEPORT_KEY="` + secret + `"`, `{"key": "` + secret + `"}`,
	} {
		if key, err := ReadKey(strings.NewReader(text)); err != nil || key.Secret() != secret {
			t.Errorf("%q: %v", text, err)
		}
	}
	for text, cause := range map[string]string{
		"": "no key", "age1qqqq": "no key", secret[:60]: "cut short", secret[:40] + "\n" + secret[40:]: "cut short",
		secret + "\n" + newKey(t).Secret(): "more than one",
	} {
		if _, err := ReadKey(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), secret[16:24]) {
			t.Errorf("%q: got %v, want %q", text, err, cause)
		}
	}
}
