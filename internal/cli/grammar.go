package cli

// globals are the flags that every command takes.
type globals struct {
	Dir   string `short:"C" placeholder:"DIR" help:"Run as if started in DIR."`
	Store string `placeholder:"DIR" help:"Use this store instead of the project's."`
	Port  string `placeholder:"PORT" help:"Use this port instead of the active or latest one (or set STATEPORT_PORT)."`
	JSON  bool   `name:"json" help:"Print the result as JSON."`
}

// grammar lists the commands in the order of the help. Each has a file of its own,
// and is named by its field in lower case.
type grammar struct {
	Start startCommand `group:"Record" help:"Open a port: one stretch of work." example:"stateport start \"Fix double charge on retry\""`
	Mark  markCommand  `group:"Record" help:"Record a note, a decision, a failure or the next step." example:"stateport mark -t decision \"Cap retries at 3\" --file pay/retry.go"`
	Run   runCommand   `group:"Record" help:"Run a check and record its result against the code." example:"stateport run -- go test ./pay"`
	End   endCommand   `group:"Record" help:"End the port, with a next step or as done, and render its Replay Room." example:"stateport end --next \"Add jitter to the back-off\""`

	Timeline timelineCommand `group:"Hand off" help:"List a port's events." example:"stateport timeline latest --type decision"`
	Capsule  capsuleCommand  `group:"Hand off" help:"Print what the next agent should be told." example:"stateport capsule --for codex"`
	Continue continueCommand `group:"Hand off" help:"Go on with some work, from its end or an earlier event, in any agent." example:"stateport continue --pick"`
	Relay    relayCommand    `group:"Hand off" help:"Run agents in turn: when one meets its limit, the next carries on." example:"stateport relay claude codex"`
	Undo     undoCommand     `group:"Hand off" help:"Take back what the last turn, or the last pull, did to the files." example:"stateport undo --dry-run"`
	Verify   verifyCommand   `group:"Hand off" help:"Run again the checks that are not fresh." example:"stateport verify --yes"`
	Room     roomCommand     `group:"Hand off" help:"Render a port's Replay Room." example:"stateport room --open"`
	Share    shareCommand    `group:"Hand off" help:"Copy paused ports to where git carries them." example:"stateport share --all"`
	Push     pushCommand     `group:"Hand off" help:"Send the record and this worktree's code, encrypted, to your other machine." example:"stateport push"`
	Pull     pullCommand     `group:"Hand off" help:"Take in what your other machine pushed." example:"stateport pull --worktree ../from-laptop"`
	Key      keyCommand      `group:"Hand off" help:"Print the key that push and pull use, or store one." example:"stateport key | ssh desktop stateport key --set"`

	Status    statusCommand    `group:"Project" help:"Say where this project stands, or what waits for you in all of them." example:"stateport status --everywhere"`
	Next      nextCommand      `group:"Project" help:"Name the best task to take, and why." example:"stateport next"`
	Context   contextCommand   `group:"Project" help:"List the files to read first for a task or a path." example:"stateport context pay/retry.go"`
	Search    searchCommand    `group:"Project" help:"Search all that was said, decided and run." example:"stateport search idempotency key"`
	Add       addCommand       `group:"Project" help:"Add a goal, task, rule, risk, question or map." example:"stateport add task \"Add jitter\" --check \"go test ./pay\""`
	Set       setCommand       `group:"Project" help:"Change a record, rename or finish a port, or retire a mark or a check." example:"stateport set 7k3qx2 --status done"`
	Show      showCommand      `group:"Project" help:"Show an event, or a record with its history." example:"stateport show 7k3qx2"`
	List      listCommand      `group:"Project" help:"List ports or records." example:"stateport list tasks --status blocked"`
	Forget    forgetCommand    `group:"Project" help:"Erase an event's text everywhere in the store." example:"stateport forget 7k3qx2"`
	Doctor    doctorCommand    `group:"Project" help:"Find what is wrong with the store, the hooks and the records." example:"stateport doctor --fix"`
	Dashboard dashboardCommand `group:"Project" help:"Write one page about the project." example:"stateport dashboard --open"`
	Board     boardCommand     `group:"Project" help:"Give one row for each project under some folders." example:"stateport board ~/src"`

	Setup      setupCommand      `group:"Connect" help:"Connect your agents, so that their work is recorded." example:"stateport setup --everywhere"`
	Import     importCommand     `group:"Connect" help:"Read transcripts, or another tool's project state." example:"stateport import"`
	MCP        mcpCommand        `group:"Connect" help:"Serve the Model Context Protocol on standard input and output." example:"stateport mcp"`
	Completion completionCommand `group:"Connect" help:"Print the completion script for a shell." example:"source <(stateport completion bash)"`
	Version    versionCommand    `group:"Connect" help:"Say which build this is." example:"stateport version"`
}
