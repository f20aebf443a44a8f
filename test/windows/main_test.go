//go:build wine

// Package windows runs the Windows build under Wine:
//
//	go test -tags wine -count=1 ./test/windows
//
// It needs Debian's wine, wine64 and binutils-mingw-w64-x86-64. There is no git
// in Wine, so the projects are plain folders and nothing takes a snapshot.
package windows

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// prefix is Wine's folder for this run, with drive C: in it.
var prefix string

// randomExports describes a library that Go's runtime loads and Wine 8 lacks. Its one function is another library's.
const randomExports = "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"

func TestMain(m *testing.M) {
	status, err := runInWine(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, "windows:", err)
		status = 1
	}
	os.Exit(status)
}

func runInWine(m *testing.M) (status int, err error) {
	if prefix, err = os.MkdirTemp("", "stateport-wine"); err != nil {
		return 0, err
	}
	defer func() {
		_ = wine("wineserver", "--kill").Run() // it may never have started
		err = errors.Join(err, wine("wineserver", "--wait").Run(), os.RemoveAll(prefix))
	}()
	exports := filepath.Join(prefix, "random.def")
	if err := os.WriteFile(exports, []byte(randomExports), 0o644); err != nil {
		return 0, err
	}
	build := exec.Command("go", "build", "-trimpath", "-o", onDisk(`C:\windows\stateport.exe`), "github.com/stateport/stateport/cmd/stateport")
	build.Env = append(os.Environ(), "GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=0")
	for _, cmd := range []*exec.Cmd{
		// Wine's own processes start first and stay. Started by a command, they would hold its output open.
		wine("wineserver", "--persistent"),
		wine("wine", "wineboot", "--init"),
		exec.Command("x86_64-w64-mingw32-ld", "--shared", "--entry=0", "-o", onDisk(`C:\windows\system32\bcryptprimitives.dll`), exports),
		build,
	} {
		if cmd.Args[0] != "wine" && cmd.Args[0] != "wineserver" {
			cmd.Stderr = os.Stderr
		}
		if err := cmd.Run(); err != nil {
			return 0, fmt.Errorf("%s: %w", cmd, err)
		}
	}
	return m.Run(), nil
}

func wine(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env = []string{
		"PATH=/usr/bin:/bin", "HOME=" + prefix, "LANG=C.UTF-8", "WINEPREFIX=" + prefix, "WINEDEBUG=-all",
		"WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=", // or it would offer to download the first two
	}
	return cmd
}

// onDisk returns the real path of one on drive C:.
func onDisk(path string) string {
	return filepath.Join(prefix, "drive_c", strings.ReplaceAll(strings.TrimPrefix(path, `C:\`), `\`, "/"))
}

// project is a folder on drive C:, with a space in its path.
type project struct {
	*testing.T
	dir string
}

func newProject(t *testing.T) project {
	p := project{t, `C:\dev\` + t.Name() + `\my shop`}
	p.write(p.dir+`\src\price.js`, "exports.total = (a, b) => a - b;\r\n")
	return p
}

func (p project) write(path, content string) {
	p.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(onDisk(path)), 0o755), os.WriteFile(onDisk(path), []byte(content), 0o644)); err != nil {
		p.Fatal(err)
	}
}

// try runs stateport in the project, and returns its standard output.
func (p project) try(input string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := wine("wine", append([]string{`C:\windows\stateport.exe`}, args...)...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = onDisk(p.dir), strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("stateport %s: %w\n%s%s", strings.Join(args, " "), err, out, &stderr)
	}
	return string(out), err
}

// run is try for a command that must succeed.
func (p project) run(args ...string) string {
	p.Helper()
	out, err := p.try("", args...)
	if err != nil {
		p.Fatal(err)
	}
	return out
}

func (p project) wantIn(text string, parts ...string) {
	p.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			p.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}
