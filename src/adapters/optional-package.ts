import { createRequire } from "node:module";
import { DocketError } from "../base/errors.js";

const require = createRequire(import.meta.url);

/** Throws, with the command to run, unless an optional peer is installed. */
export function checkInstalled(name: string, user: string): void {
  try {
    require.resolve(name);
  } catch {
    const range: string = require("docket/package.json").peerDependencies[name];
    const message = `${user} needs a package that is not installed. Add it beside docket with:\n  npm install ${name}@${range.replace(/^\^|\..*/g, "")}`;
    throw new DocketError("missing_adapter", message);
  }
}
