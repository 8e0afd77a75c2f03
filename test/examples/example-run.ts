import { readFileSync } from "node:fs";
import { join } from "node:path";
import { docket, folder, ROOT } from "../support/cli.js";

export const example = (...path) => join(ROOT, "examples", ...path);

/**
 * A folder in which to run an example from the command line. Only the model is scripted, by a host
 * in fixtures/. The tools, the config and the journal are real.
 */
export function exampleRun(workflow, host, files = {}) {
  const cwd = folder({ "requests.jsonl": "", ...files });
  const command = (args, env) => docket([...args, "--json", "--quiet"], { cwd, env });
  const hostFile = join(import.meta.dirname, "fixtures", host);
  const read = (path) => readFileSync(join(cwd, path), "utf8");
  return {
    cwd,
    read,
    run: (args, env) => command(["run", example(workflow), "--host", hostFile, ...args], env),
    resume: (args, env) => command(["resume", "last", ...args], env),
    /** Every request that has reached the model, in all processes so far. */
    requests: () => read("requests.jsonl").split("\n").slice(0, -1).map(JSON.parse),
  };
}
