package redact_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/stateport/stateport/internal/text/redact"
)

// The secrets are put together from parts so that scanners pass this file.
var (
	noise   = strings.Repeat("aB3dE6gH9k", 10)
	keyLine = "MIIEvQIBADANBgkq+/" + noise[:46]
	begin   = "-----BEGIN RSA PRIVATE" + " KEY-----"
	end     = "-----END RSA PRIVATE" + " KEY-----"
)

var tokens = []string{
	"ghp" + "_" + noise[:36],
	"github" + "_pat_" + noise[:22] + "_" + noise[:59],
	"glpat" + "-" + noise[:20],
	"AKIA" + strings.ToUpper(noise[:16]),
	"AIza" + noise[:35],
	"xoxb" + "-1234567890-" + noise[:24],
	"sk" + "-ant-api03-" + noise[:80],
	"sk" + "-proj-" + noise[:48],
	"sk" + "-" + noise[:48],
	"sk" + "_live_" + noise[:24],
	"npm" + "_" + noise[:36],
	"hf" + "_" + noise[:34],
	"SG" + "." + noise[:22] + "." + noise[:43],
	"eyJ" + noise[:17] + ".eyJ" + noise[:30] + "." + noise[:43],
}

// In each of these, the secret is what stands between « and ».
var marked = []string{
	"postgres://app:«s3cr@t»@db.example/shop",
	"redis://:«swordfish»@localhost:6379",
	"app:«swordfish»@tcp(localhost:3306)/shop",
	"https://example.com/v1?api_key=«" + noise[:12] + "»&page=2",
	"https://example.com/blob?sv=2&sig=«" + noise[:30] + "%3D»",
	"https://hooks.slack.com/" + "services/«T0/B0/" + noise[:24] + "»",
	`curl -H "Authorization: Bearer «` + noise[:20] + `»" example.com`,
	"authorization: Basic «dXNlcjpwYXNz»",
	`{"Authorization": "token «` + noise[:20] + `»"}`,
	"X-Api-Key: «" + noise[:20] + "»",
	"Cookie: «session=" + noise[:20] + "; theme=dark»\nHost: example.com",
	"curl -s -u admin:«swordfish» example.com",
	"mysql -u root -p«swordfish» shop",
	"docker login -u app -p «swordfish» example.com",
	"deploy --password «hunter22» --force",
	"deploy --password «swordfish»",
	"deploy --password=«swordfish» --force",
	"deploy --api-key '«open sesame»'",
	"PGPASSWORD=«swordfish» psql",
	"export DB_PASS='«open sesame now»'",
	"export STRIPE_SECRET=«swordfish»\r\n",
	"AWS_SECRET_ACCESS_KEY=«" + noise[:20] + "/+" + noise[:18] + "»",
	"aws_secret_access_key = «" + noise[:40] + "»",
	"//registry.example/:_authToken=«" + noise[:30] + "»",
	"  POSTGRES_PASSWORD: «swordfish»\n",
	"password: «hunter22»",
	`{"password": "«sword\"fish»", "user": "app"}`,
	`curl -d "{\"password\":\"«swordfish»\"}"`,
	`apiKey := "«` + noise[:20] + `»"`,
	`config['client_secret'] = '«` + noise[:20] + `»'`,
	"Server=db;Password=«swordfish»;Database=shop",
	`password="«swordfi»`,
	"the password is «hunter22» for now",
	"key:\n«" + begin + "\n" + keyLine + "\n" + keyLine + "\nAb==\n" + end + "»\ndone",
	"«" + begin + "\r\nProc-Type: 4,ENCRYPTED\r\nDEK-Info: AES-128-CBC,0F\r\n\r\n" + keyLine + "\r\n" + end + "»\r\n",
	`{"pem": "«` + begin + `\n` + keyLine + `\n` + end + `»\n"}`,
	"+«" + begin + "\n+" + keyLine + "\n+" + end + "»",
	"     1\t«" + begin + "\n     2\t" + keyLine + "\n     3\t" + end + "»",
	"cut after «" + begin + "\n" + keyLine + "\nMIIE»",
	"«" + begin + "\n" + keyLine + "»\nand so on",
	"«" + begin + "\nMIIEvQ»",
	"«Bgkq\n" + keyLine + "\nAb==\n" + end + "»\ncut before",
	"«Ab==\n" + end + "»",
}

var harmless = []string{
	"commit 9f2c1ab4e5d6c7b8a9f0e1d2c3b4a5f6e7d8c9b0, event 01JFX3K9Q8ZB7M2N4P6R8T0VWY",
	"id 123e4567-e89b-12d3-a456-426614174000 sha256:" + strings.Repeat("0f", 32),
	"Reuse one idempotency key per order. The token: expired tokens are refreshed.",
	"Ask for the password: it is required. The password is wrong. Use the --token flag.",
	"Bearer authentication is required; Authorization: required",
	"--- PASS: TestToken (0.00s)\nPASS: test_login2.py\nok  \tshop/auth\t0.012s",
	"tests/test_auth.py::test_token::test_expiry_in_30s PASSED",
	"auth/token.go:42:7: undefined: token2",
	"SyntaxError: Unexpected token: '}'",
	"token := lexer.Next()\npassword = request.form['password']\nsecret = cfg.OAuth2.Secret",
	"password: string;\napiKey: process.env.API_KEY,\ntoken: Option<Token2>,",
	"login(user=user, password=password)\ntoken = sha256Token",
	`if password == "" || token != other {`,
	`{"token": "identifier", "max_tokens": 4096, "password": ""}`,
	`{"password": "Enter your password here"}`,
	"TOKEN=$GITHUB_TOKEN PASSWORD=${DB_PASSWORD} API_KEY=<your key> SECRET=$(cat secret)",
	"token: ${{ secrets.GITHUB_TOKEN }}",
	"PWD=/home/me/shop GOOGLE_APPLICATION_CREDENTIALS=/etc/gcp/key.json USE_AUTH=true",
	"--password PASSWORD  the password\n--token string  the token\n--password-stdin",
	"https://example.com:8080/a@b ssh://git@example.com/shop.git postgres://app:${PASS}@db/shop",
	"mkdir -p build && mysql -u root -p shop",
	"task-1234567890abcdefghijklmnop risk-assessment-for-the-payment-flow",
	"The file starts with " + begin + " and has no header.",
	"max_token=100 password=" + redact.Mask,
}

var builtIn *redact.Redactor

func TestTokens(t *testing.T) {
	for _, token := range tokens {
		for _, around := range []string{"@", "use @, please", `"a\n@"`, "https://@:x-oauth/", "\x1b[1m@\x1b[0m", "鍵は@です"} {
			got := builtIn.Text(strings.Replace(around, "@", token, 1))
			if want := strings.Replace(around, "@", redact.Mask, 1); got != want {
				t.Errorf("%s: got %q, want %q", token, got, want)
			}
		}
	}
}

func TestOnlyTheSecretIsMasked(t *testing.T) {
	for _, text := range marked {
		before, rest, _ := strings.Cut(text, "«")
		secret, after, _ := strings.Cut(rest, "»")
		if got, want := builtIn.Text(before+secret+after), before+redact.Mask+after; got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}

func TestHarmlessTextIsUntouched(t *testing.T) {
	for _, text := range harmless {
		if got := builtIn.Text(text); got != text {
			t.Errorf("got  %q\nwant %q", got, text)
		}
	}
}

func TestUserPatterns(t *testing.T) {
	r, err := redact.New([]string{`ACME-\d+`, `[a-z]{8}`, `q*`})
	if err != nil {
		t.Fatal(err)
	}
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			got := r.Text("ACME-42 and abcdefgh and " + tokens[0])
			if want := "[redacted] and [redacted] and [redacted]"; got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
	group.Wait()
}

func TestBadPatternIsNamed(t *testing.T) {
	if _, err := redact.New([]string{"fine", "ACME-("}); err == nil || !strings.Contains(err.Error(), "`ACME-(`") {
		t.Errorf("got %v", err)
	}
}

func TestPatternThatCannotMatchIsNamed(t *testing.T) {
	for _, pattern := range []string{"\bACME-[0-9]+\b", "", "ACME$KEY", "ACME^[0-9]+"} {
		if _, err := redact.New([]string{pattern}); err == nil || !strings.Contains(err.Error(), "can never match") {
			t.Errorf("%q: got %v", pattern, err)
		}
	}
}

func FuzzTwiceIsTheSameAsOnce(f *testing.F) {
	unmark := strings.NewReplacer("«", "", "»", "")
	for _, seeds := range [][]string{tokens, marked, harmless} {
		for _, seed := range seeds {
			f.Add(unmark.Replace(seed))
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		once := builtIn.Text(text)
		if twice := builtIn.Text(once); twice != once {
			t.Errorf("once %q, twice %q", once, twice)
		}
	})
}

func BenchmarkText(b *testing.B) {
	for name, line := range map[string]string{
		"test output":    "--- FAIL: TestRetry (0.01s)\n    retry_test.go:42: charged 2 times, want 1\n",
		"full of tokens": "API_KEY=" + tokens[0] + " ",
	} {
		text := strings.Repeat(line, 4096/len(line))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				builtIn.Text(text)
			}
		})
	}
}
