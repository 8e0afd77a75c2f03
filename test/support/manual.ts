import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { MAIN, ROOT } from "./cli.js";

/**
 * A page's fenced blocks. The words after a block's language are its `marks`, and `shown` is the
 * unmarked `text` block that follows it, if one does.
 */
export function blocksOf(page) {
  const blocks = readFileSync(join(ROOT, page), "utf8").matchAll(
    /^```(\w*) ?([^\n]*)\n(.*?)^```\n(?:\n```text\n(.*?)^```)?/gms,
  );
  return [...blocks].map(([, language, marks, text, shown = ""]) => ({
    language,
    marks: marks.split(" "),
    text,
    shown: shown.trim(),
  }));
}

/** Starts shell commands with the built `docket`, in a process group of their own. */
export function startShell(script, cwd, env = {}) {
  const prelude = `set -e; exec 2>&1; docket() { "${process.execPath}" "${MAIN}" "$@"; }`;
  return spawn("bash", ["-c", `${prelude}\n${script.replaceAll("npx docket", "docket")}`], {
    cwd,
    env: { ...process.env, DOCKET_HOME: "", ...env },
    stdio: ["ignore", "pipe", "inherit"],
    detached: true,
  });
}

/** Runs them to their end, and gives all that they print. Throws unless they exit with `code`. */
export async function shell(script, cwd, { env, code = 0 } = {}) {
  const child = startShell(script, cwd, env);
  const [chunks, [exitCode]] = await Promise.all([child.stdout.toArray(), once(child, "close")]);
  const printed = String(Buffer.concat(chunks));
  if (exitCode !== code) throw new Error(`${script}exited with ${exitCode}:\n${printed}`);
  return printed;
}
