// What every command prints with: results to stdout, everything else to stderr.
import { Console } from "node:console";
import { WorkflowError } from "../base/diagnostic.js";
import { DocketError, messageOf } from "../base/errors.js";
import { printable } from "../base/printable.js";

export const EXIT = {
  complete: 0,
  failed: 1,
  invalid: 2,
  escalated: 3,
  waiting: 4,
  cancelled: 130,
} as const;

export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

/** For when a program reads stdout: what a host module logs then goes to stderr. */
export function reserveStdout(): void {
  globalThis.console = new Console(process.stderr);
}

export function inform(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

/** Prints the library's process warnings like the command's own. Others are left to Node. */
export function adoptWarnings(): void {
  // Node's printer is one of these. With `--no-warnings` there is none, and nothing is printed.
  const listeners = process.listeners("warning");
  if (listeners.length === 0) return;
  process.removeAllListeners("warning").on("warning", (warning) => {
    if (warning.name === "DocketWarning") inform(`warning: ${warning.message}`);
    else for (const listener of listeners) listener(warning);
  });
}

/** Reports whatever ended a command. A `DocketError` is the user's to put right. */
export function reportError(error: unknown, json: boolean): void {
  const known = error instanceof DocketError;
  const diagnostics = error instanceof WorkflowError ? error.diagnostics : undefined;
  const message = messageOf(error);
  if (json)
    printJson({ error: { code: known ? error.code : "internal_error", message }, diagnostics });
  inform(diagnostics ? message : `error: ${message}`);
  process.exitCode = known ? EXIT.invalid : EXIT.failed;
}
