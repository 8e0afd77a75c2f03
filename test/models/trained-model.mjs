// Small trained chat models, for tests and measurements. Ollama converts one to a GGUF file, once,
// and llama-server loads that too.
import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { serveWithLlama, serveWithOllama } from "../support/local-servers.mjs";
import { CACHE, download } from "./download.mjs";

const execute = promisify(execFile);

export const FASTEST = "HuggingFaceTB/SmolLM2-135M-Instruct";
/** The smallest of its family that calls tools. */
export const BEST = "HuggingFaceTB/SmolLM2-1.7B-Instruct";
/** What the servers call either. */
export const MODEL = "smollm2";

const beside = (name) => fileURLToPath(new URL(name, import.meta.url));

function modelfileOf(weights) {
  return `FROM ${weights}
TEMPLATE """${readFileSync(beside("ollama-template.txt"), "utf8")}"""
PARAMETER stop <|im_end|>
PARAMETER num_thread 1
PARAMETER seed 1
`;
}

/** Ollama with the model in it. `gguf` is the path of the converted weights. */
export async function startOllama(repository) {
  const modelfile = modelfileOf(await download(repository));
  // Each model has its own folder, as two imports into one remove each other's files.
  const folder = join(CACHE, "converted", repository);
  mkdirSync(folder, { recursive: true });
  const server = await serveWithOllama(folder);
  const env = { ...process.env, HOME: folder, OLLAMA_HOST: server.url };
  const ollama = (...args) => execute("ollama", args, { env, maxBuffer: 2 ** 26 });
  try {
    const [recipe, used] = ["Modelfile", "Modelfile.used"].map((name) => join(folder, name));
    if (!existsSync(used) || readFileSync(used, "utf8") !== modelfile) {
      writeFileSync(recipe, modelfile);
      await ollama("create", MODEL, "--quantize", "q8_0", "--file", recipe);
      writeFileSync(used, modelfile);
    }
    const { stdout } = await ollama("show", "--modelfile", MODEL);
    return { ...server, gguf: /^FROM (.+)$/m.exec(stdout)[1] };
  } catch (error) {
    await server.stop();
    throw error;
  }
}

/** With `takesTools`, our template replaces the model's own. */
export function startLlama(gguf, { takesTools = false } = {}) {
  // On a processor, flash attention reads a long prompt at half the speed.
  const flags = ["--alias", MODEL, "--ctx-size", "4096", "--flash-attn", "off", "--no-warmup"];
  const template = takesTools ? ["--chat-template-file", beside("llama-template.jinja")] : [];
  return serveWithLlama(gguf, [...flags, ...template]);
}
