// A real llama-server from PATH, on a free loopback port, with a model of random weights.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { vi } from "vitest";
import { freePort } from "../support/free-port.mjs";

const LLAMA_KEY = "llama-key-0123456789";

export async function startLlamaServer() {
  const directory = mkdtempSync(join(tmpdir(), "docket-llama-"));
  const model = join(directory, "tiny.gguf");
  execFileSync(process.execPath, [
    fileURLToPath(new URL("tiny-model.mjs", import.meta.url)),
    model,
  ]);
  const port = await freePort();
  const flags = `--offline --no-webui --host 127.0.0.1 --port ${port} --api-key ${LLAMA_KEY} --alias tiny --threads 1 --parallel 1 --seed 1`;
  const server = spawn("llama-server", ["--model", model, ...flags.split(" ")], {
    stdio: ["ignore", "ignore", "pipe"],
  });
  let log = "";
  server.stderr.on("data", (chunk) => {
    log = `${log}${chunk}`.slice(-2_000);
  });
  const closed = new Promise((resolve) => server.on("close", resolve));
  async function stop() {
    server.kill("SIGKILL");
    await closed;
    rmSync(directory, { recursive: true, force: true });
  }

  const url = `http://127.0.0.1:${port}`;
  const isReady = () =>
    fetch(`${url}/health`).then(
      ({ ok }) => ok,
      () => false,
    );
  try {
    await once(server, "spawn");
    await vi.waitUntil(() => server.exitCode !== null || isReady(), { timeout: 60_000 });
    if (server.exitCode !== null) throw new Error(`It exited with ${server.exitCode}.`);
  } catch (error) {
    await stop();
    throw new Error(`These tests need llama.cpp's llama-server on PATH. ${error.message}\n${log}`);
  }
  return { env: { LLAMA_CPP_BASE_URL: url, LLAMA_CPP_API_KEY: LLAMA_KEY }, stop };
}
