//go:build agents

// Package agents tests Stateport with the real clients of every host.
// A scripted model answers them, so no account or key is needed:
//
//	go test -tags agents -count=1 -timeout 30m ./test/agents
//
// TestMain installs the clients from npm and builds Stateport. It then runs the
// tests again in namespaces where loopback is the only network and no process
// outlives them. Files are not isolated: each test has a scratch home instead.
package agents

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// programsEnv names the folder of stateport and the clients. It is set only
// inside the namespaces.
const programsEnv = "STATEPORT_TEST_PROGRAMS"

func TestMain(m *testing.M) {
	var err error
	if os.Getenv(programsEnv) == "" {
		err = runIsolated()
	} else if err = checkIsolated(); err == nil {
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "agents:", err)
		os.Exit(1)
	}
}

func runIsolated() (err error) {
	programs, err := os.MkdirTemp("", "stateport-agents")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(programs)) }()
	if err := gatherPrograms(programs); err != nil {
		return err
	}
	args := []string{"--net", "--pid", "--fork", "--kill-child", "--mount-proc"}
	if os.Geteuid() != 0 {
		args = append(args, "--map-current-user", "--keep-caps")
	}
	// The capabilities are for bringing loopback up, and no client may have them.
	const enter = `PATH=$PATH:/usr/sbin:/sbin ip link set lo up && setpriv --inh-caps=-all --ambient-caps=-all "$@"`
	tests := loud("unshare", append(append(args, "sh", "-c", enter, "sh"), os.Args...)...)
	tests.Env = append(os.Environ(), programsEnv+"="+programs)
	return tests.Run()
}

func checkIsolated() error {
	links, err := net.Interfaces()
	for _, link := range links {
		if link.Flags&net.FlagUp != 0 && link.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("network interface %s is up; unset %s", link.Name, programsEnv)
		}
	}
	return err
}

// gatherPrograms puts everything that the tests run, beyond the system's own
// programs, in one folder.
func gatherPrograms(dir string) error {
	node, err := findNode()
	if err != nil {
		return err
	}
	for _, name := range []string{node, "git", "tmux"} {
		path, err := exec.LookPath(name)
		if err == nil {
			err = os.Symlink(path, filepath.Join(dir, filepath.Base(name)))
		}
		if err != nil {
			return err
		}
	}
	packages := append([]*client{copilotSDK}, allClients...)
	failures := make([]error, len(packages))
	var installing sync.WaitGroup
	for i, c := range packages {
		installing.Go(func() { failures[i] = c.writeWrapper(dir) })
	}
	// As a release is built, so that in CI the build is already cached.
	build := loud("go", "build", "-trimpath", "-o", dir, "github.com/stateport/stateport/cmd/stateport")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	err = build.Run()
	installing.Wait()
	return errors.Join(append(failures, err)...)
}

// writeWrapper installs the client, and writes the scripts that start it by its version and by its name.
func (c *client) writeWrapper(dir string) error {
	command, err := c.install()
	if err != nil {
		return fmt.Errorf("install %s: %w", c.npm, err)
	}
	path := filepath.Join(dir, c.name)
	err = os.WriteFile(path+"-"+c.version, fmt.Appendf(nil, "#!/bin/sh\nexec %s $%s \"$@\"\n", command, c.flagsEnv()), 0o755)
	// Two versions of one client write the same text here.
	return errors.Join(err, os.WriteFile(path, fmt.Appendf(nil, "#!/bin/sh\nexec \"$0-$%s\" \"$@\"\n", c.versionEnv()), 0o755))
}

// findNode returns a Node that is new enough for Pi and Qwen Code: the one on PATH, or else conda-forge's.
func findNode() (string, error) {
	const newEnough = `const [major, minor] = process.versions.node.split("."); process.exit(major * 100 + +minor >= 2219 ? 0 : 1)`
	if exec.Command("node", "-e", newEnough).Run() == nil {
		return "node", nil
	}
	dir, err := cacheFolder("node-24")
	node := filepath.Join(dir, "bin", "node")
	if err != nil || exec.Command(node, "-e", newEnough).Run() == nil {
		return node, err
	}
	if err := loud("micromamba", "create", "--yes", "--quiet", "--prefix", dir, "--channel", "conda-forge", "nodejs=24.16.0").Run(); err != nil {
		return "", fmt.Errorf("put Node 22.19 or later on PATH, or micromamba to install it: %w", err)
	}
	return node, nil
}

// install returns the shell words that start the client, fetching the pinned
// version if the user's cache folder lacks it.
func (c *client) install() (string, error) {
	dir, err := cacheFolder(c.name + "-" + c.version)
	if err != nil {
		return "", err
	}
	command := fmt.Sprintf("node '%s'", filepath.Join(dir, "node_modules", c.npm, c.launcher))
	if c.launcher == "" {
		command = fmt.Sprintf("'%s'", filepath.Join(dir, "node_modules", c.program))
	}
	if exists(dir) {
		return command, nil
	}
	partial := dir + ".partial"
	if err := os.RemoveAll(partial); err != nil {
		return "", err
	}
	err = loud("npm", "install", "--prefix", partial, "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error", c.npm+"@"+c.version).Run()
	if err != nil {
		return "", err
	}
	return command, os.Rename(partial, dir)
}

func cacheFolder(name string) (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "stateport-agents", name), err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func loud(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd
}
