// Models without a grammar put their answers between thoughts, prose and code fences.
import type { Json } from "../../base/json.js";

export function parseJson(text: string): Json | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function withoutThoughts(text: string): string {
  return text.replace(/^(\s*<(think|thinking)>.*?(<\/\2>|$)\s*)+/s, "");
}

/** The JSON that a reply ends up giving, if there is any. */
export function findJson(text: string): Json | undefined {
  // Some chat templates open the thought themselves, so that the reply only closes it.
  const answer = text.replace(/^.*?<\/think>/s, "");
  // A JSON string holds no line break, so a fence at the end of a line is never inside one.
  const fenced = [...answer.matchAll(/```(?:json)?(.*?)```[ \t]*$/gims)].map(
    (match) => match[1] ?? "",
  );
  const braced = answer.slice(answer.indexOf("{"), answer.lastIndexOf("}") + 1);
  const lastLine = /\n([[{].*)$/.exec(answer.trimEnd())?.[1] ?? "";
  for (const candidate of [text, answer, ...fenced.reverse(), lastLine, braced]) {
    const value = parseJson(candidate);
    if (value !== undefined) return value;
  }
  return undefined;
}
