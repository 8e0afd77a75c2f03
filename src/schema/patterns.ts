// Regular expressions as other tools write them into schemas.

/** What Python and Rust write for the ends of the text, even where `^` and `$` match at each line. */
const ANCHORS: Record<string, string> = { A: "(?<![^])", Z: "(?![^])", z: "(?![^])" };

/** What the lenient syntax would take for plain letters, and so match wrongly in silence. */
const MISREAD = /\\[^\WdDwWsSbBfnrtvxuck\d]|\\[ux]\{|\[:\w+:\]/;

function translate(pattern: string): string {
  return pattern.replace(
    /\\(.)|\(\?P<|\(\?P=(\w+)\)/gsu,
    (token, escaped?: string, name?: string) => {
      if (escaped === undefined) return name === undefined ? "(?<" : `\\k<${name}>`;
      if (/[A-Za-z\d]/.test(escaped)) return ANCHORS[escaped] ?? token;
      return escaped.length > 1
        ? escaped
        : `\\u${escaped.charCodeAt(0).toString(16).padStart(4, "0")}`;
    },
  );
}

function attempt(source: string, flags: string): RegExp | undefined {
  try {
    return new RegExp(source, flags);
  } catch {
    return undefined;
  }
}

/**
 * JSON Schema asks for JavaScript's strict Unicode syntax. Most patterns were written for another,
 * in which `\:` is a colon and `(?i)` sets a flag. Throws the strict syntax's error if no reading works.
 */
export function compilePattern(pattern: string): RegExp {
  try {
    return new RegExp(pattern, "u");
  } catch (error) {
    const [inline = "", flags = ""] = /^\(\?([ims]+)\)/.exec(pattern) ?? [];
    const source = translate(pattern.slice(inline.length));
    const isPlain = !MISREAD.test(source);
    const compiled = attempt(source, `${flags}u`) ?? (isPlain ? attempt(source, flags) : undefined);
    if (!compiled) throw error;
    return compiled;
  }
}
