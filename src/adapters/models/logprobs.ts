// How likely each option was, read from the probabilities of the tokens that spell the answer.
// Options may share a beginning (card_lost, card_stolen), so this follows the answer token by
// token: at each, the tokens that would have led to other options take their share away.
import { type Json, valueAt } from "../../base/json.js";
import { sum } from "../../base/statistics.js";
import type { ChatResponse } from "./chat.js";

interface WireToken {
  token: string;
  bytes?: number[] | null;
  logprob: number | null;
  top_logprobs?: WireToken[] | null;
}

/** `text` has one character for each byte, because a token may end inside a character. */
interface Candidate {
  text: string;
  probability: number;
}

interface Token extends Candidate {
  start: number;
  likeliest: Candidate[];
}

export interface Tokens {
  text: string;
  list: Token[];
}

const asBytes = (text: string | number[]): string => Buffer.from(text).toString("latin1");

function candidateOf({ token, bytes, logprob }: WireToken): Candidate {
  const probability = typeof logprob === "number" ? Math.exp(logprob) : 0;
  return { text: asBytes(bytes ?? token ?? ""), probability };
}

/** The reply's tokens: none, if the server gave no probabilities. */
export function tokensOf({ body, providerMetadata }: ChatResponse): Tokens {
  const given =
    valueAt(body, ["choices", 0, "logprobs", "content"]) ??
    valueAt((providerMetadata?.openai ?? providerMetadata?.azure) as Json, ["logprobs", 0]);
  const tokens: Tokens = { text: "", list: [] };
  for (const wire of (Array.isArray(given) ? given : []) as unknown as WireToken[]) {
    const token = candidateOf(wire);
    const likeliest = (wire.top_logprobs ?? []).map(candidateOf);
    tokens.list.push({ ...token, start: tokens.text.length, likeliest });
    tokens.text += token.text;
  }
  return tokens;
}

/** Whether `written` is the start of a JSON literal, or all of it and what follows. */
function leadsTo(written: string, literal: string): boolean {
  const text = written.trimStart();
  if (text.length <= literal.length) return literal.startsWith(text);
  return text.startsWith(literal) && !/\w/.test(text.charAt(literal.length));
}

/**
 * How one token divides the options that are still open: each rival's weight, and at `chosen` the
 * weight of carrying on. The weights of the `unlisted` rivals are only upper bounds. `optionsAfter`
 * gives the open options that a token's text leads to.
 */
function divide(
  token: Token,
  open: number[],
  chosen: number,
  optionsAfter: (text: string) => number[],
): { weights: Map<number, number>; unlisted: number[] } {
  const weights = new Map([[chosen, token.probability]]);
  const others = token.likeliest.filter(({ text }) => text !== token.text);
  for (const { text, probability } of others) {
    const options = optionsAfter(text);
    // Another way to write a space or a quote says nothing about the answer.
    if (options.length === open.length) continue;
    const takers = options.includes(chosen) ? [chosen] : options;
    for (const option of takers) {
      weights.set(option, (weights.get(option) ?? 0) + probability / takers.length);
    }
  }
  // A rival that is not listed gets the most that it can have had, so as not to overstate certainty.
  const carried = optionsAfter(token.text);
  const unlisted = open.filter((option) => !weights.has(option) && !carried.includes(option));
  const listed = [token, ...others].map(({ probability }) => probability);
  const most = Math.min(...listed, Math.max(0, 1 - sum(listed)) / unlisted.length);
  for (const option of unlisted) weights.set(option, most);
  return { weights, unlisted };
}

/**
 * An upper bound may lower the confidence, but it is no reason to prefer a rival to the answer
 * that the model wrote. So `assumed` lifts a rival's `seen` share no higher than the answer's.
 */
function combine(seen: number[], assumed: number[], chosen: number): number[] {
  const limit = seen[chosen] ?? 0;
  const shares = seen.map((share, at) =>
    Math.max(share, Math.min(share + (assumed[at] ?? 0), limit)),
  );
  const total = sum(shares);
  return shares.map((share) => share / total);
}

/**
 * The probability of each of `options`, where the reply gave `options[chosen]` as the answer under
 * `key`. Undefined if the tokens do not show that answer.
 */
export function measure(
  { text, list }: Tokens,
  key: string,
  options: Json[],
  chosen: number,
): number[] | undefined {
  const literals = options.map((option) => asBytes(JSON.stringify(option)));
  const pattern = new RegExp(`"${key}"\\s*:(\\s*\\{[^{}]*?"answer"\\s*:)?`, "g");
  const matches = [...text.matchAll(pattern)];
  // A question may itself be named "answer" or "probability", like the fields of every entry.
  const match = matches.findLast(([, entry]) => entry) ?? matches.at(-1);
  if (!match) return undefined;
  const from = match.index + match[0].length;
  const seen = options.map(() => 0);
  const assumed = options.map(() => 0);
  let open = options.map((_, index) => index);
  let remaining = 1;
  for (const token of list.filter(({ start, text }) => start + text.length > from)) {
    const before = text.slice(from, Math.max(from, token.start));
    const overlap = text.slice(Math.min(from, token.start), from);
    const optionsAfter = (next: string): number[] =>
      next.startsWith(overlap)
        ? open.filter((at) => leadsTo(before + next.slice(overlap.length), literals[at] ?? ""))
        : [];
    const { weights, unlisted } = divide(token, open, chosen, optionsAfter);
    const total = sum([...weights.values()]);
    open = optionsAfter(token.text);
    if (!open.includes(chosen) || total === 0) return undefined;
    for (const [option, weight] of weights) {
      const shares = unlisted.includes(option) ? assumed : seen;
      if (option !== chosen) shares[option] = (shares[option] ?? 0) + (remaining * weight) / total;
    }
    remaining *= (weights.get(chosen) ?? 0) / total;
    if (open.length === 1) return combine(seen.with(chosen, remaining), assumed, chosen);
  }
  return undefined;
}
