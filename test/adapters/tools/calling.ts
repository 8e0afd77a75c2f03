import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { validatorOf } from "../../../src/schema/validation.js";

export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "docket-tools-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Calls a tool as the engine does: only with arguments that fit its parameters. */
export async function call(tool, args = {}, signal = new AbortController().signal) {
  expect(validatorOf(tool.parameters)(args)).toEqual([]);
  return tool.run(args, { address: "node", idempotencyKey: "key", signal });
}

export const eventually = (read) => expect.poll(read, { timeout: 20_000 });

export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    // In a container nobody may be there to collect an orphan that has ended.
    return !(existsSync("/proc") && /\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8")));
  } catch {
    return false;
  }
}

/** The process id that a child writes to a file once it is up. */
export async function pidIn(file) {
  await eventually(() => existsSync(file) && readFileSync(file, "utf8")).toMatch(/\d/);
  return Number(readFileSync(file, "utf8"));
}
