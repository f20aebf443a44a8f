package mcp

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/stateport/stateport/internal/doctor"
	"github.com/stateport/stateport/internal/project"
	"github.com/stateport/stateport/internal/records"
	"github.com/stateport/stateport/timeline"
)

func (s *server) addRecordTools() {
	addTool(s, "add", writes, "Add a record. goal and after take ids; check is a command.", (*request).add)
	addTool(s, "set", writes, "Change a record or port. Status dropped retires a mark; done needs a fresh check or evidence.", (*request).set)
	addTool(s, "show", reads, "Show a record or event.", (*request).show)
	addTool(s, "list", reads, "List what is open, by type.", (*request).list)
	addTool(s, "search", reads, "Search what is open, in every port.", (*request).search)
	addTool(s, "status", reads, "Say where the project stands.", (*request).status)
	addTool(s, "next", reads, "Name the best task to take.", (*request).next)
	addTool(s, "context", reads, "What to read, and why.", (*request).context)
	addTool(s, "doctor", reads, "Find loops and stale or weak records.", (*request).doctor)
}

type addArgs struct {
	Type recordType `json:"type"`
	Text string     `json:"text"`
	records.Values
}

// offered lists the fields that a record begins with. The rest, which tell how it
// went on, are offered only by set, since each would be paid for twice.
func (addArgs) offered() []string {
	return strings.Fields("type text why files goal after next check owner tags due mitigation")
}

func (r *request) add(args addArgs) (string, error) {
	args.Values.Text = &args.Text
	return r.receipt(records.Add(r.ctx, r.Engine, timeline.Type(args.Type), args.Values))
}

type setArgs struct {
	ID string `json:"id"`
	records.Values
	// These take the place of the fields that the command line gives as any text.
	Status     *status      `json:"status,omitempty"`
	Confidence *json.Number `json:"confidence,omitempty"`
}

func (r *request) set(args setArgs) (string, error) {
	args.Values.Status, args.Values.Confidence = (*string)(args.Status), (*string)(args.Confidence)
	return r.receipt(records.Set(r.ctx, r.Engine, args.ID, args.Values))
}

func (r *request) receipt(outcome *records.Outcome, err error) (string, error) {
	if err != nil {
		return "", err
	}
	return text(project.Report(r.Engine, outcome))
}

type showArgs struct {
	ID string `json:"id"`
}

func (r *request) show(args showArgs) (string, error) {
	return text(project.Show(r.ctx, r.Engine, args.ID, ""))
}

type listArgs struct {
	Type   string `json:"type,omitempty"`
	Status string `json:"status,omitempty" jsonschema:"Or all"`
	Tag    string `json:"tag,omitempty"`
	Goal   string `json:"goal,omitempty"`
	Owner  string `json:"owner,omitempty"`
	Limit  int    `json:"limit,omitempty"`
}

func (r *request) list(args listArgs) (string, error) {
	f := project.Filter{Type: args.Type, Tag: args.Tag, Goal: args.Goal, Owner: args.Owner, Limit: limit(args.Limit)}
	if strings.TrimSuffix(strings.ToLower(args.Type), "s") == "port" {
		f.Status = statusFilter(cmp.Or(args.Status, "all"))
		return text(project.Ports(r.Engine, f))
	}
	f.Status, f.All = statusFilter(args.Status), true
	return text(project.List(r.ctx, r.Engine, f))
}

// statusFilter leaves out what is over unless it is asked for, so that an agent
// does not act on a decision that was withdrawn.
func statusFilter(given string) string {
	if strings.EqualFold(given, "all") {
		return ""
	}
	return cmp.Or(given, string(timeline.Open))
}

type searchArgs struct {
	Query  string `json:"query"`
	Type   string `json:"type,omitempty"`
	Status string `json:"status,omitempty" jsonschema:"Or all"`
}

func (r *request) search(args searchArgs) (string, error) {
	const most = 20
	return text(project.Search(r.Engine, args.Query, project.Filter{Type: args.Type, Status: statusFilter(args.Status), Limit: most}))
}

type noArgs struct{}

func (r *request) status(noArgs) (string, error) { return text(project.Status(r.ctx, r.Engine)) }

func (r *request) next(noArgs) (string, error) { return text(project.Next(r.Engine)) }

type contextArgs struct {
	For []string `json:"for,omitempty" jsonschema:"Task ids, paths, FILE:LINE"`
}

func (r *request) context(args contextArgs) (string, error) {
	return text(project.Context(r.ctx, r.Engine, args.For))
}

func (r *request) doctor(noArgs) (string, error) {
	return text(doctor.Examine(r.ctx, r.Engine, r.machine, false))
}

// text returns an answer as an agent reads it.
func text(answer project.Answer, err error) (string, error) {
	if err != nil {
		return "", err
	}
	return project.Text(answer), nil
}
