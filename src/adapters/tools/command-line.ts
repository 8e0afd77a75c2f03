import { DocketError } from "../../base/errors.js";
import { quote } from "../../base/wording.js";

const WORD = /(?:"(?:\\.|[^"\\])*"|'[^']*'|[^\s"'])+|["']/gs;
const QUOTED = /"((?:\\.|[^"\\])*)"|'([^']*)'/gs;
const SHELL_SYNTAX = /&&|\|\||\$\(|^[|&]$|^\d?[<>]|;$/;

/** Splits a command at spaces outside quotes. What only a shell could do is refused, not passed on. */
function wordsOf(line: string, owner: string): string[] {
  function refuse(problem: string): never {
    throw new DocketError("invalid_config", `${owner} ${problem}.`);
  }

  return (line.match(WORD) ?? []).map((word, index) => {
    if (word === '"' || word === "'") refuse(`has a ${word} that is never closed`);
    const unquoted = word.replace(QUOTED, "_");
    if (SHELL_SYNTAX.test(unquoted)) {
      refuse(`runs without a shell, so ${quote(word)} would not work. Write [sh, -c, "..."]`);
    }
    if (index === 0 && /^\w+=/.test(unquoted)) refuse('sets a variable. Put it under "env"');
    return word.replace(
      QUOTED,
      (_, double?: string, single?: string) => single ?? double?.replace(/\\(["\\])/g, "$1") ?? "",
    );
  });
}

/** A config's program and its arguments, written as a line or as a list. */
export function programOf(written: string | string[], owner: string): string[] {
  const words = typeof written === "string" ? wordsOf(written, owner) : written;
  if (!words[0]) throw new DocketError("invalid_config", `${owner} names no program.`);
  return words;
}
