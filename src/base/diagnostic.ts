import { DocketError } from "./errors.js";

/** Lines and columns count from 1. */
export interface Position {
  file: string;
  line: number;
  column: number;
}

export interface Diagnostic extends Position {
  severity: "error" | "warning";
  code: string;
  message: string;
}

/** A position that can quote its line of source. */
export interface Place extends Position {
  sourceLine?: string;
}

/** Narrows a place to a part of the value that is written there. */
export interface Within {
  /** The key of the value, instead of the value. */
  key?: boolean;
  /** A character of a string value. */
  offset?: number;
}

// Kept beside the diagnostics, whose fields are a public contract.
const sourceLines = new WeakMap<Diagnostic, string>();

export function diagnose(
  severity: Diagnostic["severity"],
  code: string,
  message: string,
  { file, line, column, sourceLine }: Place,
): Diagnostic {
  const diagnostic = { severity, code, message, file, line, column };
  if (sourceLine !== undefined) sourceLines.set(diagnostic, sourceLine);
  return diagnostic;
}

export function hasErrors(diagnostics: readonly Diagnostic[]): boolean {
  return diagnostics.some((diagnostic) => diagnostic.severity === "error");
}

/** In file order, each once. A child that is used twice would otherwise report everything twice. */
export function sortDiagnostics(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const files = [...new Set(diagnostics.map(({ file }) => file))];
  const unique = new Map(diagnostics.map((diagnostic) => [JSON.stringify(diagnostic), diagnostic]));
  return [...unique.values()].sort(
    (a, b) =>
      files.indexOf(a.file) - files.indexOf(b.file) || a.line - b.line || a.column - b.column,
  );
}

export function formatPosition({ file, line, column }: Position): string {
  return `${file}:${line}:${column}`;
}

const EXCERPT_WIDTH = 100;

/** `file:line:column severity code: message`, then the source line with a caret under the place. */
export function formatDiagnostic(diagnostic: Diagnostic): string {
  const { severity, code, message, line, column } = diagnostic;
  const heading = `${formatPosition(diagnostic)} ${severity} ${code}: ${message}`;
  const source = sourceLines.get(diagnostic);
  if (!source?.trim()) return heading;
  const start = column > EXCERPT_WIDTH ? column - EXCERPT_WIDTH / 2 : 0;
  const excerpt = source.slice(start, start + EXCERPT_WIDTH).replaceAll("\t", " ");
  const gutter = " ".repeat(String(line).length);
  return `${heading}\n  ${line} | ${excerpt}\n  ${gutter} | ${" ".repeat(column - 1 - start)}^`;
}

/** A file has errors. `diagnostics` holds them all, and the warnings too. */
export class WorkflowError extends DocketError {
  override name = "WorkflowError";
  readonly diagnostics: Diagnostic[];

  constructor(diagnostics: readonly Diagnostic[], code = "invalid_document") {
    const sorted = sortDiagnostics(diagnostics);
    super(code, sorted.map(formatDiagnostic).join("\n"));
    this.diagnostics = sorted;
  }
}
