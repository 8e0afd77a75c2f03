// A Temporal dev server from PATH on free loopback ports, and workers of it in other processes.
import { spawn } from "node:child_process";
import { vi } from "vitest";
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
      await vi.waitUntil(() => said() || child.exitCode !== null, { timeout: 90_000 });
      if (!said()) throw new Error(`${program} ended without "${text}":\n${printed.stderr}`);
    },
  };
}

/** Points this process, and all that it starts, at the server. */
export async function startTemporal() {
  const port = await freePort();
  const flags = `server start-dev --headless --ip 127.0.0.1 --port ${port}`;
  const server = launch("temporal", flags.split(" "));
  process.env.TEMPORAL_ADDRESS = `127.0.0.1:${port}`;
  await server.says(`:${port}`);
  return server;
}

export const startDocket = (args, options) => launch(process.execPath, [MAIN, ...args], options);
