// Fixes for near misses and for text that YAML needs quoted.
import {
  type CodeAction,
  CodeActionKind,
  type Diagnostic,
  type Range,
  TextEdit,
} from "vscode-languageserver";
import { TextDocument } from "vscode-languageserver-textdocument";
import { quote, suggestionIn } from "../base/wording.js";
import { diagnosticsOf } from "./diagnostics.js";
import { contains, type Project } from "./project.js";
import type { Format } from "./text/format.js";

interface Fix {
  title: string;
  edit: TextEdit;
}

const messageOf = ({ message }: Diagnostic): string =>
  typeof message === "string" ? message : message.value;

function nearMissFixes(document: TextDocument, diagnostic: Diagnostic): Fix[] {
  const meant = suggestionIn(messageOf(diagnostic));
  if (meant === undefined) return [];
  const written = document.getText(diagnostic.range);
  const [quotes] = /^(\\?"|'+)/.exec(written) ?? [""];
  // Inside quotes the suggestion takes the same ones. Outside, it may need some of its own.
  const spellings = quotes ? [quotes + meant + quotes] : [meant, JSON.stringify(meant)];
  return spellings.map((text) => ({
    title: `Change to ${quote(meant)}`,
    edit: TextEdit.replace(diagnostic.range, text),
  }));
}

function quotingFixes(document: TextDocument, diagnostic: Diagnostic): Fix[] {
  if (!/quote this/i.test(messageOf(diagnostic))) return [];
  const { line, character } = diagnostic.range.start;
  const rangeOf = (start: number, end: number): Range => ({
    start: { line, character: start },
    end: { line, character: end },
  });
  const text = document.getText(rangeOf(0, Number.MAX_SAFE_INTEGER)).trimEnd();
  const start = /^\s*(- +)*([\w$-]+: +)?/.exec(text)?.[0].length ?? 0;
  const end = / +# .*$/.exec(text)?.index ?? text.length;
  // In `{ node: ..., reason: {why} }` the value is only what was flagged. Elsewhere it is the rest of the line.
  const isInFlow =
    start < character && "{[".includes(text[start] ?? " ") && diagnostic.code === "quote-this";
  const isPlaceholder = /^\{[^{}:,]*\}$/.test(document.getText(diagnostic.range));
  if (isInFlow && !isPlaceholder) return [];
  const range = isInFlow ? diagnostic.range : rangeOf(start, Math.max(start, end));
  return [
    {
      title: "Quote this text",
      edit: TextEdit.replace(range, JSON.stringify(document.getText(range))),
    },
  ];
}

/** A fix is offered only if the file has no such diagnostic there once it is applied. */
export function quickFixes(
  project: Project,
  file: string,
  format: Format,
  diagnostics: Diagnostic[],
): CodeAction[] {
  const document = project.document(file);
  const { uri } = document;

  function cures({ edit }: Fix, { code }: Diagnostic): boolean {
    const fixed = TextDocument.create(uri, "", 0, TextDocument.applyEdits(document, [edit]));
    const { start } = edit.range;
    const edited = { start, end: { ...start, character: start.character + edit.newText.length } };
    const left = diagnosticsOf(project.with([fixed]), file, format).get(uri) ?? [];
    return !left.some(
      (other) =>
        [code, "syntax", "wrong-type", "quote-this"].includes(other.code) &&
        contains(edited, other.range.start),
    );
  }

  return diagnostics
    .filter(({ source }) => source === "docket")
    .flatMap((diagnostic) => {
      const fixes = [...nearMissFixes(document, diagnostic), ...quotingFixes(document, diagnostic)];
      const fix = fixes.find((candidate) => cures(candidate, diagnostic));
      if (!fix) return [];
      const edit = { changes: { [uri]: [fix.edit] } };
      return {
        title: fix.title,
        kind: CodeActionKind.QuickFix,
        isPreferred: true,
        diagnostics: [diagnostic],
        edit,
      };
    });
}
