package replay

import (
	"strings"
	"testing"
)

func TestFailingLines(t *testing.T) {
	passes := strings.Repeat("ok  \tshop/errors\t0.01s\n  ✓ reports an error\ntest_fail PASSED [ 5%]\n", 5)
	for _, failure := range []string{
		"--- FAIL: TestRetry (0.02s)\n    retry_test.go:41: charged 2 times\nFAIL\tshop/pay",
		"E       assert 2 == 1\nFAILED test_pay.py::test_retry",
		"  ✕ charges once\n    Expected: 1\n    Received: 2",
		"pay/retry.go:9:2: undefined: key",
		"TypeError: order is undefined\n    at charge (pay.js:3)",
	} {
		if got := failingLines(passes + failure + "\n" + passes); got != failure {
			t.Errorf("got\n%s\nand not\n%s", got, failure)
		}
	}
	if got := failingLines(passes + "Killed"); !strings.HasSuffix(got, "\nKilled") || strings.Count(got, "\n") != mostFailingLines-1 {
		t.Errorf("with no sign of failure, got\n%s", got)
	}
	if got := failingLines("ok\nFAIL"); got != "" {
		t.Errorf("a short output gives %q", got)
	}
}

func TestFirstError(t *testing.T) {
	for before, want := range map[string]string{
		"   Compiling quick-error v2.0.1\n   Compiling error-chain v0.12.4":              "error[E0308]: mismatched types",
		"copying src/errors/index.ts\ncopying error.js":                                  "The build failed.",
		"npm warn Unknown user config\npay.c:3:1: warning: unused variable":              "pay.c:9:2: error: expected ';'",
		"Traceback (most recent call last):\n  File \"pay.py\"\n    raise KeyError(key)": "KeyError: 'total'",
	} {
		if got := firstError(before + "\n" + want + "\nexiting"); got != want {
			t.Errorf("got %q and not %q", got, want)
		}
	}
}
