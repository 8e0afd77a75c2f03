// The way back from the parts of a definition to the files that they were written in.
import { type Path, valueAt } from "../base/json.js";
import type { Locate, Located, Part } from "../language/workflow.js";
import { partLength } from "./part-length.js";
import type { Source } from "./source.js";

interface Origin {
  source: Source;
  at: Path;
  /** Fields that were read from files of their own. */
  redirects: { path: Path; source: Source }[];
}

export interface Places {
  add(part: Part, source: Source, at: Path): void;
  redirect(part: Part, path: Path, source: Source): void;
  locate: Locate;
  originOf: Located["originOf"];
}

export function createPlaces(): Places {
  const origins = new Map<Part, Origin>();
  return {
    add(part, source, at) {
      origins.set(part, { source, at, redirects: [] });
    },
    redirect(part, path, source) {
      origins.get(part)?.redirects.push({ path, source });
    },
    originOf(part) {
      const { source, at } = origins.get(part) as Origin;
      const written = valueAt(source.value, at);
      return { file: source.file, path: at, written, locate: source.locate };
    },
    locate(part, path = [], within) {
      const { source, at, redirects } = origins.get(part) as Origin;
      const redirect = redirects.find((other) =>
        other.path.every((step, index) => step === path[index]),
      );
      return redirect
        ? redirect.source.locate(path.slice(redirect.path.length), within)
        : source.locate([...at, ...path], within);
    },
  };
}

export type TextSource = Source & { value: string };

/** Texts with one blank line between them, each of which keeps its own places. */
export function joinTexts(parts: TextSource[]): TextSource {
  const texts = parts.map(({ value }, index) =>
    index < parts.length - 1 ? `${value.trimEnd()}\n\n` : value,
  );
  return {
    file: (parts[0] as TextSource).file,
    value: texts.join(""),
    locate(path, within) {
      let [index, offset] = [0, within?.offset];
      while (offset !== undefined && index < parts.length - 1) {
        const { length } = texts[index] as string;
        if (offset < length) break;
        [index, offset] = [index + 1, offset - length];
      }
      return (parts[index] as TextSource).locate(path, { ...within, offset });
    },
  };
}

/** A file of plain text, such as instructions or code. Line endings do not change a workflow. */
export function textSource(written: string, file: string): TextSource {
  const value = written.replace(/\r\n?/g, "\n");
  const lines = value.split("\n");

  function positionAt(offset: number): { line: number; column: number } {
    let line = 0;
    let column = offset;
    while (line < lines.length - 1 && column > (lines[line] as string).length) {
      column -= (lines[line++] as string).length + 1;
    }
    return { line: line + 1, column: column + 1 };
  }

  return {
    file,
    value,
    locate(_, within = {}) {
      const { offset = 0 } = within;
      const { line, column } = positionAt(offset);
      const end = positionAt(offset + partLength(value, within));
      const sourceLine = lines[line - 1];
      return { file, line, column, endLine: end.line, endColumn: end.column, sourceLine };
    },
  };
}
