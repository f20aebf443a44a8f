package recall

import (
	"slices"
	"strings"

	"github.com/stateport/stateport/internal/cache/search"
	"github.com/stateport/stateport/internal/text/prose"
)

// Subjects lists the names of the files and folders that instructions or rules speak of,
// those of the latest ports first and as many as fit in that many bytes. See [IsSubject].
func (a *Archive) Subjects(bytes int) string {
	list, seen := " ", map[string]bool{}
	for _, p := range a.index.Ports {
		for name := range strings.FieldsSeq(p.Subjects) {
			if !seen[name] && len(list)+len(name) < bytes {
				list, seen[name] = list+name+" ", true
			}
		}
	}
	return list
}

// IsSubject reports whether a list of [Archive.Subjects] has the name of a file or of a
// folder above it. If not, there is nothing to say of the file, and no need to open an archive.
func IsSubject(list, file string) bool {
	for name := range strings.SplitSeq(file, "/") {
		if prose.IsAmong(list, search.SubjectOf(name)) {
			return true
		}
	}
	return false
}

// ForFile returns the user's latest instructions about a file, or about a folder above it.
func (a *Archive) ForFile(file string) []Source {
	const mostPorts, mostQuotes = 5, 2
	ports := slices.DeleteFunc(slices.Clone(a.index.Ports), func(p *search.Port) bool {
		return a.isOwn(p) || !IsSubject(" "+p.Subjects+" ", file)
	})
	ports = ports[:min(len(ports), mostPorts)]
	read := a.read(ports...)
	rooted := "/" + strings.ToLower(file)
	isAbout := func(named string) bool {
		return strings.Contains(rooted+"/", "/"+named+"/") || strings.HasSuffix(named, rooted)
	}
	var quotes []Quote
	for _, described := range ports {
		p := read.history.Port(described.ID)
		if p == nil {
			continue
		}
		for i, e := range slices.Backward(p.Events) {
			if len(quotes) < mostQuotes && slices.ContainsFunc(search.Subjects(p.Events, i), isAbout) && read.stands(e) {
				quotes = append(quotes, whole(e))
			}
		}
	}
	return read.sources(slices.DeleteFunc(quotes, func(q Quote) bool { return a.listener.Knows(q.Event.UID) }))
}
