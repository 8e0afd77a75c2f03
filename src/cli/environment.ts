// The variables of a run: the process's own, over those of its `.env` files.
import { isDeepStrictEqual } from "node:util";
import { readEnvironment } from "../adapters/dotenv.js";
import { DocketError } from "../base/errors.js";
import type { Environment } from "../base/secrets.js";

/** Set once a `.env` has gone into `process.env`. No run of another folder may inherit from that. */
let exported: { before: Environment; after: Environment } | undefined;

export function environmentOf(directories: readonly string[], runFolder: string): Environment {
  const own = exported?.before ?? process.env;
  // Commands that make no calls read no `.env`, and all must agree on where the journal is.
  const { DOCKET_HOME, ...variables } = readEnvironment(directories, own);
  if (
    variables.DOCKET_ENCRYPTION_KEY &&
    !readEnvironment([".", runFolder], own).DOCKET_ENCRYPTION_KEY
  ) {
    throw new DocketError(
      "invalid_key",
      "DOCKET_ENCRYPTION_KEY would encrypt nothing in the .env beside the config. Set it in the environment, or in the current folder's .env.",
    );
  }
  return { ...variables, ...(own.DOCKET_HOME !== undefined && { DOCKET_HOME: own.DOCKET_HOME }) };
}

export function exportOnce(environment: Environment): void {
  if (exported) return;
  exported = { before: { ...process.env }, after: environment };
  Object.assign(process.env, environment);
}

/** Whether these are the process's variables, leaving aside any that a host module has set. */
export function processHas(environment: Environment): boolean {
  return isDeepStrictEqual(environment, exported?.after ?? { ...process.env });
}
