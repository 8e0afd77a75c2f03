import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { DocketError, messageOf } from "../base/errors.js";
import type { Host } from "../protocol/host.js";

export async function importHost(file: string): Promise<Host> {
  const module = await import(pathToFileURL(resolve(file)).href).catch((error) => {
    throw new DocketError("invalid_host", `Cannot load the host ${file}: ${messageOf(error)}`);
  });
  if (typeof module.default !== "object" || module.default === null) {
    throw new DocketError(
      "invalid_host",
      `${file} must have a default export such as { judge, agent, tools }.`,
    );
  }
  return module.default;
}
