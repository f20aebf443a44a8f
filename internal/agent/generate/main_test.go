package main

import (
	"io/fs"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	files, err := generated()
	if err != nil {
		t.Fatal(err)
	}
	root := os.DirFS("../../..")
	for name, want := range files {
		got, _ := fs.ReadFile(root, name) // a missing file shows in the difference
		if diff := cmp.Diff(string(want), string(got)); diff != "" {
			t.Errorf("%s is out of date; run go generate ./... (-want +got):\n%s", name, diff)
		}
	}
	err = fs.WalkDir(root, "plugins", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && files[name] == nil {
			t.Errorf("%s is in no host's package", name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
