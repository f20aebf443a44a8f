// Package config reads a project's config.toml. The file comes through git, so
// no setting names a program to run or a place to write.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/stateport/stateport/capsule"
)

// Config is the settings, with defaults for those the file leaves out.
type Config struct {
	// Budget is the default size of a capsule, in tokens.
	Budget int `toml:"budget"`
	// SnapshotDays is how long snapshots are kept.
	SnapshotDays int `toml:"snapshot_days"`
	// SnapshotMB bounds the room that snapshots take, in megabytes.
	SnapshotMB int `toml:"snapshot_mb"`
	// RemindEvery is the number of prompts between reminders of the goal; 0 turns them off.
	RemindEvery int `toml:"remind_every"`
	// IdleHours is how long a port that a hook opened may lie idle before it is ended.
	IdleHours int `toml:"idle_hours"`
	// Checks are further commands that count as checks: prefixes, with * as a wildcard.
	Checks []string `toml:"checks"`
	// Redact holds regular expressions for further secrets.
	Redact []string `toml:"redact"`
	// Guidance holds a line to show when a task takes a status, keyed by that status in lower case.
	Guidance map[string]string `toml:"guidance"`
}

// Default returns the settings of a project with no file.
func Default() Config {
	return Config{Budget: capsule.DefaultBudget, SnapshotDays: 30, SnapshotMB: 250, RemindEvery: 6, IdleHours: 6}
}

// Parse reads the file's content. Keys it does not know are returned and not
// refused, since a teammate with a newer version may have written them.
func Parse(content []byte) (c Config, unknown []string, err error) {
	c = Default()
	text := transform.NewReader(bytes.NewReader(content), unicode.BOMOverride(transform.Nop))
	err = toml.NewDecoder(text).DisallowUnknownFields().Decode(&c)
	if strict, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		for _, missing := range strict.Errors {
			unknown = append(unknown, strings.Join(missing.Key(), "."))
		}
	} else if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return Default(), nil, fmt.Errorf("line %d: %s", line, strings.NewReplacer("toml: ", "", "struct field config.Config.", "").Replace(err.Error()))
	} else if err != nil {
		return Default(), nil, err
	}
	if err := c.validate(); err != nil {
		return Default(), nil, err
	}
	guidance := map[string]string{}
	for status, line := range c.Guidance {
		guidance[strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(status))] = line
	}
	c.Guidance = guidance
	return c, unknown, nil
}

func (c Config) validate() error {
	for _, setting := range []struct {
		key                string
		value, least, most int
	}{
		{"budget", c.Budget, 100, 1_000_000},
		{"snapshot_days", c.SnapshotDays, 1, 36_500},
		{"snapshot_mb", c.SnapshotMB, 1, 10_000_000},
		{"remind_every", c.RemindEvery, 0, 1_000_000},
		{"idle_hours", c.IdleHours, 1, 876_000},
	} {
		if setting.value < setting.least || setting.value > setting.most {
			return fmt.Errorf("%s is %d, and must be from %d to %d", setting.key, setting.value, setting.least, setting.most)
		}
	}
	return nil
}
