# What a stand-in for Claude Code or Codex can do. $HOST is its name and $NOTES a folder of the test's.
# It keeps a transcript in the real client's format, and runs the hook as that does.

log() { printf '{"timestamp":"%s",%s}\n' "$(date -u +%FT%T.%NZ)" "$1" >>"$NOTES/$session.jsonl"; }
hook() {
	printf '{"session_id":"%s","transcript_path":"%s","cwd":"%s","hook_event_name":"%s",%s}' "$session" "$NOTES/$session.jsonl" "$PWD" "$1" "$2" |
		stateport hook "$HOST" >>"$NOTES/$HOST.told"
}
message() { log "\"type\":\"$1\",\"uuid\":\"$(date +%s%N)\",\"sessionId\":\"$session\",\"cwd\":\"$PWD\",\"message\":{\"content\":$2}$3"; }
event() { log "\"type\":\"event_msg\",\"payload\":{\"type\":\"$1\"$2}"; }

# begin ID [SOURCE] opens a conversation, and asks it the first line of $prompt.
begin() {
	session=$1 asked=$(printf '%s\n' "$prompt" | head -n 1)
	hook SessionStart "\"source\":\"${2:-startup}\""
	hook UserPromptSubmit "\"prompt\":\"$asked\""
	if [ "$HOST" = claude ]; then message user "\"$asked\""; else event task_started && event user_message ",\"message\":\"$asked\""; fi
}

edit() {
	id=$(date +%s%N) && echo "$HOST" >>"$1"
	if [ "$HOST" = claude ]; then
		message assistant "[{\"type\":\"tool_use\",\"id\":\"$id\",\"name\":\"Edit\",\"input\":{\"file_path\":\"$PWD/$1\"}}]"
		message user "[{\"type\":\"tool_result\",\"tool_use_id\":\"$id\"}]"
	else
		event item_completed ",\"item\":{\"type\":\"FileChange\",\"id\":\"$id\",\"status\":\"completed\",\"changes\":{\"$PWD/$1\":{}}}"
	fi
}

say() { if [ "$HOST" = claude ]; then message assistant "\"$1\""; else event agent_message ",\"message\":\"$1\""; fi; }

# refused CODE TEXT [FIELDS] is an error that ends a turn of Claude Code's.
refused() {
	message assistant "\"$2\"" ",\"isApiErrorMessage\":true,\"error\":\"$1\"$3"
	hook StopFailure "\"error\":\"$1\""
}

# used PERCENT SECONDS reports Codex's allowance.
used() { event token_count ",\"rate_limits\":{\"primary\":{\"used_percent\":$1,\"resets_at\":$(($(date +%s) + $2))}}"; }

# spent SECONDS meets the plan's limit, which resets that much later.
spent() {
	date +%s%N >"$NOTES/$HOST.spent"
	if [ "$HOST" = claude ]; then
		refused rate_limit Refused ",\"quotaLimits\":{\"status\":\"rejected\",\"resetsAt\":$(($(date +%s) + $1))}"
	else
		used 100 "$1" && event task_complete ',"error":{"codex_error_info":"usage_limit_exceeded"}'
	fi
}

# linger COMMAND... leaves a command running, and notes its process.
linger() { ("$@" sh -c 'trap "" TERM; echo $$ >>"$0/pids"; exec sleep 60' "$NOTES" </dev/null >/dev/null 2>&1 &); }
