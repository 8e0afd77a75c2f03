import { statSync } from "node:fs";
import { join } from "node:path";
import { parse } from "dotenv";
import { readText } from "../base/files.js";
import type { Environment } from "../base/secrets.js";

/** The process's variables, and under them those of each folder's `.env`, the first folder's on top. */
export function readEnvironment(
  directories: readonly string[],
  own: Environment = process.env,
): Environment {
  const files = directories
    .map((directory) => join(directory, ".env"))
    // Python's virtual environments are often a folder of this name.
    .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
  return Object.assign({}, ...files.reverse().map((file) => parse(readText(file))), own);
}
