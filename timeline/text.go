package timeline

// Texts returns every part of the event that holds free text, for reading or
// changing. Redaction, search and the limit on size all go by it, and a test
// fails if a text is added to an event and not to this list.
func (e *Event) Texts() []*string {
	all := []*string{&e.Text, &e.Why, &e.Answers}
	if c := e.Command; c != nil {
		all = append(append(all, &c.Line, &c.Output, &c.Within, &c.Variant), each(c.Failures)...)
		if c.Coverage != nil {
			all = append(all, &c.Coverage.Filter, &c.Coverage.Settings)
		}
	}
	if e.Fields != nil {
		for _, f := range fields {
			if f.texts != nil {
				all = append(all, f.texts(e.Fields)...)
			}
		}
	}
	return all
}

func each(list []string) (all []*string) {
	for i := range list {
		all = append(all, &list[i])
	}
	return all
}
