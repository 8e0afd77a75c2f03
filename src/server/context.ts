// What every route is given.
import type { HttpBindings } from "@hono/node-server";
import type { Context, Hono } from "hono";
import type { Journal } from "../journal/store.js";
import type { Workflow } from "../language/workflow.js";
import type { Models } from "../protocol/host.js";
import type { Runs } from "../runs/runs.js";
import type { LiveText } from "../viewer/live-text.js";
import type { Limits } from "./limits.js";
import type { Caller, Token } from "./tokens.js";
import type { FileStore, Uploads } from "./uploads.js";

export interface ServerOptions {
  runs: Runs;
  /** Those that can be started. Runs of others can still be read and answered. */
  workflows?: Workflow[];
  /** Replace the models of each run that is started. */
  models?: Models;
  /** With none, the server answers only its own machine. */
  tokens?: Token[];
  /** With no tokens: the name that answers are journaled with. */
  by?: string;
  /** Without it, no file can be uploaded, named or downloaded. */
  files?: FileStore;
  /** Where the runs are, unless on Temporal. Without it, no judge's answer can be corrected. */
  journal?: Journal;
  limits?: Partial<Limits>;
  /** Default: any that is free. */
  port?: number;
  /** Default: 127.0.0.1. */
  address?: string;
  /** The command that goes on with a stopped run, for its page. */
  resumeCommand?(runId: string): string;
  /** What the agents of a run in another process are writing. */
  liveText?(runId: string): Promise<LiveText | undefined>;
  /** Told of each failure that is the server's own. */
  onError?(error: unknown): void;
}

export interface Service extends ServerOptions {
  workflows: Workflow[];
  tokens: Token[];
  limits: Limits;
  uploads: Uploads;
  /** Counts the request as an open stream. Its signal fires when it ends or the server stops. */
  holdStream(context: Exchange): AbortSignal;
}

export type Env = { Bindings: HttpBindings; Variables: { caller: Caller } };
export type App = Hono<Env>;
/** One request and its response. */
export type Exchange = Context<Env>;
