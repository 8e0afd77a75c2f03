import { spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";
import { MAIN } from "../support/cli.js";

/** Starts `docket view` on the journal in `project` for one test, from another folder. */
export async function view(project) {
  const env = { ...process.env, DOCKET_HOME: `${project}/.docket` };
  const child = spawn(process.execPath, [MAIN, "view"], { cwd: "/", env });
  const exited = once(child, "exit");
  async function stop() {
    child.kill("SIGINT");
    return (await exited)[0];
  }
  onTestFinished(stop);
  const [line] = await once(child.stdout, "data");
  return { url: String(line).trim(), stop };
}
