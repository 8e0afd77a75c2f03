// A real embedding model on a real server, for tests and measurements.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { serveWithOllama } from "../support/local-servers.mjs";

const REPOSITORY = "sentence-transformers/all-MiniLM-L6-v2";
const FILES = [
  "1_Pooling/config.json",
  "config.json",
  "model.safetensors",
  "modules.json",
  "special_tokens_map.json",
  "tokenizer.json",
  "tokenizer_config.json",
];
const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "docket-ci/models");

/** Ollama with all-MiniLM-L6-v2 in it, and the config that makes it `local/minilm`. */
export async function startEmbeddings() {
  const [weights, folder] = [REPOSITORY, "ollama-embeddings"].map((name) => join(CACHE, name));
  await promisify(execFile)("hf", ["download", REPOSITORY, ...FILES, "--local-dir", weights], {
    env: { ...process.env, HF_HUB_DISABLE_TELEMETRY: "1", HF_HUB_DISABLE_UPDATE_CHECK: "1" },
  });
  mkdirSync(folder, { recursive: true });
  const server = await serveWithOllama(folder);
  async function post(path, body) {
    const response = await fetch(`${server.url}/api/${path}`, { method: "POST", body });
    if (response.ok) return;
    const reason = await response.text();
    await server.stop();
    throw new Error(`Ollama refused ${path}: ${reason}`);
  }

  // Through the API, as `ollama create` would mix up the two files that are named config.json.
  const files = {};
  for (const name of FILES) {
    const bytes = readFileSync(join(weights, name));
    files[name] = `sha256:${createHash("sha256").update(bytes).digest("hex")}`;
    await post(`blobs/${files[name]}`, bytes);
  }
  const parameters = { num_thread: 1 };
  await post("create", JSON.stringify({ model: "minilm", files, parameters, stream: false }));
  return { ...server, config: { providers: { local: { baseUrl: `${server.url}/v1` } } } };
}
