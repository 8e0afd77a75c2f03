// The workflow files under a folder, told from its scenarios, schemas and data.
import { readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { DocketError } from "../base/errors.js";
import { readText } from "../base/files.js";
import { isObject } from "../base/json.js";
import { isAgentRun } from "./agentrun/source.js";
import { parseSource } from "./source.js";

const DATA_FILE = /\.(ya?ml|json)$/i;
const OTHER_FORMAT = /\.scenarios\.\w+$|^docket\.config\./i;

/** A file with a syntax error counts if it looks like one, as that error is what the user is after. */
function isWorkflow(file: string): boolean {
  let text: string;
  try {
    text = readText(file);
  } catch (error) {
    if (error instanceof DocketError) return false;
    throw error;
  }
  if (!/\b(steps|root)\b|\bnode["']?\s*:/.test(text)) return false;
  const value = parseSource(text, file).source?.value;
  const hasNodes = /\bnode["']?\s*:/.test(text) && /\blabel["']?\s*:/.test(text);
  if (value === undefined) return hasNodes;
  if (!isObject(value)) return false;
  const marks = [hasNodes, value.version === 1, "steps" in value];
  return marks.filter(Boolean).length >= 2 || (isAgentRun(value) && "root" in value);
}

function workflowsUnder(folder: string): string[] {
  const entries = readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => name !== "node_modules" && !name.startsWith("."))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return workflowsUnder(path);
    const mayBeOne = DATA_FILE.test(entry.name) && !OTHER_FORMAT.test(entry.name);
    return mayBeOne && isWorkflow(path) ? [path] : [];
  });
}

/** The named files, and the workflows under the named folders. Each folder must hold one. */
export function findWorkflowFiles(paths: readonly string[]): string[] {
  const files = paths.flatMap((path) => {
    if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
    const found = workflowsUnder(path);
    if (found.length > 0) return found;
    throw new DocketError("invalid_usage", `There is no workflow under ${path}.`);
  });
  return [...new Map(files.map((file) => [resolve(file), file])).values()];
}
