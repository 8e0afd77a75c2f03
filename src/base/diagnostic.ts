import { DocketError } from "./errors.js";

/** Lines and columns count from 1. */
export interface Position {
  file: string;
  line: number;
  column: number;
}

/** The end is the position just after the last character. Columns count UTF-16 code units. */
export interface Span extends Position {
  endLine: number;
  endColumn: number;
}

export interface Diagnostic extends Span {
  severity: "error" | "warning";
  code: string;
  message: string;
}

/** Where something was written, with its first line of source to quote. */
export interface Place extends Span {
  sourceLine?: string;
}

/** A diagnostic as Docket holds it. `withoutSource` gives the form that programs get. */
export type QuotedDiagnostic = Diagnostic & Place;

/** Narrows a place to a part of the value that is written there. */
export interface Within {
  /** The key of the value, instead of the value. */
  key?: boolean;
  /** Where the part starts in a string value. */
  offset?: number;
  /** The text of that part, if it is known. Otherwise the part is one word or one quoted text. */
  text?: string;
}

export function diagnose(
  severity: Diagnostic["severity"],
  code: string,
  message: string,
  { file, line, column, endLine, endColumn, sourceLine }: Place,
): QuotedDiagnostic {
  return { severity, code, message, file, line, column, endLine, endColumn, sourceLine };
}

export function withoutSource({ sourceLine: _, ...diagnostic }: QuotedDiagnostic): Diagnostic {
  return diagnostic;
}

export function hasErrors(diagnostics: readonly Diagnostic[]): boolean {
  return diagnostics.some((diagnostic) => diagnostic.severity === "error");
}

/** In file order, each once. A child that is used twice would otherwise report everything twice. */
export function sortDiagnostics(diagnostics: readonly QuotedDiagnostic[]): QuotedDiagnostic[] {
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
export function formatDiagnostic(diagnostic: QuotedDiagnostic): string {
  const { severity, code, message, line, column, sourceLine: source } = diagnostic;
  const heading = `${formatPosition(diagnostic)} ${severity} ${code}: ${message}`;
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

  constructor(diagnostics: readonly QuotedDiagnostic[], code = "invalid_document") {
    const sorted = sortDiagnostics(diagnostics);
    super(code, sorted.map(formatDiagnostic).join("\n"));
    this.diagnostics = sorted.map(withoutSource);
  }
}
