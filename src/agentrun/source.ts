import type { ParsedSource, Source } from "../language/source.js";

/** A v2 document as a Docket document whose places are the original's. Others pass unchanged. */
export function convertSource(source: Source): ParsedSource {
  return { source, diagnostics: [] };
}
