// Reading a request's body and query, within the limits.
import type { MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { DocketError, messageOf } from "../base/errors.js";
import { isObject, type JsonObject, toJson } from "../base/json.js";
import { parseExactJson } from "../base/numbers.js";
import { parseTime } from "../base/time.js";
import { didYouMean, kindOf, listOf, quote } from "../base/wording.js";
import type { Exchange } from "./context.js";
import { badRequest } from "./errors.js";

/** A stated length is refused before any of the body is read. */
export function limitBody(maxSize: number): MiddlewareHandler {
  return bodyLimit({
    maxSize,
    onError() {
      throw new DocketError("too_large", `The body is larger than the limit of ${maxSize} bytes.`);
    },
  });
}

/** Counts the requests of one kind that are open, and refuses those past the limit. */
export function limitOpen(limit: number, kind: string): (exchange: Exchange) => void {
  let open = 0;
  return ({ env: { outgoing } }) => {
    if (outgoing.destroyed) return;
    if (open >= limit) {
      const message = `The limit of ${limit} ${kind} is reached. Try again when one has ended.`;
      throw new DocketError("too_many_requests", message);
    }
    open++;
    outgoing.once("close", () => open--);
  };
}

function checkNames(given: string[], known: readonly string[], kind: string): void {
  const unknown = given.find((name) => !known.includes(name));
  if (unknown === undefined) return;
  const others = known.length > 0 ? ` It could be ${listOf(known.map(quote))}.` : "";
  throw badRequest(`${quote(unknown)} is not a ${kind}.${didYouMean(unknown, known) || others}`);
}

/** An object with none but these keys. No body at all is an empty one. */
export async function readBody({ req }: Exchange, keys: readonly string[]): Promise<JsonObject> {
  const bytes = await req.arrayBuffer();
  if (bytes.byteLength === 0) return {};
  // No other site's form can send this type, and its scripts would have to ask first.
  if (!/^application\/json\s*(;|$)/i.test(req.header("content-type") ?? "")) {
    throw badRequest('Send the body with "Content-Type: application/json".');
  }
  let body: unknown;
  try {
    body = parseExactJson(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch (error) {
    throw badRequest(`The body is not JSON in UTF-8: ${messageOf(error)}`);
  }
  try {
    // Past Docket's limits of depth and size, a value is not safe to walk.
    body = toJson(body);
  } catch (error) {
    throw badRequest(`The body cannot be used: ${messageOf(error)}.`);
  }
  if (!isObject(body)) throw badRequest(`The body must be an object, but is ${kindOf(body)}.`);
  checkNames(Object.keys(body), keys, "key of this request");
  return body;
}

/** A misspelt filter would otherwise give more than was asked for. */
export function checkQuery({ req }: Exchange, names: readonly string[]): void {
  checkNames(Object.keys(req.query()), names, "parameter of this route");
}

export function readWhole(
  name: string,
  written: string | undefined,
  most = Infinity,
): number | undefined {
  if (written === undefined) return undefined;
  if (/^\d{1,15}$/.test(written) && Number(written) <= most) return Number(written);
  const bound = most === Infinity ? "" : ` of at most ${most}`;
  throw badRequest(`${quote(name)} must be a whole number${bound}, but is ${quote(written)}.`);
}

/** An ISO time, or milliseconds since 1970. */
export function readTime({ req }: Exchange, name: string): number | undefined {
  const written = req.query(name);
  if (written === undefined) return undefined;
  if (/^-?\d{1,15}$/.test(written)) return Number(written);
  const parsed = parseTime(written);
  if ("problem" in parsed) throw badRequest(`In ${quote(name)}, ${parsed.problem}`);
  return parsed.time;
}
