package agent

import "strings"

// This file reads what is the same on several hosts, because it comes from a model or its vendor.

// PatchedFiles returns the files that a patch in the form of OpenAI's apply_patch tool names.
func PatchedFiles(patch string) []string {
	var files []string
	for line := range strings.Lines(patch) {
		for _, label := range []string{"*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "} {
			if file, ok := strings.CutPrefix(line, label); ok {
				files = append(files, strings.Clone(strings.TrimSpace(file))) // not to keep the whole patch in memory
			}
		}
	}
	return files
}

// File returns the list of that one file, which is empty if the path is.
func File(path string) []string {
	if path == "" {
		return nil
	}
	return []string{path}
}

// Describe names a tool call in a few words: by its command line, or by the tool and its files.
func (f Fact) Describe() string {
	if f.Kind == Edited {
		return "Edit " + strings.Join(f.Files, ", ")
	}
	return f.Command.Line
}
