// Release builds the archives of a release, with their checksums. From the root of the checkout:
//
//	go run ./internal/release [-out DIR] VERSION [OS/ARCH]...
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const program = "./cmd/stateport"

var (
	platforms   = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}
	completions = map[string]string{"bash": "stateport.bash", "zsh": "_stateport", "fish": "stateport.fish", "powershell": "stateport.ps1"}
)

func main() {
	log.SetFlags(0)
	out := flag.String("out", "dist", "the folder for the archives")
	flag.Parse()
	if flag.NArg() == 0 {
		log.Fatal("usage: go run ./internal/release [-out DIR] VERSION [OS/ARCH]...")
	}
	if flag.NArg() > 1 {
		platforms = flag.Args()[1:]
	}
	if err := release(*out, flag.Arg(0)); err != nil {
		log.Fatal(err)
	}
}

func release(out, version string) error {
	common, err := commonFiles()
	if err := errors.Join(err, os.MkdirAll(out, 0o755)); err != nil {
		return err
	}
	var checksums []byte
	for _, platform := range platforms {
		name, archive, err := build(version, platform, common)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		if err := os.WriteFile(filepath.Join(out, name), archive, 0o644); err != nil {
			return err
		}
		fmt.Println(filepath.Join(out, name))
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	return os.WriteFile(filepath.Join(out, "checksums.txt"), checksums, 0o644)
}

// commonFiles returns what every archive holds, by path.
func commonFiles() (files map[string][]byte, err error) {
	files = map[string][]byte{}
	docs, _ := filepath.Glob("docs/*") // the pattern is sound
	for _, path := range append(docs, "LICENSE", "README.md") {
		if files[path], err = os.ReadFile(path); err != nil {
			return nil, err
		}
	}
	for shell, name := range completions {
		if files["completions/"+name], err = goCommand(nil, "run", program, "completion", shell); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func build(version, platform string, files map[string][]byte) (name string, archive []byte, err error) {
	system, arch, _ := strings.Cut(platform, "/")
	env := []string{"CGO_ENABLED=0", "GOOS=" + system, "GOARCH=" + arch}
	stage, err := os.MkdirTemp("", "stateport-release-")
	if err != nil {
		return "", nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(stage)) }()

	name = strings.Join([]string{"stateport", strings.TrimPrefix(version, "v"), system, arch}, "_")
	if files["NOTICES.txt"], err = notices(env); err != nil {
		return "", nil, err
	}
	for path, content := range files {
		path = filepath.Join(stage, name, path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, 0o644)); err != nil {
			return "", nil, err
		}
	}
	ldflags := "-s -w -X github.com/stateport/stateport/internal/cli.release=" + version
	if _, err := goCommand(env, "build", "-trimpath", "-ldflags", ldflags, "-o", filepath.Join(stage, name), program); err != nil {
		return "", nil, err
	}

	var packed bytes.Buffer
	if system == "windows" {
		zipped := zip.NewWriter(&packed)
		err := errors.Join(zipped.AddFS(os.DirFS(stage)), zipped.Close())
		return name + ".zip", packed.Bytes(), err
	}
	compressed := gzip.NewWriter(&packed)
	tarred := tar.NewWriter(compressed)
	err = errors.Join(tarred.AddFS(os.DirFS(stage)), tarred.Close(), compressed.Close())
	return name + ".tar.gz", packed.Bytes(), err
}

// notices gathers the licences of Go, the vocabulary and every module linked into one platform's program.
func notices(env []string) (text []byte, err error) {
	const format = `{{if .Standard}}Go	{{context.GOROOT}}{{else if not .Module.Main}}{{.Module.Path}} {{.Module.Version}}	{{.Module.Dir}}` +
		`{{else if eq .Name "o200k"}}The o200k vocabulary	{{.Dir}}{{end}}`
	listing, err := goCommand(env, "list", "-deps", "-f", format, program)
	if err != nil {
		return nil, err
	}
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(string(listing)))) {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), "\t")
		entries, err := os.ReadDir(dir)
		entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool {
			stem, _, _ := strings.Cut(strings.ToUpper(entry.Name()), ".")
			return !slices.Contains([]string{"LICENSE", "LICENCE", "COPYING", "NOTICE", "PATENTS", "APACHE-LICENSE-2"}, stem)
		})
		if len(entries) == 0 {
			return nil, errors.Join(fmt.Errorf("no licence was found for %s", module), err)
		}
		for _, entry := range entries {
			licence, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err != nil {
				return nil, err
			}
			text = fmt.Appendf(text, "==== %s: %s\n\n%s\n", module, entry.Name(), licence)
		}
	}
	return text, nil
}

func goCommand(env []string, args ...string) ([]byte, error) {
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), os.Stderr
	return cmd.Output()
}
