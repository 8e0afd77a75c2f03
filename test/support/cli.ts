import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const MAIN = join(ROOT, "dist/cli/main.js");

/** A folder that lasts for one test. Text and bytes are written as given, anything else as JSON. */
export function folder(files = {}) {
  const directory = mkdtempSync(join(tmpdir(), "docket-test-"));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    const file = join(directory, name);
    const isRaw = typeof content === "string" || content instanceof Uint8Array;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, isRaw ? content : JSON.stringify(content, null, 2));
  }
  return directory;
}

/** Runs the built command line in `cwd`, with its journal there too. */
export function docket(args, { cwd = folder(), env = {}, stdin = "" } = {}) {
  const options = { cwd, env: { ...process.env, DOCKET_HOME: "", ...env }, maxBuffer: 2 ** 28 };
  return new Promise((resolve) => {
    const child = execFile(process.execPath, [MAIN, ...args], options, (_, stdout, stderr) =>
      resolve({ code: child.exitCode, stdout, stderr, json: () => JSON.parse(stdout) }),
    );
    child.stdin.on("error", () => {}).end(stdin);
  });
}
