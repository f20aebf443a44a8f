package verdict_test

import (
	"testing"
	"testing/fstest"

	"github.com/stateport/stateport/internal/evidence/verdict"
	"github.com/stateport/stateport/timeline"
)

func TestNoPassIsReadWhereAComplaintAboutCoverageMayBeCutOff(t *testing.T) {
	const pytest, jest = "12 passed in 0.31s\n", "Test Suites: 1 passed, 1 total\nTests:       3 passed, 3 total\nSnapshots:   0 total\nTime:        0.4 s\n"
	const measured = "[tool.pytest.ini_options]\r\naddopts = \"--cov=shop\"\r\n"
	for _, tt := range []struct {
		line, output, file, content string
		passes                      bool
	}{
		{"pytest 2>&1 | tail -1", pytest, "pyproject.toml", "[project]\n", true},
		{"pytest 2>&1 | tail -1", pytest, "pyproject.toml", measured, false},
		{"pytest api/tests 2>&1 | tail -1", pytest, "api/pyproject.toml", measured, false},
		{"pytest -c ci.ini 2>&1 | tail -1", pytest, "ci.ini", measured, false},
		{"pytest 2>&1 | tail -2", "TOTAL     40      2    95%\n" + pytest, "pyproject.toml", measured, true},
		{"pytest 2>&1 | tail -30", pytest, "pyproject.toml", measured, true},
		{"jest 2>&1 | tail -4", jest, "jest.config.js", "module.exports = { collectCoverage: false }", true},
		{"jest 2>&1 | tail -4", jest, "package.json", `{"jest": {"collectCoverage": true}}`, false},
		{"bun test 2>&1 | tail -30", " 3 pass\n 0 fail\nRan 3 tests across 1 file. [9.00ms]\n", "bunfig.toml", "[test]\n", true},
		{"bun test 2>&1 | tail -30", " 3 pass\n 0 fail\nRan 3 tests across 1 file. [9.00ms]\n", "bunfig.toml", "[test]\ncoverageThreshold = 0.9\n", false},
	} {
		run := newRun(tt.line, new(0), tt.output)
		run.Project = fstest.MapFS{tt.file: {Data: []byte(tt.content)}}
		if got := verdict.Judge(run)[0].Command.Outcome; (got == timeline.OutcomePassed) != tt.passes {
			t.Errorf("%s with %q in %s is %s", tt.line, tt.content, tt.file, got)
		}
	}
}
