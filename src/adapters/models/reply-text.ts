// Models without a grammar put their answers between thoughts, prose and code fences.
import { isObject, type Json } from "../../base/json.js";
import { parseExactJson } from "../../base/numbers.js";
import type { Generated } from "./chat.js";

export function parseJson(text: string): Json | undefined {
  try {
    return parseExactJson(text);
  } catch {
    return undefined;
  }
}

type Part = Generated["content"][number];

/** How chat templates open and close a model's reasoning. */
const THOUGHT_MARKS: [open: string, close: string][] = [
  ["<think>", "</think>"],
  ["<thinking>", "</thinking>"],
  ["<thought>", "</thought>"],
  ["<seed:think>", "</seed:think>"],
  ["[THINK]", "[/THINK]"],
  ["◁think▷", "◁/think▷"],
  ["<|START_THINKING|>", "<|END_THINKING|>"],
  ["<|begin_of_thought|>", "<|end_of_thought|>"],
  ["<|channel>thought", "<channel|>"],
  ["<|channel|>analysis", "<|channel|>final<|message|>"],
  ["<|channel|>final", "<|message|>"],
];

/** A thought that is never closed takes the whole text. */
export function withoutLeadingThoughts(text: string): string {
  let rest = text;
  for (;;) {
    const start = rest.trimStart();
    const [, close] = THOUGHT_MARKS.find(([open]) => start.startsWith(open)) ?? [];
    if (close === undefined) return rest;
    const at = start.indexOf(close);
    rest = at < 0 ? "" : start.slice(at + close.length).trimStart();
  }
}

/** Whether the start of a reply holds nothing yet that is sure to be part of its answer. */
export function isStillThinking(text: string): boolean {
  const rest = withoutLeadingThoughts(text).trimStart();
  return THOUGHT_MARKS.some(([open]) => open.startsWith(rest));
}

/** Some templates open the thought themselves, so that the reply only closes it. */
function afterUnopenedThought(text: string): string {
  for (const [open, close] of THOUGHT_MARKS) {
    const at = text.indexOf(close);
    if (at < 0 || text.slice(0, at).includes(open)) continue;
    const after = text.slice(at + close.length);
    // An answer may speak of the mark: within a sentence, in quotes, or in a string of its JSON.
    const isMentioned = /[ `"'(]/.test(text.charAt(at - 1)) && /^(?:[`"'),.]| \S|$)/.test(after);
    if (!isMentioned && parseJson(text) === undefined) return after.trimStart();
  }
  return text;
}

const fieldOf = ({ providerMetadata = {} }: Part, field: string): unknown =>
  Object.values(providerMetadata).find((fields) => fields[field])?.[field];

/** What OpenAI's models say on the way to an answer. */
export const isCommentary = (part: Part): boolean => fieldOf(part, "phase") === "commentary";

/** A reply's text without thoughts or commentary. Of several messages, the last is the answer. */
export function answerText(content: Part[]): string {
  const texts = content
    .filter((part) => part.type === "text")
    .filter((part) => !isCommentary(part));
  const last = texts.at(-1);
  const answer = texts.filter(
    (part) => fieldOf(part, "itemId") === fieldOf(last ?? part, "itemId"),
  );
  const text = answer.map((part) => part.text).join("");
  const rest = withoutLeadingThoughts(text);
  const hasThought = rest !== text || content.some(({ type }) => type === "reasoning");
  return (hasThought ? rest : afterUnopenedThought(text)).replace(/<\|return\|>$/, "");
}

/** How chat templates begin a tool call. */
const CALL_MARK =
  /<tool_call>|<function[= ]|<function_calls?>|\[TOOL_CALLS\]|<\|python_tag\|>|<\|tool_call|<｜tool▁call|to=functions\./;
/** A call names its tool within this many characters of its mark. */
const NAME_REACH = 200;

/** Whether the text is a call of a tool, which the server should have read and did not. */
export function isUnparsedToolCall(text: string, toolNames: string[]): boolean {
  const at = text.search(CALL_MARK);
  if (at >= 0 && text.charAt(at - 1) !== "`") {
    const call = text.slice(at, at + NAME_REACH);
    if (!text.slice(0, at).trim() || toolNames.some((name) => call.includes(name))) return true;
  }
  const [json] = [findJson(text)].flat();
  const hasArguments = isObject(json) && ("arguments" in json || "parameters" in json);
  return hasArguments && toolNames.includes(json.name as string);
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
