import { createRequire } from "node:module";
import { DocketError } from "../base/errors.js";

const require = createRequire(import.meta.url);

export function isInstalled(name: string): boolean {
  try {
    return Boolean(require.resolve(name));
  } catch {
    return false;
  }
}

/** Throws, with the command to run, unless an optional peer such as `@ai-sdk/azure@3` is installed. */
export function checkInstalled(nameAndVersion: string, user: string): void {
  if (isInstalled(nameAndVersion.replace(/@\d+$/, ""))) return;
  const message = `${user} needs a package that is not installed. Add it beside docket with:\n  npm install ${nameAndVersion}`;
  throw new DocketError("missing_package", message);
}
