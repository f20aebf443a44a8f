package replay

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/stateport/stateport/internal/page"
	"github.com/stateport/stateport/timeline"
)

// Subject is a port, and the other pages that its page can link to.
type Subject struct {
	History *timeline.History
	Port    *timeline.Port
	// Merged says that all its work has been.
	Merged bool
	// HasRoom reports whether another port has a page.
	HasRoom func(portID string) bool
	// Dashboard is the relative address of the dashboard, or empty if there is none.
	Dashboard string
}

func (s Subject) isFinished() bool { return s.Port.Done || s.Merged }

// IsCurrent reports whether the page at path was rendered from the subject as it
// is now. It reads only the top of the file, and folds nothing.
func (s Subject) IsCurrent(path string) bool {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	top, _ := io.ReadAll(io.LimitReader(file, 2<<10)) // a page that cannot be read is not current
	return bytes.Contains(top, []byte(s.stamp()))
}

// stamp changes when the port, its links or the page's design do.
func (s Subject) stamp() string {
	sum := sha256.New()
	_, _ = fmt.Fprintln(sum, design().Version, s.Dashboard, s.Merged)
	for _, p := range append(s.Relatives(), s.Port) {
		_, _ = fmt.Fprintln(sum, p.ID, s.History.Title(p), p.Status, p.Done, p.Last().UID, s.HasRoom(p.ID))
	}
	for _, e := range s.Port.Events { // an undo may be stored in another port
		if undo := s.History.UndoneBy(e); undo != nil {
			_, _ = fmt.Fprintln(sum, undo.UID)
		}
	}
	return hex.EncodeToString(sum.Sum(nil)[:12])
}

// Relatives returns the port whose work this one continues and those that continue its own, oldest first.
func (s Subject) Relatives() (ports []*timeline.Port) {
	parent, children := page.Continued(s.History, s.Port), s.History.Children(s.Port)
	for _, other := range slices.Backward(s.History.Ports()) {
		if other == parent || slices.Contains(children, other) {
			ports = append(ports, other)
		}
	}
	return ports
}

// relative is a parent or a child. EventID is the parent's event at which they part.
type relative struct {
	// Agent is the first that worked in a child, if any did.
	PortID, Title, EventID, Began, Agent string
	Linked, Relayed                      bool
}

func (in Input) relatives() (parent *relative, children []relative) {
	if from := in.Port.Parent; from != nil {
		parent = &relative{PortID: from.PortID, Title: from.PortID, EventID: from.EventID, Relayed: from.Reason == timeline.Relayed}
	}
	for _, other := range in.Relatives() {
		if other == page.Continued(in.History, in.Port) {
			parent.Title, parent.Linked = in.Redact.Name(in.History.Title(other)), in.HasRoom(other.ID)
			continue
		}
		children = append(children, relative{
			PortID: other.ID, Title: in.Redact.ChildTitle(in.History, other, in.Port), EventID: other.Parent.EventID,
			Agent: cmp.Or(in.Redact.Agents(other)...), Relayed: other.Parent.Reason == timeline.Relayed,
			Began: other.CreatedAt.In(in.Zone).Format("2 Jan 15:04"), Linked: in.HasRoom(other.ID),
		})
	}
	return parent, children
}
