package timeline

import "testing"

func TestWeighingTheEvidence(t *testing.T) {
	for name, c := range map[string]struct {
		evidence
		// forSuccessor is the relation that a new conversation is told, and forItself the one that the port's own is.
		forSuccessor, forItself relation
	}{
		"only told to go on":                     {evidence{left: committed, noRequest: true}, sameWork, sameWork},
		"the thread is in mid-turn":              {evidence{left: underWay, sharedFiles: true, sharedWords: true}, separate, separate},
		"the thread's conversation went on":      {evidence{left: brokeOff, wentOn: true, sharedFiles: true}, separate, separate},
		"both went on after a limit":             {evidence{left: handedOver, wentOn: true, sharedFiles: true}, sameWork, sameWork},
		"the same files after a kill":            {evidence{left: brokeOff, sharedFiles: true}, sameWork, sameWork},
		"the same file after committed work":     {evidence{left: committed, sharedFiles: true}, separate, separate},
		"the same file after a finished turn":    {evidence{left: resting, sharedFiles: true}, doubtful, separate},
		"the same words":                         {evidence{left: resting, sharedWords: true}, sameWork, separate},
		"like words after committed work":        {evidence{left: committed, sharedWords: true}, doubtful, separate},
		"the same words and files":               {evidence{left: resting, sharedWords: true, sharedFiles: true}, sameWork, sameWork},
		"other files after a limit":              {evidence{left: handedOver, otherFiles: true, threadEdited: true}, separate, separate},
		"the first edits after a limit":          {evidence{left: handedOver, otherFiles: true}, doubtful, doubtful},
		"the agent is named, with other files":   {evidence{left: handedOver, namesAgent: true, otherFiles: true}, sameWork, sameWork},
		"a neighbour is named, to keep off":      {evidence{left: brokeOff, namesAgent: true, otherFiles: true}, separate, separate},
		"a question that was answered":           {evidence{left: handedOver, onlyTalked: true}, separate, separate},
		"nothing to go by after a chat":          {evidence{left: resting, threadWasChat: true}, separate, separate},
		"nothing to go by after a finished turn": {evidence{left: resting}, separate, separate},
		"told to go on after a finished turn":    {evidence{left: resting, saysGoOn: true}, doubtful, separate},
		"told to go on, with other files":        {evidence{left: handedOver, saysGoOn: true, otherFiles: true, threadEdited: true}, doubtful, doubtful},
		"nothing to go by after a limit":         {evidence{left: handedOver}, doubtful, doubtful},
		"nothing to go by after a kill":          {evidence{left: brokeOff}, doubtful, separate},
		"a word or two, in any language":         {evidence{left: handedOver, terse: true}, sameWork, sameWork},
		"a word or two, after committed work":    {evidence{left: committed, terse: true}, separate, separate},
	} {
		if successor, itself := c.weigh(false), c.weigh(true); successor != c.forSuccessor || itself != c.forItself {
			t.Errorf("%s: got %d and %d, want %d and %d", name, successor, itself, c.forSuccessor, c.forItself)
		}
	}
}

func TestNearFiles(t *testing.T) {
	for _, c := range []struct {
		mine, theirs string
		far          bool
	}{
		{"pay/refund.go", "pay/retry.go", false},
		{"tests/test_retry.py", "pay/retry.py", false},
		{"src/Retry.java", "test/RetryTest.java", false},
		{"web/cart.spec.ts", "lib/cart.ts", false},
		{"web/index.ts", "api/index.ts", true},
		{"README.md", "main.go", true},
	} {
		if _, far := compareFiles([]string{c.mine}, []string{c.theirs}); far != c.far {
			t.Errorf("%s and %s: far is %v", c.mine, c.theirs, far)
		}
	}
}

func TestSharedWordsNeedNoListOfWords(t *testing.T) {
	for _, c := range []struct {
		title, later string
		want         bool
	}{
		{"Round the invoice totals", "I see the rounding of invoice totals is half done.", true},
		{"Round the invoice totals", "Add a dark theme to the invoice page", false},
		{"Rechnungssummen kaufmännisch runden", "Ich runde die Rechnungssumme jetzt kaufmännisch.", true},
		{"修复重复扣款", "我继续修复重复扣款的问题", true},
		{"修复重复扣款", "给设置页面添加深色主题", false},
		{"Fix pay/retry.go and main.go", "Format pay/retry.go and main.go", false},
	} {
		if got := wordsOf(c.title).mostlyIn(2, c.later); got != c.want {
			t.Errorf("%q in %q: got %v", c.title, c.later, got)
		}
	}
}
