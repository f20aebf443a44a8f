package dashboard

import "github.com/stateport/stateport/internal/doctor"

// findingGroup is the doctor's findings of one kind. Only the first is in view, so that one fault cannot crowd out the others.
type findingGroup struct {
	First  finding
	Others []finding
}

type finding struct{ Severity, Message, Fix string }

func (r *reader) findings() (groups []findingGroup) {
	var previous doctor.Finding
	for _, f := range r.diagnosed {
		shown := finding{Severity: string(f.Severity), Message: r.redact.Whole(f.Message), Fix: r.redact.Whole(f.Fix)}
		if f.Code == previous.Code && f.Severity == previous.Severity {
			last := &groups[len(groups)-1]
			last.Others = append(last.Others, shown)
		} else {
			groups = append(groups, findingGroup{First: shown})
		}
		previous = f
	}
	return groups
}
