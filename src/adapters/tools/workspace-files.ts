// Reading and changing one file. All of it is synchronous, so two branches cannot interleave edits.
import { isUtf8 } from "node:buffer";
import { mkdirSync, readFileSync, type Stats, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { LIMITS } from "../../base/limits.js";
import { plural, quote } from "../../base/wording.js";
import { firstCharacters, RESULT_CHARACTERS } from "./capped.js";
import type { WorkspacePath } from "./workspace-paths.js";

function requireFile({ shown }: WorkspacePath, stats: Stats): void {
  if (stats.isDirectory()) throw new Error(`${quote(shown || ".")} is a folder.`);
  // Opening a pipe would wait for ever.
  if (!stats.isFile()) throw new Error(`${quote(shown)} is not an ordinary file.`);
}

export function readBytes(file: WorkspacePath, limit: number = LIMITS.textLength): Buffer {
  const stats = statSync(file.real);
  requireFile(file, stats);
  if (stats.size > limit) {
    throw new Error(`${quote(file.shown)} is larger than ${limit / 1024 / 1024} MB.`);
  }
  return readFileSync(file.real);
}

/** Nothing for a binary file. */
export function textOf(bytes: Buffer): string | undefined {
  return bytes.includes(0) ? undefined : new TextDecoder().decode(bytes);
}

export function readLines(file: WorkspacePath, offset = 1, limit = Infinity): string {
  const text = textOf(readBytes(file));
  if (text === undefined) throw new Error(`${quote(file.shown)} is not UTF-8 text.`);
  const lines = text.split(/(?<=\n)/);
  if (offset > lines.length) {
    throw new Error(`${quote(file.shown)} has only ${plural(lines.length, "line")}.`);
  }
  const wanted = lines.slice(offset - 1, offset - 1 + limit).join("");
  if (wanted.length <= RESULT_CHARACTERS) return wanted;

  const start = firstCharacters(wanted, RESULT_CHARACTERS);
  const whole = start.slice(0, start.lastIndexOf("\n") + 1);
  if (!whole)
    return `${start}\n[Truncated: line ${offset} of ${lines.length} is too long to show.]`;
  const next = offset + whole.split("\n").length - 1;
  return `${whole}[Truncated: the file has ${lines.length} lines. Read on with offset ${next}.]`;
}

export function writeContent(file: WorkspacePath, content: string | Uint8Array): string {
  const stats = statSync(file.real, { throwIfNoEntry: false });
  if (stats) requireFile(file, stats);
  mkdirSync(dirname(file.real), { recursive: true });
  writeFileSync(file.real, content);
  return `Wrote ${plural(Buffer.byteLength(content), "byte")} to ${file.shown}.`;
}

export interface Edit {
  oldText: string;
  newText: string;
  replaceAll?: boolean;
}

export function editText(file: WorkspacePath, { oldText, newText, replaceAll }: Edit): string {
  const bytes = readBytes(file);
  if (!isUtf8(bytes)) throw new Error(`${quote(file.shown)} is not UTF-8 text.`);
  // This keeps a byte order mark, and a model's "\n" stands for the file's own line ending.
  const text = bytes.toString();
  const crlf = text.includes("\r\n") && !/(?<!\r)\n/.test(text);
  const asInFile = (part: string): string => (crlf ? part.replace(/\r?\n/g, "\r\n") : part);

  const pieces = text.split(asInFile(oldText));
  const count = pieces.length - 1;
  if (count === 0) {
    throw new Error(`oldText is not in ${quote(file.shown)}. Read the file and copy it exactly.`);
  }
  if (count > 1 && !replaceAll) {
    throw new Error(
      `oldText is in ${quote(file.shown)} ${count} times. Give more of the text around it, or set replaceAll.`,
    );
  }
  writeFileSync(file.real, pieces.join(asInFile(newText)));
  return `Made ${plural(count, "replacement")} in ${file.shown}.`;
}
