// Written by `stateport setup`, which also refreshes and removes it.
// It passes the agent's events to `stateport hook`, and that command's text back.
import { spawn } from "node:child_process";

const timeoutMs = 20_000;
// After a call that hung there are none for a while. What they would have told is read from the transcript.
const pauseMs = 300_000;
let pausedUntil = 0;
let lastCall = Promise.resolve("");

// callHook gives the text for the model, or "", and passes any line for the person to show. It never
// fails, even if Stateport is missing or hangs. Calls run one after another, so events keep their order.
function callHook(host, payload, show) {
  const run = () =>
    new Promise((resolve) => {
      if (Date.now() < pausedUntil) return resolve("");
      const input = JSON.stringify(payload);
      const child = spawn("stateport", ["hook", host], { stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
      const timer = setTimeout(() => {
        pausedUntil = Date.now() + pauseMs;
        child.kill("SIGKILL");
        child.stdout.destroy();
        finish();
      }, timeoutMs);
      let output = "";
      const finish = () => {
        clearTimeout(timer);
        resolve(output);
      };
      child.on("error", finish).on("close", finish);
      child.stdout.setEncoding("utf8").on("data", (text) => (output += text));
      child.stdin.on("error", () => {}).end(input);
    });
  lastCall = lastCall
    .then(run)
    .then((output) => {
      const { additionalContext, systemMessage } = JSON.parse(output);
      if (systemMessage) Promise.resolve(systemMessage).then(show).catch(() => {});
      return additionalContext ?? "";
    })
    .catch(() => "");
  return lastCall;
}
