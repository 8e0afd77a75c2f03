// A small trained model, for tests and measurements. Hugging Face's `hf` downloads it, and Ollama
// converts it to a GGUF file, which llama-server loads too. Both are done once and then kept.
import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { serveWithOllama } from "../support/local-servers.mjs";

const execute = promisify(execFile);

export const REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct";
/** What the servers call it. */
export const MODEL = "smollm2";

const FILES = [
  "config.json",
  "generation_config.json",
  "model.safetensors",
  "special_tokens_map.json",
  "tokenizer.json",
  "tokenizer_config.json",
];
const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "docket-ci/models");
const WEIGHTS = join(CACHE, REPOSITORY);
const OLLAMA_FOLDER = join(CACHE, "ollama");

/** Gives the reason if Hugging Face does not serve the model. */
export async function download() {
  if (FILES.every((file) => existsSync(join(WEIGHTS, file)))) return undefined;
  const env = { ...process.env, HF_HUB_DISABLE_TELEMETRY: "1", HF_HUB_DISABLE_UPDATE_CHECK: "1" };
  try {
    await execute("hf", ["download", REPOSITORY, ...FILES, "--local-dir", WEIGHTS], { env });
    return undefined;
  } catch (error) {
    if (error.code === "ENOENT") throw new Error("This needs Hugging Face's hf on PATH.");
    return error.stderr.trim().slice(-1_000) || error.message;
  }
}

function modelfile() {
  // The model's own template has no place for tools, so Ollama would refuse an agent that has any.
  const template = readFileSync(new URL("ollama-template.txt", import.meta.url), "utf8");
  return `FROM ${WEIGHTS}
TEMPLATE """${template}"""
PARAMETER stop <|im_end|>
PARAMETER num_thread 1
PARAMETER seed 1
`;
}

/** Ollama with the downloaded model in it. `gguf` is the path of the converted weights. */
export async function startOllama() {
  mkdirSync(OLLAMA_FOLDER, { recursive: true });
  const server = await serveWithOllama(OLLAMA_FOLDER);
  const env = { ...process.env, HOME: OLLAMA_FOLDER, OLLAMA_HOST: server.url };
  const ollama = (...args) => execute("ollama", args, { env, maxBuffer: 2 ** 26 });
  try {
    const [recipe, used] = ["Modelfile", "Modelfile.used"].map((name) => join(OLLAMA_FOLDER, name));
    if (!existsSync(used) || readFileSync(used, "utf8") !== modelfile()) {
      writeFileSync(recipe, modelfile());
      await ollama("create", MODEL, "--quantize", "q8_0", "--file", recipe);
      writeFileSync(used, modelfile());
    }
    const { stdout } = await ollama("show", "--modelfile", MODEL);
    return { ...server, gguf: /^FROM (.+)$/m.exec(stdout)[1] };
  } catch (error) {
    await server.stop();
    throw error;
  }
}
