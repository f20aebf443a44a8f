package settings_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tailscale/hujson"

	"github.com/stateport/stateport/internal/agent/settings"
)

const bom = "\xef\xbb\xbf"

func isOurs(item []byte) bool { return string(item) == `"ours"` }

var (
	server = settings.Entry{Path: []string{"servers", "ours"}, Value: true}
	allow  = settings.Entry{Path: []string{"allow"}, Value: "ours", Is: isOurs}
	hook   = settings.Entry{Path: []string{"hooks", "Stop"}, Value: map[string][]string{"run": {"ours"}}, Is: isOurs, Group: "run"}
	table  = settings.TOMLTable{Parent: "servers", Name: "ours", Body: "command = \"ours\"\n"}
	block  = settings.Block{Begin: "<!-- begin -->", End: "<!-- end -->", Body: "ours\n"}
)

const tableText = "# ours:begin\n[servers.ours]\ncommand = \"ours\"\n# ours:end\n"

func TestAdd(t *testing.T) {
	for name, c := range map[string]struct {
		part          settings.Part
		content, want string
	}{
		"follows the file's indentation and line ends": {
			settings.JSON{server}, "{\r\n\t\"a\": 1\r\n}\r\n",
			"{\r\n\t\"a\": 1,\r\n\t\"servers\": {\r\n\t\t\"ours\": true\r\n\t}\r\n}\r\n",
		},
		"a comment stays on its line": {
			settings.JSON{allow}, "{\"allow\": [\n  \"a\" // why\n]}", "{\"allow\": [\n  \"a\", // why\n  \"ours\"\n]}",
		},
		"trailing comma":         {settings.JSON{allow}, "{\"allow\": [\n  \"a\",\n]}", "{\"allow\": [\n  \"a\",\n  \"ours\",\n]}"},
		"half a last line end":   {settings.JSON{allow}, "{\"allow\": [\"a\"]}\r", "{\"allow\": [\"a\", \"ours\"]}\r"},
		"list on one line":       {settings.JSON{allow}, `{"allow": ["a"]}`, `{"allow": ["a", "ours"]}`},
		"last duplicate key":     {settings.JSON{allow}, `{"allow": [], "allow": []}`, `{"allow": [], "allow": ["ours"]}`},
		"the user's own member":  {settings.JSON{server}, `{"servers": {"ours": 7}}`, `{"servers": {"ours": 7}}`},
		"item in a mixed group":  {settings.JSON{hook}, `{"hooks":{"Stop":[{"run":["a","ours"]}]}}`, `{"hooks":{"Stop":[{"run":["a","ours"]}]}}`},
		"table":                  {table, "a = 1 # why\n", "a = 1 # why\n\n" + tableText},
		"the user's own table":   {table, "[servers.\"ours\"]\n", "[servers.\"ours\"]\n"},
		"header inside a string": {table, "a = '''\n[servers.ours]\n'''\n", "a = '''\n[servers.ours]\n'''\n\n" + tableText},
		"an older block is refreshed in place": {
			block, "a\r\n<!-- begin -->\r\nold\r\n<!-- end -->\r\nb", "a\r\n<!-- begin -->\r\nours\r\n<!-- end -->\r\nb",
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := c.part.Add([]byte(c.content))
			if diff := cmp.Diff(c.want, string(got)); err != nil || diff != "" {
				t.Errorf("error %v, diff:\n%s", err, diff)
			}
		})
	}
}

func TestRemoveAfterTheUserEdited(t *testing.T) {
	for name, c := range map[string]struct {
		part          settings.Part
		content, want string
	}{
		"item added after ours":    {settings.JSON{allow}, "{\"allow\": [\n  \"ours\",\n  \"a\"\n]}", "{\"allow\": [\n  \"a\"\n]}"},
		"ours twice":               {settings.JSON{allow}, `{"allow": ["a", "ours", "ours"]}`, `{"allow": ["a"]}`},
		"item added to our group":  {settings.JSON{hook}, `{"hooks":{"Stop":[{"run":["ours","a"]}]}}`, `{"hooks":{"Stop":[{"run":["a"]}]}}`},
		"comment above our line":   {settings.JSON{allow}, "{\"allow\": [ // why\n\"ours\", \"a\"\n]}", "{\"allow\": [ // why\n \"a\"\n]}"},
		"comment above our object": {settings.JSON{allow}, "// why\n{\n\"allow\": [\n\"ours\"\n]\n}\n", "// why\n{}\n"},
		"table put inside the markers": {
			table, strings.Replace(tableText, "# ours:end", "\n[b]\ncommand = \"ours\"\n# ours:end", 1), "[b]\ncommand = \"ours\"\n",
		},
		"the user's own table": {table, "[servers.ours]\n", "[servers.ours]\n"},
		"text on both sides":   {block, "a\n\n<!-- begin -->\nold\n<!-- end -->\n\nb\n", "a\n\nb\n"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := c.part.Remove([]byte(c.content))
			if diff := cmp.Diff(c.want, string(got)); err != nil || diff != "" {
				t.Errorf("error %v, diff:\n%s", err, diff)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		edit          func([]byte) ([]byte, error)
		content, want string
	}{
		{settings.JSON{server}.Add, "{\n\"a\": ", "not valid JSON: line 3"},
		{settings.JSON{server}.Remove, "{", "not valid JSON"},
		{settings.JSON{server}.Add, "{\r}", "carriage return"},
		{settings.JSON{server}.Add, "[]", "not a JSON object"},
		{settings.JSON{server}.Add, "\xff\xfe{\x00}\x00", "not UTF-8"},
		{settings.JSON{server}.Add, strings.Repeat("[", 1<<20), "nested more than"},
		{settings.JSON{server}.Add, `{"servers": null}`, `"servers" is not an object`},
		{settings.JSON{hook}.Add, `{"hooks": {"Stop": {}}}`, `"hooks.Stop" is not a list`},
		{table.Add, "a = 1\nb =\n", "not valid TOML: line 2"},
		{table.Add, "servers = {a = 1}\n", "cannot be added to"},
		{table.Remove, "[a]\n" + tableText + "timeout = 3\n", "mixed with other settings"},
		{block.Add, "a\n<!-- begin -->\nthe user's text\n", "line 2: <!-- begin --> has no"},
		{block.Remove, "<!-- end -->\n", "line 1: <!-- end --> is out of place"},
	} {
		if _, err := c.edit([]byte(c.content)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: got error %v, want %q", c.content, err, c.want)
		}
	}
}

func TestAFileThatWasMadeIsRemoved(t *testing.T) {
	for _, part := range []settings.Part{settings.JSON{server, allow, hook}, table, block} {
		if roundTrip(t, part, nil) == nil {
			t.Errorf("%T added nothing", part)
		}
	}
}

// roundTrip checks the contract of Part, and returns content with the part in
// it, or nil if the content was refused or had some of the part already.
func roundTrip(t *testing.T, part settings.Part, content []byte) []byte {
	t.Helper()
	without, err := part.Remove(content)
	if err != nil || !bytes.Equal(without, content) {
		return nil
	}
	once, err := part.Add(content)
	if err != nil {
		return nil
	}
	if twice, err := part.Add(once); err != nil || !bytes.Equal(twice, once) {
		t.Fatalf("adding to %q again gave %q, %v", once, twice, err)
	}
	back, err := part.Remove(once)
	if err != nil || !bytes.Equal(back, content) || (back == nil) != (content == nil) {
		t.Fatalf("%q became %q and then %q, %v", content, once, back, err)
	}
	return once
}

// fuzz runs roundTrip, which must accept every seed.
func fuzz(f *testing.F, part settings.Part, check func(*testing.T, []byte), seeds ...string) {
	for _, seed := range seeds {
		if _, err := part.Add([]byte(seed)); err != nil {
			f.Errorf("%q: %v", seed, err)
		}
		f.Add(seed)
		f.Add(bom + strings.ReplaceAll(seed, "\n", "\r\n"))
	}
	f.Fuzz(func(t *testing.T, content string) {
		if added := roundTrip(t, part, []byte(content)); added != nil {
			check(t, added)
		}
	})
}

func FuzzJSON(f *testing.F) {
	fuzz(f, settings.JSON{server, allow, hook}, func(t *testing.T, added []byte) {
		plain, err := hujson.Standardize(append(bytes.TrimPrefix(added, []byte(bom)), '\n'))
		var got map[string]json.RawMessage
		if err != nil || json.Unmarshal(plain, &got) != nil || got["servers"] == nil || got["allow"] == nil || got["hooks"] == nil {
			t.Fatalf("entries are missing from %q: %v", added, err)
		}
	},
		"", "\n", "{}", "{}\n", "{ }", "{\n}\n", "{ // none\n}", "{} // end", `{"a":1e999}`,
		`{"allow":[],"hooks":{"Stop":[ ]},"servers":{}}`,
		"{\n  \"allow\": [\n  ],\n  \"hooks\": {\n  }\n}\n",
		"{\n\t\"allow\": [\"a\" /* // */],\n\t\"hooks\": {\"Stop\": [{\"run\": [\"a\"]},],}, // why \n}\n",
	)
}

func FuzzTOMLTable(f *testing.F) {
	fuzz(f, table, func(t *testing.T, added []byte) {
		if _, err := table.Add(added); err != nil {
			t.Fatal(err)
		}
	}, "", "a = nan", "# why\n[servers.b]\nx = [1,\n2]\n\n", "[servers]\n", "a = \"\"\"\n[servers.ours]\n\"\"\"\n")
}

func FuzzBlock(f *testing.F) {
	fuzz(f, block, func(t *testing.T, added []byte) {
		if !bytes.Contains(added, []byte("\nours")) {
			t.Fatalf("no block in %q", added)
		}
	}, "", "\n", "# Title", "# Title\n", "a\n\n\n", "see <!-- begin --> here\n", "a\r")
}

func TestAStampIsRemovedOnlyFromTheFileThatItCameWith(t *testing.T) {
	part := settings.Stamped{JSON: settings.JSON{{Path: []string{"ours"}, Value: 1}}, Stamp: settings.Entry{Path: []string{"$version"}, Value: 4}}
	for _, original := range [][]byte{nil, []byte("{\n  \"$version\": 4\n}\n")} {
		added, err := part.Add(original)
		if err != nil || strings.Count(string(added), "$version") != 1 {
			t.Fatalf("added to %q: %q, %v", original, added, err)
		}
		if removed, err := part.Remove(added); err != nil || string(removed) != string(original) {
			t.Errorf("removed from %q: %q, %v", added, removed, err)
		}
	}
}
