// YAML or JSON text to a value that remembers where each of its parts was written.
import { type Document, LineCounter, parseDocument } from "yaml";
import {
  type Diagnostic,
  diagnose,
  hasErrors,
  type Place,
  type Within,
  WorkflowError,
} from "../base/diagnostic.js";
import { DocketError } from "../base/errors.js";
import { readText } from "../base/files.js";
import { type Json, NotJson, type Path, toJson } from "../base/json.js";
import { LIMITS } from "../base/limits.js";
import { parseExactJson } from "../base/numbers.js";
import { createExtentFinder, type Extent } from "./yaml/offsets.js";
import { tooLargeToParse } from "./yaml/size.js";
import { readYamlValue } from "./yaml/value.js";

export interface Source {
  file: string;
  value: Json;
  /** Where the value at `path` was written, or the nearest thing around it that was. */
  locate(path: Path, within?: Within): Place;
}

export interface ParsedSource {
  /** Absent when the text has errors. */
  source?: Source;
  diagnostics: Diagnostic[];
}

function syntaxMessage(error: Document["errors"][number], line: string): string {
  if (error.code === "MULTIPLE_DOCS") return 'A file holds one document: remove this "---".';
  if (error.code === "RESOURCE_EXHAUSTION") return `Nested deeper than ${LIMITS.nesting} levels.`;
  if (error.code === "BLOCK_AS_IMPLICIT_KEY") {
    return 'YAML reads ": " as the start of a mapping. If this is text, quote this or write it under "|".';
  }
  const startsSpecial = /:\s+[{[!&*@`%"]/.test(line) && error.code !== "TAB_AS_INDENT";
  return `${error.message}.${startsSpecial ? " If the value is text, quote this." : ""}`;
}

export function parseSource(
  written: string,
  file: string,
  maxBytes: number = LIMITS.documentBytes,
): ParsedSource {
  const text = written.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const lines = new LineCounter();
  const diagnostics: Diagnostic[] = [];

  function placeAt([from, to]: Extent): Place {
    const [start, end] = [lines.linePos(from), lines.linePos(Math.min(to, text.length))];
    const { lineStarts } = lines;
    return {
      file,
      line: Math.max(start.line, 1),
      column: Math.max(start.col, 1),
      endLine: Math.max(end.line, 1),
      endColumn: Math.max(end.col, 1),
      sourceLine: text.slice(lineStarts[start.line - 1], lineStarts[start.line]).trimEnd(),
    };
  }

  const tooLarge = tooLargeToParse(text, maxBytes);
  if (tooLarge) return { diagnostics: [diagnose("error", "too-large", tooLarge, startOf(file))] };
  // The library's own search for duplicate keys is quadratic, so `readYamlValue` does it.
  const options = { lineCounter: lines, prettyErrors: false, uniqueKeys: false, schema: "core" };
  const document = parseDocument(text, options);
  // Whatever follows a syntax error is read wrongly, so only the first is worth reporting.
  const [error] = document.errors;
  if (error) {
    const place = placeAt(error.pos);
    const message = syntaxMessage(error, place.sourceLine ?? "");
    const code = error.code === "RESOURCE_EXHAUSTION" ? "too-large" : "syntax";
    return { diagnostics: [diagnose("error", code, message, place)] };
  }
  const { value, aliases } = readYamlValue(document, text, (severity, code, message, extent) => {
    diagnostics.push(diagnose(severity, code, message, placeAt(extent)));
  });
  if (hasErrors(diagnostics)) return { diagnostics };
  const extentOf = createExtentFinder(document, text, aliases);
  const locate: Source["locate"] = (path, within) => placeAt(extentOf(path, within));
  return { source: { file, value, locate }, diagnostics };
}

export function startOf(file: string): Place {
  return { file, line: 1, column: 1, endLine: 1, endColumn: 1 };
}

/** A value that a program built. Its places are those in its JSON, indented by two spaces. */
export function objectSource(object: unknown, file: string): ParsedSource {
  try {
    const value = toJson(object);
    let printed: ParsedSource | undefined;
    const locate: Source["locate"] = (path, within) => {
      printed ??= parseSource(JSON.stringify(value, null, 2), file);
      return printed.source?.locate(path, within) ?? startOf(file);
    };
    return { source: { file, value, locate }, diagnostics: [] };
  } catch (error) {
    if (!(error instanceof NotJson)) throw error;
    const message = `The document is not JSON: ${error.message}.`;
    return { diagnostics: [diagnose("error", "invalid-value", message, startOf(file))] };
  }
}

export function readSource(file: string, maxBytes: number = LIMITS.documentBytes): ParsedSource {
  try {
    return parseSource(readText(file, maxBytes), file, maxBytes);
  } catch (error) {
    if (!(error instanceof DocketError)) throw error;
    return { diagnostics: [diagnose("error", "unreadable-file", error.message, startOf(file))] };
  }
}

/** The source, for callers that have nothing to add to its errors. */
export function sourceOrThrow({ source, diagnostics }: ParsedSource): Source {
  if (!source) throw new WorkflowError(diagnostics);
  return source;
}

/** A YAML or JSON file of data. JSON may be far larger than a document, as it needs no places. */
export function readData(file: string): Json {
  return parseData(readText(file, LIMITS.inputBytes), file);
}

export function parseData(text: string, file: string): Json {
  try {
    return parseExactJson(text);
  } catch (error) {
    if (text.length > LIMITS.documentBytes) {
      const message = `${file} is too large for YAML, and is not JSON: ${(error as Error).message}.`;
      throw new DocketError("unreadable_file", message);
    }
    return sourceOrThrow(parseSource(text, file)).value;
  }
}
