// A model server from PATH, as a child process on a free loopback port.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { freePort } from "./free-port.mjs";

const START_LIMIT_MS = 120_000;
const LOG_CHARACTERS = 4_000;

/** `launch(port)` gives its `args` and `env`. It is ready once it has written `ready` to stderr. */
async function startServer(program, ready, launch) {
  const port = await freePort();
  const { args, env } = launch(port);
  const server = spawn(program, args, {
    env: { ...process.env, ...env },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const closed = new Promise((resolve) => server.on("close", resolve));
  let log = "";
  const listening = new Promise((resolve) => {
    server.stderr.on("data", (chunk) => {
      log += chunk;
      if (ready.test(log)) resolve(true);
      log = log.slice(-LOG_CHARACTERS);
    });
  });
  async function stop() {
    // Not SIGKILL, which would leave Ollama's own child behind.
    server.kill("SIGTERM");
    await closed;
  }

  try {
    await once(server, "spawn");
    const tooLate = delay(START_LIMIT_MS, undefined, { ref: false });
    if ((await Promise.race([listening, closed, tooLate])) !== true) {
      throw new Error("It did not start.");
    }
  } catch (error) {
    await stop();
    throw new Error(`This needs ${program} on PATH. ${error.message}\n${log}`);
  }
  return { url: `http://127.0.0.1:${port}`, stop };
}

export function serveWithLlama(gguf, flags = []) {
  const fixed = "--offline --no-webui --host 127.0.0.1 --threads 1 --parallel 1 --seed 1";
  return startServer("llama-server", /server is listening/, (port) => ({
    args: ["--model", gguf, "--port", String(port), ...fixed.split(" "), ...flags],
  }));
}

/** It keeps its models and its settings in `folder`, and calls no other host. */
export function serveWithOllama(folder) {
  return startServer("ollama", /Listening on/, (port) => ({
    args: ["serve"],
    env: {
      HOME: folder,
      OLLAMA_MODELS: folder,
      OLLAMA_HOST: `127.0.0.1:${port}`,
      OLLAMA_NO_CLOUD: "1",
    },
  }));
}
