// A real llama-server with a model of random weights.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { serveWithLlama } from "../support/local-servers.mjs";

const LLAMA_KEY = "llama-key-0123456789";

export async function startLlamaServer() {
  const directory = mkdtempSync(join(tmpdir(), "docket-llama-"));
  const model = join(directory, "tiny.gguf");
  execFileSync(process.execPath, [
    fileURLToPath(new URL("tiny-model.mjs", import.meta.url)),
    model,
  ]);
  const server = await serveWithLlama(model, ["--api-key", LLAMA_KEY, "--alias", "tiny"]);
  async function stop() {
    await server.stop();
    rmSync(directory, { recursive: true, force: true });
  }
  return { env: { LLAMA_CPP_BASE_URL: server.url, LLAMA_CPP_API_KEY: LLAMA_KEY }, stop };
}
