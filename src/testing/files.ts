import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { DocketError, messageOf } from "../language/errors.js";

/** Writes a file, and makes its folder if need be. */
export function writeText(file: string, text: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  } catch (error) {
    throw new DocketError("unwritable_file", `Cannot write ${file}: ${messageOf(error)}.`);
  }
}
