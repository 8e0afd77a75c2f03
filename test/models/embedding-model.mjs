// A real embedding model on a real server, for tests and measurements.
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { serveWithOllama } from "../support/local-servers.mjs";
import { CACHE, download, filesOf } from "./download.mjs";

export const EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2";

/** Ollama with all-MiniLM-L6-v2 in it, and the config that makes it `local/minilm`. */
export async function startEmbeddings() {
  const weights = await download(EMBEDDING_MODEL);
  const folder = join(CACHE, "converted", EMBEDDING_MODEL);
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
  for (const name of filesOf(EMBEDDING_MODEL)) {
    const bytes = readFileSync(join(weights, name));
    files[name] = `sha256:${createHash("sha256").update(bytes).digest("hex")}`;
    await post(`blobs/${files[name]}`, bytes);
  }
  const parameters = { num_thread: 1 };
  await post("create", JSON.stringify({ model: "minilm", files, parameters, stream: false }));
  return { ...server, config: { providers: { local: { baseUrl: `${server.url}/v1` } } } };
}
