import type { JsonObject } from "../base/json.js";
import type { Definition } from "../language/definition.js";
import type { RunEvent } from "./events.js";
import type { Models } from "./host.js";

/** What a run is started with. It never changes, whatever happens to the workflow's files. */
export interface RunHeader {
  runId: string;
  /** In milliseconds since 1970. */
  startedAt: number;
  /** The absolute path of the workflow's file, if it has one. */
  file?: string;
  definition: Definition;
  /** With the schema's defaults applied. */
  input: JsonObject;
  models: Models;
  /** The `SANDBOX_VERSION` that it started with. */
  sandboxVersion?: number;
  /** Texts to find the run by. */
  tags?: string[];
  /** The SHA-256 of each file in the input. The store must have them, and keeps them with the run. */
  files?: string[];
  /** The run whose replies this one reuses. */
  reuse?: string;
  /** The labels of the nodes that reuse nothing. */
  redo?: string[];
  /** What the starter wants back on resume, such as the command line's `--host`. Never keys. */
  settings?: JsonObject;
}

/** A whole run as stored: its checkpoint, its trace and its cache. */
export interface RunRecord extends RunHeader {
  events: RunEvent[];
}
