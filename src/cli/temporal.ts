// The commands' way to Temporal, whose packages are optional and slow to load.
import { createRequire } from "node:module";
import type { Client } from "@temporalio/client";
import { readEnvironment } from "../adapters/dotenv.js";
import { isInstalled } from "../adapters/optional-package.js";
import { DocketError } from "../base/errors.js";

export interface TemporalFlags {
  temporal?: boolean;
  taskQueue?: string;
  files?: string;
}

const require = createRequire(import.meta.url);

/** Must come before anything is imported from `temporal/`. */
export function checkTemporalPackages(): void {
  const { peerDependencies } = require("../../package.json");
  const names = Object.keys(peerDependencies).filter((name) => name.startsWith("@temporalio/"));
  if (!names.every(isInstalled)) {
    throw new DocketError(
      "missing_package",
      `Temporal's packages are not installed. Add them beside docket with:\n  npm install ${names.join(" ")}`,
    );
  }
}

/** Lends a client to a command. The server and the key may be named in the current folder's `.env`. */
export async function withTemporal<T>(work: (client: Client) => Promise<T>): Promise<T> {
  checkTemporalPackages();
  const { withConnection } = await import("../temporal/connection.js");
  return withConnection(readEnvironment(["."]), work);
}

const WORKER_FLAGS = ["host", "config", "workspace"];
const LOCAL_FLAGS = ["step", "reuse", "redo"];

/** Refuses the flags that would be silently ignored. `fixed` cannot change once a run has started. */
export function checkTemporalFlags(flags: TemporalFlags, fixed: string[] = []): void {
  function refuse(names: string[], why: string): void {
    const given = names.find((name) => name in flags);
    if (given) throw new DocketError("invalid_usage", `--${given} ${why}`);
  }

  if (flags.temporal) {
    refuse(WORKER_FLAGS, "has no effect with --temporal. Give it to `docket worker` instead.");
    refuse(LOCAL_FLAGS, "cannot be used with --temporal.");
    refuse(fixed, "has no effect here: a run keeps the models that it started with.");
  } else if (flags.taskQueue !== undefined) {
    throw new DocketError("invalid_usage", "--task-queue needs --temporal.");
  } else {
    refuse(["files"], "needs --temporal. To give the run a file, use --file KEY=PATH.");
  }
}
