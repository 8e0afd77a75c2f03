// A Temporal dev server from PATH on free loopback ports, and workers of it in this process and in others.
import { spawn } from "node:child_process";
import { WorkflowNotFoundError } from "@temporalio/client";
import { vi } from "vitest";
import { connect } from "../../src/temporal/connection.js";
import { runWorker } from "../../src/temporal/index.js";
import { MAIN } from "../support/cli.js";
import { freePort } from "../support/free-port.mjs";

/** Starts a program. `says` waits until it has printed a text. */
export function launch(program, args, options = {}) {
  const child = spawn(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
  const printed = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].on("data", (chunk) => {
      printed[stream] += chunk;
    });
  }
  child.on("error", (error) => {
    printed.stderr += `Cannot start ${program}: ${error.message}`;
  });
  const ended = new Promise((resolve) =>
    child.on("close", (code) => resolve({ code, ...printed })),
  );
  return {
    pid: child.pid,
    ended,
    stop(signal = "SIGKILL") {
      child.kill(signal);
      return ended;
    },
    async says(text) {
      const said = () => (printed.stdout + printed.stderr).includes(text);
      await vi.waitUntil(() => said() || child.exitCode !== null, { timeout: 180_000 });
      if (!said()) throw new Error(`${program} ended without "${text}":\n${printed.stderr}`);
    },
  };
}

/** Otherwise a deletion waits for the server's other work, for up to minutes. */
const DELETE_AT_ONCE = ["transfer", "visibility"].flatMap((queue) => [
  "--dynamic-config-value",
  `history.${queue}ProcessorEnsureCloseBeforeDelete=false`,
]);

/** Points this process, and all that it starts, at the server. */
export async function startTemporal() {
  const port = await freePort();
  const flags = `server start-dev --headless --ip 127.0.0.1 --port ${port}`;
  const server = launch("temporal", [...flags.split(" "), ...DELETE_AT_ONCE]);
  process.env.TEMPORAL_ADDRESS = `127.0.0.1:${port}`;
  await server.says(`:${port}`);
  return server;
}

/** A worker in this process, once it is ready. */
export async function startWorker(options) {
  const stopping = new AbortController();
  let ended;
  await new Promise((onReady, fail) => {
    ended = runWorker({ ...options, signal: stopping.signal, onReady }).catch(fail);
  });
  return {
    stop() {
      stopping.abort();
      return ended;
    },
  };
}

/** Does what the end of its retention period would. */
export async function deleteWorkflow(workflowId) {
  const client = await connect();
  const request = { namespace: "default", workflowExecution: { workflowId } };
  await client.workflowService.deleteWorkflowExecution(request);
  const handle = client.workflow.getHandle(workflowId);
  const isGone = () =>
    handle.describe().then(
      () => false,
      (error) => error instanceof WorkflowNotFoundError,
    );
  await vi.waitUntil(isGone, { timeout: 90_000, interval: 200 });
  await client.connection.close();
}

export const startDocket = (args, options) => launch(process.execPath, [MAIN, ...args], options);
