import { readFileSync } from "node:fs";
import { join } from "node:path";

/** A file of the data set, which is no part of this project. */
export function readDataFile(name) {
  const folder = process.env.BANKING77;
  if (!folder) throw new Error("Set BANKING77 to the folder that holds the data set's files");
  return readFileSync(join(folder, name), "utf8");
}
