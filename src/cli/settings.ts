// What the command line keeps with a run, so that a bare `docket resume` finds the same host.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { HostFlags } from "./host.js";

const PATH_FLAGS = ["host", "config", "workspace"] as const;

type Paths = Pick<HostFlags, (typeof PATH_FLAGS)[number]>;

export type Settings = Paths & { directory?: string; scenario?: string };

export function settingsOf(flags: HostFlags & { scenario?: string }): Settings {
  const { host, config, workspace, scenario } = flags;
  return { directory: process.cwd(), host, config, workspace, scenario };
}

/** The paths among the flags, made absolute. */
export function absolutePaths(flags: HostFlags): Paths {
  return Object.fromEntries(
    PATH_FLAGS.flatMap((name) => (flags[name] ? [[name, resolve(flags[name])]] : [])),
  );
}

/** The folder that the run started in, if that is still there and is not the current one. */
export function folderOf({ directory }: Settings): string | undefined {
  return directory !== undefined && directory !== process.cwd() && existsSync(directory)
    ? directory
    : undefined;
}
