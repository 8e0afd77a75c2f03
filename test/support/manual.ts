import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { MAIN, ROOT } from "./cli.js";

/** The page's blocks that are marked `sh run`, each with the `text` block that follows it, if one does. */
export function commandsOf(page) {
  const blocks = readFileSync(join(ROOT, page), "utf8").matchAll(
    /^```sh run\n(.*?)^```\n(?:\n```text\n(.*?)^```)?/gms,
  );
  return [...blocks].map(([, script, shown]) => ({ script, shown }));
}

/** Runs shell commands with the built `docket`, and gives all that they print. Throws if one fails. */
export async function shell(script, cwd, env = {}) {
  const prelude = `set -e; exec 2>&1; docket() { "${process.execPath}" "${MAIN}" "$@"; }`;
  const options = { cwd, env: { ...process.env, DOCKET_HOME: "", ...env } };
  const ran = promisify(execFile)("bash", ["-c", `${prelude}\n${script}`], options);
  const { stdout } = await ran.catch((error) => {
    throw new Error(`${script}\n${error.stdout}`);
  });
  return stdout;
}
