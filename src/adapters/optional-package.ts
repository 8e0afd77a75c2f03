import { createRequire } from "node:module";
import { DocketError } from "../base/errors.js";

/** Throws, with the command to run, unless an optional peer such as `@ai-sdk/azure@3` is installed. */
export function checkInstalled(nameAndVersion: string, user: string): void {
  try {
    createRequire(import.meta.url).resolve(nameAndVersion.replace(/@\d+$/, ""));
  } catch {
    const message = `${user} needs a package that is not installed. Add it beside docket with:\n  npm install ${nameAndVersion}`;
    throw new DocketError("missing_adapter", message);
  }
}
