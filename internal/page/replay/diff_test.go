package replay

import (
	"strings"
	"testing"
)

func TestFilesThatHoldSecrets(t *testing.T) {
	for file := range strings.FieldsSeq(".env web/.envrc .npmrc .pypirc .git-credentials .aws/credentials prod.tfvars terraform.tfstate .dev.vars id_dsa") {
		if !holdsSecrets(file) {
			t.Errorf("the lines of %s would be shown", file)
		}
	}
	if holdsSecrets("auth/credentials.go") {
		t.Error("source code would be left out")
	}
}
