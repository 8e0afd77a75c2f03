import { spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";
import { MAIN } from "../support/cli.js";

/** Starts a command that prints a URL and serves it, for one test. `stop` gives the exit code. */
export async function listening(args, { cwd, env = {} }) {
  const child = spawn(process.execPath, [MAIN, ...args], {
    cwd,
    env: { ...process.env, DOCKET_HOME: "", ...env },
  });
  let stderr = "";
  child.stderr.on("data", (chunk) => {
    stderr += chunk;
  });
  const closed = once(child, "close");
  async function stop(signal: NodeJS.Signals = "SIGINT") {
    child.kill(signal);
    return (await closed)[0];
  }
  onTestFinished(async () => void (await stop("SIGKILL")));
  const [line] = await Promise.race([once(child.stdout, "data"), closed]);
  if (child.exitCode !== null) throw new Error(stderr);
  return { url: String(line).trim(), stop, stderr: () => stderr };
}

/** `docket view` on the journal in `project`, from another folder. */
export const view = (project, ...flags) =>
  listening(["view", ...flags], { cwd: "/", env: { DOCKET_HOME: `${project}/.docket` } });
