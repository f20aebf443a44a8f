export default function (pi) {
  const tell = (event, context, fields) =>
    callHook(
      "pi",
      {
        hook_event_name: event.type,
        session_id: context.sessionManager.getSessionId(),
        transcript_path: context.sessionManager.getSessionFile(),
        cwd: context.cwd,
        // The same in every copy of this file that Pi has loaded, so that Stateport can tell repeats.
        turn_id: context.sessionManager.getLeafId() ?? "first",
        ...fields,
      },
      (line) => context.ui.notify(line, "info"),
    );
  const call = (event) => ({ tool_use_id: event.toolCallId, tool_name: event.toolName, tool_input: event.input });

  // Pi keeps neither what was typed for a template nor who sent a message, so both are noted in its transcript.
  let inputs = [];
  const inputOf = (text) => inputs.find((input) => input.text === text) ?? inputs.find((input) => input.text.startsWith("/"));
  const typedOf = (input, text) => (input?.source === "extension" ? "" : (input?.text ?? text));
  pi.on("input", (event) => {
    inputs = event.streamingBehavior ? [...inputs, event] : [event];
  });
  pi.on("message_start", ({ message }) => {
    if (message.role !== "user") return;
    const text = typeof message.content === "string" ? message.content : message.content[0]?.text;
    const input = inputOf(text);
    inputs = inputs.filter((other) => other !== input);
    if (typedOf(input, text) !== text) pi.appendEntry("stateport", { typed: typedOf(input, text) });
  });

  pi.on("session_start", async (event, context) => {
    const resumed = context.sessionManager.getEntries().some((entry) => entry.type === "message");
    await tell(event, context, { source: resumed ? "resume" : "startup" });
  });
  pi.on("before_agent_start", async (event, context) => {
    const text = await tell(event, context, { prompt: typedOf(inputOf(event.prompt), event.prompt) });
    if (text) return { message: { customType: "stateport", content: text, display: false } };
  });
  pi.on("tool_call", async (event, context) => {
    if (event.input?.command) await tell(event, context, call(event));
  });
  pi.on("tool_result", async (event, context) => {
    const { content, isError, structuredContent } = event;
    const text = await tell(event, context, { ...call(event), tool_response: { content, isError, exit_code: structuredContent?.exit_code } });
    if (text) return { content: [...content, { type: "text", text }], structuredContent };
  });
  for (const name of ["session_compact", "agent_settled"]) {
    pi.on(name, async (event, context) => void (await tell(event, context)));
  }
}
