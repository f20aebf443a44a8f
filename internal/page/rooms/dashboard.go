package rooms

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/stateport/stateport/internal/engine"
)

// DashboardPage is the page's name in a dashboard's folder.
const DashboardPage = "dashboard.html"

const mainDashboard = "dashboard"

// DashboardFolder returns the folder among the rooms for this worktree's dashboard.
// Each worktree has its own, since checks and the next step differ between them.
func DashboardFolder(e *engine.Engine) string {
	if e.Worktree == "" {
		return mainDashboard
	}
	var name strings.Builder
	for _, r := range e.Worktree {
		if r == '-' || r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			name.WriteRune(r)
		} else {
			fmt.Fprintf(&name, "_%x", r)
		}
	}
	return mainDashboard + "-" + name.String()
}

// dashboardAddress is where a room links back to, or "" if no dashboard was ever made.
func dashboardAddress(e *engine.Engine) string {
	for _, folder := range []string{mainDashboard, DashboardFolder(e)} {
		if exists(e, folder) {
			return "../" + folder + "/" + DashboardPage
		}
	}
	return ""
}
