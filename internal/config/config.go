// Package config reads a project's config.toml. The file comes through git, so
// no setting names a program to run or a place to write.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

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
	// Recall says whether agents are told, unasked, what earlier conversations said.
	Recall bool `toml:"recall"`
	// IdleHours is how long a port that a hook opened may lie idle before it is ended.
	IdleHours float64 `toml:"idle_hours"`
	// Checks are further commands that count as checks: prefixes, with * as a wildcard.
	Checks []string `toml:"checks"`
	// Redact holds regular expressions for further secrets.
	Redact []string `toml:"redact"`
	// Guidance holds a line to show when a task takes a status, keyed by that status in lower case.
	Guidance map[string]string `toml:"guidance"`
}

// Default returns the settings of a project with no file.
func Default() Config {
	return Config{Budget: capsule.DefaultBudget, SnapshotDays: 30, SnapshotMB: 250, RemindEvery: 6, Recall: true, IdleHours: 6}
}

// Idle is IdleHours as a duration.
func (c Config) Idle() time.Duration { return time.Duration(c.IdleHours * float64(time.Hour)) }

// Parse reads the file's content. Keys it does not know are returned and not
// refused, since a teammate with a newer version may have written them.
func Parse(content []byte) (c Config, unknown []string, err error) {
	c = Default()
	if content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content); err != nil {
		return c, nil, err
	}
	if err := checkPlaces(content); err != nil {
		return c, nil, err
	}
	err = toml.NewDecoder(bytes.NewReader(content)).DisallowUnknownFields().Decode(&c)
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

// checkPlaces refuses redaction patterns that stand below a table's heading, where
// TOML makes them part of that table. Going on would record what they are to hide.
func checkPlaces(content []byte) error {
	var document map[string]any
	_ = toml.Unmarshal(content, &document) // decoding it again says what is wrong
	for _, name := range slices.Sorted(maps.Keys(document)) {
		table, _ := document[name].(map[string]any)
		for key := range table {
			if strings.EqualFold(key, "redact") {
				return fmt.Errorf("redact stands below [%s], which makes it part of that table; move it above the first heading", name)
			}
		}
	}
	return nil
}

func plain(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }

func (c Config) validate() error {
	for _, setting := range []struct {
		key                string
		value, least, most float64
	}{
		{"budget", float64(c.Budget), 100, 1_000_000},
		{"snapshot_days", float64(c.SnapshotDays), 1, 36_500},
		{"snapshot_mb", float64(c.SnapshotMB), 1, 10_000_000},
		{"remind_every", float64(c.RemindEvery), 0, 1_000_000},
		{"idle_hours", c.IdleHours, 0.01, 876_000},
	} {
		if math.IsNaN(setting.value) || setting.value < setting.least || setting.value > setting.most {
			return fmt.Errorf("%s is %s, and must be from %s to %s", setting.key, plain(setting.value), plain(setting.least), plain(setting.most))
		}
	}
	return nil
}
