// Telling a new answer from a repeated one, and from one that comes too late.
import { type Json, NotJson, sameJson, toJson } from "../base/json.js";
import type { Past } from "../runtime/past.js";
import { checkInTime } from "../runtime/questions.js";
import { AlreadyAnswered } from "./errors.js";

function isSame(given: unknown, value: Json): boolean {
  try {
    return sameJson(toJson(given), value);
  } catch (error) {
    if (error instanceof NotJson) return false;
    throw error;
  }
}

/** The answers that have not been given yet. Throws for one that comes after another, or too late. */
export function newAnswers(past: Past, answers: Record<string, unknown>): Record<string, unknown> {
  const isNew = ([address, given]: [string, unknown]): boolean => {
    checkInTime(address, past, Date.now());
    const end = past.calls.get(address)?.end;
    if (end?.source !== "person" || end.status !== "complete" || !("value" in end.reply))
      return true;
    const { reply, by, time } = end;
    const value = reply.value as Json;
    if (isSame(given, value)) return false;
    throw new AlreadyAnswered({ address, value, ...(by !== undefined && { by }), time });
  };
  return Object.fromEntries(Object.entries(answers).filter(isNew));
}
