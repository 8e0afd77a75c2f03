import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { DocketError, messageOf } from "./errors.js";
import { LIMITS } from "./limits.js";

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file",
  ENOTDIR: "there is no such file",
  EACCES: "permission is denied",
  ERR_ENCODING_INVALID_ENCODED_DATA: "it is not UTF-8 text. Save it as UTF-8",
};

function unreadable(name: string, error: unknown): DocketError {
  const cause = CAUSES[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
  return new DocketError("unreadable_file", `Cannot read ${name}: ${cause}.`);
}

function checkSize(bytes: number, maxBytes: number): void {
  if (bytes > maxBytes)
    throw new Error(`it is larger than the limit of ${maxBytes / 1024 / 1024} MB`);
}

function decode(bytes: Uint8Array): string {
  return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
}

/** The text of a UTF-8 file, without its byte order mark. Every file that users write is read here. */
export function readText(file: string, maxBytes: number = LIMITS.documentBytes): string {
  try {
    const stats = statSync(file);
    if (stats.isDirectory()) throw new Error("it is a folder");
    if (stats.isCharacterDevice()) throw new Error("it is a device");
    checkSize(stats.size, maxBytes);
    return decode(readFileSync(file));
  } catch (error) {
    throw unreadable(file, error);
  }
}

/** The bytes of a file that is handed to a run. */
export function readBytes(file: string): Uint8Array {
  try {
    const stats = statSync(file);
    if (stats.isDirectory()) throw new Error("it is a folder");
    if (!stats.isFile()) throw new Error("it is not an ordinary file");
    if (stats.size === 0) throw new Error("it is empty");
    checkSize(stats.size, LIMITS.fileBytes);
    return readFileSync(file);
  } catch (error) {
    throw unreadable(file, error);
  }
}

/** As `readText`, for what is piped in. */
export async function readStandardInput(maxBytes: number): Promise<string> {
  try {
    const chunks: Buffer[] = [];
    let bytes = 0;
    for await (const chunk of process.stdin) {
      bytes += chunk.length;
      checkSize(bytes, maxBytes);
      chunks.push(chunk);
    }
    return decode(Buffer.concat(chunks));
  } catch (error) {
    throw unreadable("the standard input", error);
  }
}

/** Writes a file, and makes its folder if need be. */
export function writeText(file: string, text: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  } catch (error) {
    throw new DocketError("unwritable_file", `Cannot write ${file}: ${messageOf(error)}.`);
  }
}
