// The files that a document names: where they are, and how much they may hold together.
import { type Diagnostic, diagnose, type Place } from "../base/diagnostic.js";
import { DocketError } from "../base/errors.js";
import { LIMITS } from "../base/limits.js";
import { pathFrom } from "../base/paths.js";
import { quote } from "../base/wording.js";

/** `place` is where the name is written. What fails is reported there, and gives nothing. */
export interface NamedFiles {
  pathTo(name: string, place: Place): string | undefined;
  read(name: string, place: Place): { file: string; text: string } | undefined;
  areTooLarge(): boolean;
}

export function namedFiles(
  readFile: ((file: string) => string) | undefined,
  diagnostics: Diagnostic[],
): NamedFiles {
  let included = 0;
  const areTooLarge = (): boolean => included > LIMITS.includedBytes;

  function report(code: string, message: string, place: Place): undefined {
    diagnostics.push(diagnose("error", code, message, place));
  }

  function pathTo(name: string, place: Place): string | undefined {
    if (!readFile) {
      const message = `${quote(name)} cannot be read, as this workflow is not loaded from a file. Write it inline.`;
      return report("file-reference", message, place);
    }
    return pathFrom(place.file, name);
  }

  function read(name: string, place: Place): { file: string; text: string } | undefined {
    const file = pathTo(name, place);
    if (file === undefined || !readFile || areTooLarge()) return undefined;
    try {
      const text = readFile(file);
      included += text.length;
      if (!areTooLarge()) return { file, text };
      const message = `The files that a workflow names may hold ${LIMITS.includedBytes / 1024 / 1024} MB, each counted as often as it is named.`;
      return report("too-large", message, place);
    } catch (error) {
      if (!(error instanceof DocketError)) throw error;
      return report("unreadable-file", error.message, place);
    }
  }

  return { pathTo, read, areTooLarge };
}
