// Collects diagnostics at the places where the parts of a definition were written.
import { type Diagnostic, diagnose, type Place, type Within } from "../base/diagnostic.js";
import type { Path } from "../base/json.js";
import type { Locate, Part } from "../language/workflow.js";
import { startOf } from "../load/source.js";

/** A field of a part, or one character of it. Finding its line is left until it is reported. */
export interface Site extends Within {
  part: Part;
  path: Path;
}

export const at = (part: Part, ...path: Path): Site => ({ part, path });

export const inside = (site: Site, ...path: Path): Site => at(site.part, ...site.path, ...path);

export const keyOf = (site: Site): Site => ({ ...site, key: true });

/** The part of a string that starts at `offset`. `text` is that part, where it is known. */
export const character = ({ part, path, key }: Site, offset: number, text?: string): Site => ({
  part,
  path,
  key,
  offset,
  text,
});

export interface Reporter {
  /** For what is certainly wrong. */
  error(code: string, message: string, site: Site): void;
  /** For what is likely wrong. */
  warning(code: string, message: string, site: Site): void;
  placeOf(site: Site): Place;
}

export const SILENT: Reporter = { error() {}, warning() {}, placeOf: () => startOf("") };

export function createReporter(locate: Locate, diagnostics: Diagnostic[]): Reporter {
  const placeOf = (site: Site) => locate(site.part, site.path, site);
  const add = (severity: Diagnostic["severity"]) => (code: string, message: string, site: Site) => {
    diagnostics.push(diagnose(severity, code, message, placeOf(site)));
  };
  return { error: add("error"), warning: add("warning"), placeOf };
}
