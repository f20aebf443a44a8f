package port

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/stateport/stateport/internal/sys/atomicfile"
)

// A seal shows that a folder is the very one that Stateport wrote, and no copy of it. It
// is an empty file with a random name, and beside it a note of that file's [origin]. Moving
// or mounting the folder keeps the two in agreement. Copying or unpacking it does not.

const (
	sealSuffix = ".seal"
	// maxSeals keeps an archive from holding one for every origin that its files might get.
	maxSeals = 16
)

type sealState int

const (
	unsealed sealState = iota // new, or from a release before seals
	sealed
	copied // it was sealed somewhere else
)

// readSeals looks at the seals in a folder whose names begin with the prefix.
func readSeals(dir, prefix string) sealState {
	state, count := unsealed, 0
	for _, name := range namesWith(dir, prefix) {
		marker, isSeal := strings.CutSuffix(filepath.Join(dir, name), sealSuffix)
		if !isSeal {
			continue
		}
		found, err := originOf(marker)
		note, noteErr := readFile(marker+sealSuffix, maxSmallFile)
		if err != nil || noteErr != nil { // git clean is at work
			continue
		}
		var noted origin
		if count++; count <= maxSeals && json.Unmarshal(note, &noted) == nil && noted.sameFile(found) {
			return sealed
		}
		state = copied
	}
	return state
}

// seal adds a seal to a folder. Those that do not match stay while there is room,
// since they may match where the folder is mounted.
func seal(dir, prefix string) error {
	if old := namesWith(dir, prefix); len(old) >= 2*maxSeals-1 {
		for _, name := range old {
			removeFiles([]string{filepath.Join(dir, name)})
		}
	}
	marker := filepath.Join(dir, prefix+randomName(8))
	if err := os.WriteFile(marker, nil, privateFile); err != nil {
		return err
	}
	found, err := originOf(marker)
	note, noteErr := json.Marshal(found)
	if err := errors.Join(err, noteErr); err != nil {
		return err
	}
	return atomicfile.Write(marker+sealSuffix, privateFile, note)
}

func namesWith(dir, prefix string) (names []string) {
	entries, _ := os.ReadDir(dir) // a folder that cannot be listed is nobody's
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			names = append(names, entry.Name())
		}
	}
	return names
}
