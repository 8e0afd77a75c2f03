import { existsSync } from "node:fs";
import { join } from "node:path";

/** What a config file may be called, in the order in which they are looked for. */
export const CONFIG_NAMES = ["docket.config.yaml", "docket.config.yml", "docket.config.json"];

/** The config file of the first folder that has one. */
export function findConfig(directories: readonly string[]): string | undefined {
  return directories
    .flatMap((directory) => CONFIG_NAMES.map((name) => join(directory, name)))
    .find((file) => existsSync(file));
}
