// Finding files by name and lines by regular expression.
import { accessSync, constants, statSync } from "node:fs";
import { basename, posix } from "node:path";
import { setImmediate } from "node:timers/promises";
import { createContext, Script } from "node:vm";
import { quote } from "../../base/wording.js";
import { firstCharacters } from "./capped.js";
import { globMatcher } from "./glob.js";
import { readBytes, textOf } from "./workspace-files.js";
import { entriesOf, type WorkspacePath } from "./workspace-paths.js";

const MATCHING_MS_PER_FILE = 2_000;
const LINE_CHARACTERS = 500;

function isSearched(folder: WorkspacePath): boolean {
  try {
    accessSync(folder.real, constants.R_OK | constants.X_OK);
    return basename(folder.real) !== "node_modules";
  } catch {
    // One locked folder, such as a database's volume, must not fail every search.
    return false;
  }
}

async function* walk(folder: WorkspacePath, signal: AbortSignal): AsyncGenerator<WorkspacePath> {
  for (const entry of entriesOf(folder)) {
    // Lets timeouts and other calls through during a long search.
    await setImmediate();
    signal.throwIfAborted();
    if (entry.kind === "file") yield entry;
    if (entry.kind === "folder" && isSearched(entry)) yield* walk(entry, signal);
  }
}

async function* filesAt(
  start: WorkspacePath,
  glob: string,
  signal: AbortSignal,
): AsyncGenerator<WorkspacePath> {
  const matches = globMatcher(glob);
  for await (const file of statSync(start.real).isDirectory() ? walk(start, signal) : [start]) {
    if (matches(file.shown) || matches(posix.relative(start.shown, file.shown))) yield file;
  }
}

export async function* findFiles(
  start: WorkspacePath,
  glob: string,
  signal: AbortSignal,
): AsyncGenerator<string> {
  for await (const { shown } of filesAt(start, glob, signal)) yield shown;
}

/** The indexes of the lines that match. Only `node:vm` can interrupt a regular expression. */
function lineMatcher(expression: RegExp): (lines: string[]) => number[] {
  const context = createContext({});
  const script = new Script("match()");
  return (lines) => {
    context.match = () => [...lines.keys()].filter((at) => expression.test(lines[at] as string));
    try {
      return script.runInContext(context, { timeout: MATCHING_MS_PER_FILE });
    } catch {
      throw new Error(`The pattern ${quote(expression.source)} takes too long. Use a simpler one.`);
    }
  };
}

export interface Search {
  pattern: string;
  glob?: string;
  ignoreCase?: boolean;
}

export async function* grepFiles(
  start: WorkspacePath,
  { pattern, glob, ignoreCase }: Search,
  signal: AbortSignal,
): AsyncGenerator<string> {
  const matching = lineMatcher(new RegExp(pattern, ignoreCase ? "i" : ""));
  for await (const file of filesAt(start, glob || "*", signal)) {
    let text: string | undefined;
    try {
      text = textOf(readBytes(file));
    } catch {
      yield `[${file.shown} was not searched: it is too large or cannot be read.]`;
    }
    if (!text) continue;
    const lines = text.replace(/\r?\n$/, "").split(/\r?\n/);
    for (const index of matching(lines)) {
      const line = lines[index] as string;
      const cut = line.length > LINE_CHARACTERS ? " [Truncated.]" : "";
      yield `${file.shown}:${index + 1}:${firstCharacters(line, LINE_CHARACTERS)}${cut}`;
    }
  }
}
