import type { RunHeader } from "../protocol/run-record.js";
import type { HostFlags } from "./host.js";
import { type RunSetup, setupOf } from "./runs.js";
import { absolutePaths } from "./settings.js";

/** A stored run's setup, and the flags that a later resume needs again. */
export async function returnToRun(
  header: RunHeader,
  flags: HostFlags,
): Promise<RunSetup & { repeat: string[] }> {
  const repeat = Object.entries(absolutePaths(flags)).flatMap(([name, path]) => [
    `--${name}`,
    path,
  ]);
  const setup = await setupOf(header, flags);
  return { ...setup, flags: { ...flags, ...setup.flags }, repeat };
}
