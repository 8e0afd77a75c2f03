// Tells when scenario files, or anything that their workflows are made of, have changed. It polls,
// which also works for files that editors replace, that do not exist yet, or that are mounted.

import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { Json } from "../base/json.js";
import { LIMITS } from "../base/limits.js";
import { pathFrom } from "../base/paths.js";
import { fileOfReference } from "../load/shared-schemas.js";
import { readSource } from "../load/source.js";
import { findScenarioFiles } from "./find.js";

const POLL_MS = 300;
/** The keys at which a scenario file or a workflow names other files. */
const FILE_KEYS = ["workflow", "file", "agents"];

interface NamedFile {
  path: string;
  /** It is a workflow or a schema, and may name further files. */
  isDocument: boolean;
}

/** `keys` lead to the value, innermost first. */
function namedFiles(value: Json | undefined, keys: string[] = []): NamedFile[] {
  const [key = "", , section] = keys;
  if (typeof value === "string") {
    const path = key === "$ref" ? fileOfReference(value) : FILE_KEYS.includes(key) && value;
    const isDocument = key === "workflow" || key === "$ref" || section === "schemas";
    return path ? [{ path, isDocument }] : [];
  }
  if (Array.isArray(value)) return value.flatMap((item) => namedFiles(item, keys));
  // A scenario's input and replies are data, whatever their keys are.
  const entries = Object.entries(value ?? {}).filter(
    ([name]) => keys.length > 0 || name !== "scenarios",
  );
  return entries.flatMap(([name, member]) => namedFiles(member, [name, ...keys]));
}

/** Read from the text and not from a loaded workflow, as a broken one must be watched too. */
function sourcesOf(scenarioFiles: string[]): string[] {
  const documents = new Set(scenarioFiles);
  const others = new Set<string>();
  for (const file of documents) {
    const { source } = readSource(file, LIMITS.scenarioBytes);
    for (const { path, isDocument } of namedFiles(source?.value)) {
      (isDocument ? documents : others).add(pathFrom(file, path));
    }
  }
  return [...documents, ...others];
}

/** Of a folder, it is that of the Markdown agents in it. */
function stampOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return `${path} ${stats?.ctimeMs} ${stats?.mtimeMs} ${stats?.size}`;
  return readdirSync(path, { withFileTypes: true })
    .filter(
      (entry) =>
        /\.(md|markdown)$/i.test(entry.name) ||
        (entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name)),
    )
    .map(({ name }) => stampOf(join(path, name)))
    .join();
}

/** Files come and go while they are looked at. The next test run says what is wrong, if anything is. */
function orElse<T>(look: () => T, fallback: T): T {
  try {
    return look();
  } catch {
    return fallback;
  }
}

/** Takes note of the files as they are now. The function that it gives waits until they differ. */
export function noteFiles(paths: readonly string[]): () => Promise<void> {
  const scenarioFiles = (): string[] => orElse(() => findScenarioFiles(paths), []);
  const sources = sourcesOf(scenarioFiles());
  const stamp = (): string =>
    [...scenarioFiles(), ...sources].map((path) => orElse(() => stampOf(path), "")).join();
  const noted = stamp();
  return async () => {
    do await setTimeout(POLL_MS);
    while (stamp() === noted);
  };
}
