package verdict

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// A runner that measures coverage may fail for having too little, after a verdict on the tests that looks green.

// coverageSettings are the files in which a runner is told to measure coverage without a flag.
var coverageSettings = strings.Fields(`pyproject.toml pytest.toml pytest.ini .pytest.ini setup.cfg tox.ini package.json
	jest.config.js jest.config.cjs jest.config.mjs jest.config.ts jest.config.cts jest.config.mts jest.config.json`)

var (
	measuresCoverage = starts(`.*--cov\b`, `.*\bcollectCoverage["']?\s*:\s*[^f\s]`)
	// coverageReport matches the last lines of a report, which any complaint follows.
	coverageReport = starts(`TOTAL\s+\d`, `Required test coverage of `, `Coverage \w+ written to `, `-+\|-+\|`, `Lines\s+: [\d.]+%`)
)

// mayHideLowCoverage reports whether the output could lack a complaint about coverage that failed the check.
func (j *judgement) mayHideLowCoverage(p *part, command string) bool {
	if p.reports() {
		return false // the wrapper would have said that it failed
	}
	isBun := strings.Contains(command, "bun test")
	if isBun && j.settingsHave(p, []string{"bunfig.toml"}, func(text string) bool { return strings.Contains(text, "coverageThreshold") }) {
		return true // it fails without a word
	}
	if j.isWhole(p) || coverageReport.matchesAny(j.lines) {
		return false
	}
	return strings.Contains(command, "--cov") || j.mayMeasureCoverage(p) &&
		j.settingsHave(p, coverageSettings, func(text string) bool { return measuresCoverage.matchesAny(strings.Split(text, "\n")) })
}

// mayMeasureCoverage reports whether the output ends as that of a runner which coverageSettings configure.
func (j *judgement) mayMeasureCoverage(p *part) bool {
	return slices.ContainsFunc(p.runners(), func(r *runner) bool { return r.complainsAboveVerdict && r.ran.matchesAny(j.lines) })
}

// settingsHave reports whether the text of one of the check's settings files is wanted. Those are the file given to
// -c or --config, and the files of those names in or above the check's folder or a path among its arguments.
func (j *judgement) settingsHave(p *part, names []string, wanted func(text string) bool) bool {
	if j.Project == nil {
		return false
	}
	seen := map[string]bool{}
	for i, argument := range append([]string{"."}, p.Tool[1:]...) {
		if i > 0 && (p.Tool[i-1] == "-c" || p.Tool[i-1] == "--config") && wanted(readSettings(j.Project, path.Join(p.result.Dir, argument))) {
			return true
		}
		for dir := path.Join(p.result.Dir, argument); fs.ValidPath(dir) && !seen[dir]; dir = path.Dir(dir) {
			seen[dir] = true
			if slices.ContainsFunc(names, func(name string) bool { return wanted(readSettings(j.Project, path.Join(dir, name))) }) {
				return true
			}
		}
	}
	return false
}

// readSettings returns "" for what is not a file of a likely size.
func readSettings(project fs.FS, name string) string {
	if info, err := fs.Stat(project, name); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
		return ""
	}
	data, _ := fs.ReadFile(project, name) // one that cannot be read sets nothing
	return string(data)
}
