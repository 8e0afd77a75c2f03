// Models' files from Hugging Face, fetched by its own `hf` and then kept.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

const CACHE_HOME = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
export const CACHE = join(CACHE_HOME, "docket-ci/models");

/** Hugging Face did not give a file. */
export class NotServed extends Error {}

/** What Ollama needs of a repository to convert its model. */
export function filesOf(repository) {
  const own = repository.startsWith("sentence-transformers/")
    ? ["1_Pooling/config.json", "modules.json"]
    : ["generation_config.json"];
  const tokenizer = ["special_tokens_map.json", "tokenizer.json", "tokenizer_config.json"];
  return ["config.json", ...own, ...tokenizer, "model.safetensors"];
}

/** Gives the folder that the files are in. */
export async function download(repository) {
  const folder = join(CACHE, repository);
  const env = { ...process.env, HF_HUB_DISABLE_TELEMETRY: "1", HF_HUB_DISABLE_UPDATE_CHECK: "1" };
  // One by one: for several, `hf` first lists the repository, which a mirror may be unable to do.
  for (const file of filesOf(repository).filter((name) => !existsSync(join(folder, name)))) {
    const args = ["download", repository, file, "--local-dir", folder];
    await promisify(execFile)("hf", args, { env }).catch((error) => {
      if (error.code === "ENOENT") throw new Error("This needs Hugging Face's hf on PATH.");
      const reason = error.stderr.trim().slice(-1_000) || error.message;
      throw new NotServed(`${repository} cannot be downloaded.\n${reason}`);
    });
  }
  return folder;
}
