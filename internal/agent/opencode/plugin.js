const loadedAt = Date.now();

// reporter returns the function that tells Stateport of an event. describe gives
// what opencode knows of a session, and is asked once for each. show is as for callHook.
function reporter(directory, describe, show) {
  const sessions = new Map();
  const send = (name, id, session, fields) =>
    callHook("opencode", { hook_event_name: name, session_id: session?.parentID ?? id, agent_id: session?.parentID && id, cwd: directory, ...fields }, show);
  const meet = async (id) => {
    const session = await describe(id);
    if (new Date(session?.time?.created) < loadedAt) await send("session.resumed", id, session);
    return session;
  };
  return async (name, id, fields) => {
    if (!sessions.has(id)) {
      if (name.startsWith("session.")) return ""; // it may belong to another project
      sessions.set(id, meet(id).catch(() => undefined));
    }
    return send(name, id, await sessions.get(id), fields);
  };
}

async function version1({ client, directory }) {
  const toast = (message) => client.tui.showToast({ body: { message, variant: "info", duration: 10_000 } });
  const tell = reporter(directory, async (id) => (await client.session.get({ path: { id } })).data, toast);
  const call = (input, args) => ({ tool_use_id: input.callID, tool_name: input.tool, tool_input: args });
  return {
    // A command's template takes the place of what was typed, which is therefore noted on it.
    "command.execute.before": async (input, { parts }) => {
      const typed = `/${input.command} ${input.arguments ?? ""}`.trim();
      const part = parts.find((part) => part.type === "text");
      if (part) part.metadata = { ...part.metadata, stateport: { typed } };
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const text = await tell("prompt", sessionID, { prompt_id: message.id, parts });
      const id = `${parts.at(-1)?.id ?? "prt_"}stateport`; // parts are sorted by id
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text });
    },
    "tool.execute.before": async (input, { args }) => {
      if (args?.command) await tell("tool.before", input.sessionID, call(input, args));
    },
    "tool.execute.after": async (input, result) => {
      if (typeof result?.output !== "string") return;
      const response = { status: "completed", output: result.output, metadata: { exit: result.metadata?.exit } };
      const text = await tell("tool.after", input.sessionID, { ...call(input, input.args), tool_response: response });
      if (text) result.output += `\n\n${text}`;
    },
    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.OPENCODE_SESSION_ID = sessionID;
    },
    event: async ({ event }) => {
      if (["session.idle", "session.compacted"].includes(event.type)) await tell(event.type, event.properties.sessionID);
      const status = event.type === "session.status" && event.properties.status;
      if (status?.type === "retry") await tell("session.retry", event.properties.sessionID, { retry: status, timestamp: Date.now() });
    },
  };
}

async function version2(context) {
  if (!context.location || !context.session?.hook) return; // version 1 calls this too
  const tell = reporter(context.location.directory, (sessionID) => context.session.get({ sessionID }));
  const call = (event) => ({ tool_use_id: event.id, tool_name: event.tool, tool_input: event.input });
  await context.session.hook("prompt", async ({ sessionID, messageID, prompt, metadata }) => {
    const parts = [{ type: "text", text: prompt.text, synthetic: metadata?.source === "goal" || Boolean(metadata?.schedule) }];
    const text = await tell("prompt", sessionID, { prompt_id: messageID, parts });
    if (text) await context.session.synthetic({ sessionID, text, resume: false }).catch(() => {});
  });
  await context.tool.hook("execute.before", async (event) => {
    if (event.input?.command) await tell("tool.before", event.sessionID, call(event));
  });
  await context.tool.hook("execute.after", async (event) => {
    const { status, result } = event;
    if (!Array.isArray(result?.content)) return;
    const response = { status, content: result.content, metadata: { exit: result.metadata?.exit } };
    const text = await tell("tool.after", event.sessionID, { ...call(event), tool_response: response });
    if (text) result.content = [...result.content, { type: "text", text }];
  });
  await context.session.hook("experimental.idle", async ({ sessionID }) => void (await tell("session.idle", sessionID)));

  const names = {
    "session.compaction.ended": "session.compacted",
    "session.execution.failed": "session.idle",
    "session.execution.interrupted": "session.idle",
  };
  const follow = async () => {
    for await (const event of context.event.subscribe()) {
      if (names[event.type]) await tell(names[event.type], event.data.sessionID);
      if (event.type === "session.retry.scheduled") {
        const { sessionID, at, error } = event.data;
        await tell("session.retry", sessionID, { retry: { next: at, message: `${error?.type} ${error?.message}` }, timestamp: Date.now() });
      }
    }
  };
  follow().catch(() => {});
}

export default { id: "stateport", server: version1, setup: version2 };
