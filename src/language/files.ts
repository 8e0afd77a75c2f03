import { readFileSync, statSync } from "node:fs";
import { DocketError, messageOf } from "./errors.js";
import { LIMITS } from "./limits.js";

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file",
  ENOTDIR: "there is no such file",
  EACCES: "permission is denied",
  ERR_ENCODING_INVALID_ENCODED_DATA: "it is not UTF-8 text. Save it as UTF-8",
};

/** The text of a UTF-8 file, without its byte order mark. Every file that users write is read here. */
export function readText(file: string, maxBytes: number = LIMITS.documentBytes): string {
  try {
    const stats = statSync(file);
    if (stats.isDirectory()) throw new Error("it is a folder");
    if (stats.isCharacterDevice()) throw new Error("it is a device");
    if (stats.size > maxBytes) {
      throw new Error(`it is larger than the limit of ${maxBytes / 1024 / 1024} MB`);
    }
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    const cause = CAUSES[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
    throw new DocketError("unreadable_file", `Cannot read ${file}: ${cause}.`);
  }
}
