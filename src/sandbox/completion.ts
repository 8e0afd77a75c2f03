// The ways in which code can end, and the words for those that are failures.
import { getLineInfo, type Token, tokenizer, tokTypes } from "acorn";
import { type Json, NotJson, type Path } from "../base/json.js";
import type { CodeError } from "../protocol/sandbox.js";
import { CODE_FILE, SANDBOX_LIMITS } from "./limits.js";

const CODE_FRAME = new RegExp(`[( ]${CODE_FILE}:(\\d+):(\\d+)\\)?$`, "m");

export type Failure =
  /** Only an Error has a name and a stack. */
  | { thrown: { name?: string; message: string; stack?: string } }
  | { notJson: { path: Path; problem: string } }
  | { stopped: keyof typeof STOPS; stack?: string }
  | { stopped: "crash"; cause: string };

export type Completion = { value: Json } | Failure;

const STOPS = {
  time: {
    code: "code_timeout",
    message: `The code ran for more than ${SANDBOX_LIMITS.milliseconds / 1000} seconds. Look for a loop that never ends`,
  },
  memory: { code: "code_memory", message: "The code ran out of memory" },
  stack: {
    code: "code_error",
    message: "The code went too deep for the stack. Look for a recursion that never ends",
  },
} as const;

type Place = Pick<CodeError, "line" | "column">;

/** The innermost place in the code. Its first line is line 2 of what was evaluated. */
function placeIn(code: string, stack = ""): Place {
  const [, lineText, byteColumn] = CODE_FRAME.exec(stack) ?? [];
  const line = Number(lineText) - 1;
  const text = code.split(/\r\n|\r|\n/)[line - 1];
  if (text === undefined) return {};
  const before = Buffer.from(text).toString("utf8", 0, Number(byteColumn) - 1);
  return { line, column: before.length + 1 };
}

/** Only an Error records its place. Other values are traced if just one `throw` can be theirs. */
function placeOfThrow(code: string, message: string): Place {
  let tokens: Token[];
  try {
    tokens = [...tokenizer(code, { ecmaVersion: "latest" })];
  } catch {
    // Without a parser, acorn can mistake a regular expression for a division.
    return {};
  }
  const [only, another] = tokens.filter(({ type, start, end }, index) => {
    if (tokens[index - 1]?.type !== tokTypes._throw || type === tokTypes._new) return false;
    return type !== tokTypes.string || message.startsWith(code.slice(start + 1, end - 1));
  });
  if (!only || another) return {};
  const { line, column } = getLineInfo(code, only.start);
  return { line, column: column + 1 };
}

/** `isFull` tells a failed allocation, which QuickJS may report as a thrown null, from `throw null`. */
export function explain(failure: Failure, code: string, isFull: boolean): CodeError {
  if ("stopped" in failure) {
    return failure.stopped === "crash"
      ? { code: "code_error", message: `The code broke the sandbox (${failure.cause})` }
      : { ...STOPS[failure.stopped], ...placeIn(code, failure.stack) };
  }
  if ("notJson" in failure) {
    const { message } = new NotJson(failure.notJson.path, failure.notJson.problem);
    return { code: "code_error", message: `The result is not JSON: ${message}` };
  }
  const { name, message, stack } = failure.thrown;
  const full = name && name !== "Error" ? `${name}: ${message}` : message;
  if (
    /^\w+Error: (out of memory|string too long|invalid string length)/.test(full) ||
    (isFull && full === "null")
  ) {
    return explain({ stopped: "memory", stack }, code, isFull);
  }
  const { messageLength } = SANDBOX_LIMITS;
  return {
    code: "code_error",
    // A resume compares this with the record, so the cut cannot move.
    message:
      full.length > messageLength
        ? `${full.slice(0, messageLength)}…`
        : full || "The code threw an error with no message",
    ...(name === undefined ? placeOfThrow(code, message) : placeIn(code, stack)),
  };
}
